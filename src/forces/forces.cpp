#include "forces/forces.hpp"

#include <algorithm>
#include <utility>

#include "forces/angular_forces.hpp"
#include "forces/weighted_pairs.hpp"
#include "parallel/joined_state.hpp"
#include "particles/slices.hpp"

namespace loup {

Forces::Forces(Domain& domain, const BondedCoeffs& bonded, const Units& units, const Tick& tick,
               const SimdTarget& target, StateRegistry& registry)
    : Stateful(registry, "forces"),
      domain_(domain),
      tick_(tick),
      target_(target),
      bonds_(domain, bonded[kBonds], target),
      angles_(make_angular_forces(domain, kAngles, bonded[kAngles])),
      dihedrals_(make_angular_forces(domain, kDihedrals, bonded[kDihedrals])),
      scratch_(domain.team()) {
  for (const ParticleType& type : domain.topology().types)
    masses_.push_back(type.mass.value() * units.kinetic);
}

std::vector<ForceTerm*> Forces::terms_of(const Interactions& chosen) {
  std::vector<ForceTerm*> terms;
  if (chosen.pairs) terms = {pair_.get(), weighted_pairs_.get()};
  if (chosen.bonds && !bonds_.empty()) terms.push_back(&bonds_);
  if (chosen.angles) terms.push_back(angles_.get());
  if (chosen.dihedrals) terms.push_back(dihedrals_.get());
  std::erase(terms, nullptr);
  return terms;
}

void Forces::set_pair(std::unique_ptr<PairForces> pair, const ExclusionRule& excluded) {
  pair_ = std::move(pair);
  weighted_pairs_ = pair_ ? make_weighted_pairs(domain_, *pair_, excluded) : nullptr;
  terms_ = terms_of({});
}

void Forces::compute(Wanted wanted, double lag) {
  if (wanted == Wanted::kForces && never_change()) return;
  if (!terms_.empty()) compute_terms(wanted);
  if (!fields_.empty()) add_up(lag);
  if (wanted != Wanted::kForces) gather_measures(wanted);
  if (has_loaded_) restore_loaded();
}

void Forces::compute_terms(Wanted wanted) {
  for (ForceTerm* term : terms_) term->prepare();
  terms_[0]->run_loop(domain_, [this, wanted](Block& block, int thread) {
    for (ForceTerm* term : terms_) term->compute(block, thread, wanted);
  });
}

void Forces::restore_loaded() {
  has_loaded_ = false;
  from_slice(domain_, std::exchange(loaded_, {}), [&](const Block& block, std::size_t k) -> Vec3& {
    return totals_[block.slot].forces[k];
  });
}

void Forces::collect_terms(const Block& block, std::span<Vec3> forces) const {
  if (terms_.empty()) std::ranges::fill(forces, Vec3());
  for (ForceTerm* term : terms_) term->collect(block, forces, term == terms_[0]);
}

std::span<const Vec3> Forces::only_terms_on(const Block& block, int thread) {
  Buffer<Vec3>& scratch = scratch_[thread];
  scratch.grow(block.size());
  collect_terms(block, {scratch.data(), block.size()});
  return {scratch.data(), block.size()};
}

/// One loop over the blocks does it all, unless a field has to wait for the forces of all blocks.
void Forces::set_fields(Fields fields) {
  fields_ = std::move(fields);
  has_constant_fields_ = std::ranges::all_of(fields_, &Field::is_constant);
  arrangement_.reset();
  rounds_ = {0};
  for (std::size_t f = 0; f < fields_.size(); ++f) {
    if (fields_[f]->uses_mean_force()) rounds_.push_back(f);
  }
  rounds_.push_back(fields_.size());
}

inline void Forces::apply_fields(const FieldContext& context, const Block& block,
                                 std::size_t round) {
  Totals& totals = totals_[block.slot];
  for (std::size_t f = rounds_[round]; f < rounds_[round + 1]; ++f)
    totals.fields[f] = fields_[f]->apply(context, block, totals.forces);
}

void Forces::fit_totals() {
  arrangement_ = domain_.arrangement();
  totals_.resize(domain_.blocks().size());
  domain_.for_each_block([&](const Block& block, int) {
    totals_[block.slot].forces.reset(block.size());
    totals_[block.slot].fields.resize(fields_.size());
  });
}

void Forces::add_up(double lag) {
  for (const FieldPointer& field : fields_) {
    field->prepare({domain_, masses_, tick_, target_, lag});
    Members::carry(field->group(), domain_);
  }
  if (arrangement_ != domain_.arrangement()) fit_totals();
  domain_.for_each_block([this, lag](const Block& block, int) {
    const std::span<Vec3> forces = totals_[block.slot].forces;
    collect_terms(block, forces);
    apply_fields({domain_, masses_, tick_, target_, lag}, block, 0);
  });
  if (rounds_.size() > 2) add_up_later_rounds(lag);
}

void Forces::add_up_later_rounds(double lag) {
  for (std::size_t round = 1; round + 1 < rounds_.size(); ++round) {
    const FieldContext context{domain_, masses_, tick_,
                               target_, lag,     mean_force(fields_[rounds_[round]]->group())};
    domain_.for_each_block([&](const Block& block, int) { apply_fields(context, block, round); });
  }
}

void Forces::measure() {
  if (never_change()) return compute(Wanted::kEnergy, 0);
  if (!terms_.empty()) compute_terms(Wanted::kEnergy);
  gather_measures(Wanted::kEnergy);
}

void Forces::gather_measures(Wanted wanted) {
  measures_ = {.fields = std::vector<FieldSums>(fields_.size())};
  for (const ForceTerm* term : terms_) term->report(measures_);
  if (wanted != Wanted::kEnergy) return;
  for (std::size_t f = 0; f < fields_.size(); ++f) {
    measures_.fields[f] =
        domain_.sum_slots<FieldSums>([&](std::size_t slot) { return totals_[slot].fields[f]; });
  }
}

SharesByBlock Forces::shares_by_block(const Interactions& chosen) {
  SharesByBlock shares(domain_.blocks().size());
  domain_.for_each_block([&](const Block& block, int) { shares[block.slot].resize(block.size()); });
  for (ForceTerm* term : terms_of(chosen)) term->add_shares(shares);
  return shares;
}

Vec3 Forces::mean_force(const Group& group) const {
  const auto forces = sum_members<VectorMean>(
      domain_, group, [&](VectorMean& sum, const Block& block, std::size_t k) {
        sum += {totals_[block.slot].forces[k], 1};
      });
  return forces.mean();
}

bool Forces::uses_velocity() const {
  return std::ranges::any_of(fields_,
                             [](const FieldPointer& field) { return field->uses_velocity(); });
}

void Forces::state(Archive& archive) {
  std::vector<Vec3> forces;
  if (!archive.loading() && !fields_.empty())
    forces = slice_of_values<Vec3>(
        domain_, [&](const Block& block, std::size_t k) { return totals_[block.slot].forces[k]; });
  const bool are_saved = joined_state(archive, "forces", forces) > 0;
  if (!archive.loading()) return;
  has_loaded_ = are_saved;
  loaded_ = std::move(forces);
}

}  // namespace loup
