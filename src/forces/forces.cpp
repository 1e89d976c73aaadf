#include "forces/forces.hpp"

#include <algorithm>
#include <utility>

#include "particles/slices.hpp"

namespace loup {

ForceSums ForceMeasures::total() const {
  ForceSums sums = pair.sums;
  sums += bonds.sums;
  for (const FieldSums& field : fields) sums.energy += field.energy;
  return sums;
}

Forces::Forces(Domain& domain, std::vector<BondCoeff> bond_coeffs, const Units& units,
               const Tick& tick, StateRegistry& registry)
    : Stateful(registry, "forces"),
      domain_(domain),
      tick_(tick),
      bonds_(domain, std::move(bond_coeffs)),
      scratch_(domain.team()) {
  for (const ParticleType& type : domain.topology().types)
    masses_.push_back(type.mass.value() * units.kinetic);
}

void Forces::compute(bool measure, double lag) {
  if (!measure && never_change()) return;
  if (!bonds_.empty()) bonds_.send_positions();
  if (pair_) pair_->compute(measure);
  if (has_more_than_pairs()) add_up(lag);
  if (measure) gather_measures();
  if (has_loaded_) restore_loaded();
}

void Forces::restore_loaded() {
  has_loaded_ = false;
  from_slice(domain_, std::exchange(loaded_, {}), [&](const Block& block, std::size_t k) -> Vec3& {
    return totals_[block.slot].forces[k];
  });
}

void Forces::collect_pairs(const Block& block, std::span<Vec3> forces) const {
  if (pair_) return pair_->collect(block, forces);
  std::fill(forces.begin(), forces.end(), Vec3());
}

std::span<const Vec3> Forces::only_pairs_on(const Block& block, int thread) {
  Buffer<Vec3>& scratch = scratch_[thread];
  scratch.grow(block.size());
  collect_pairs(block, {scratch.data(), block.size()});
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
  if (!bonds_.empty()) bonds_.await_positions();
  for (const FieldPointer& field : fields_) field->prepare({domain_, masses_, tick_, lag});
  if (arrangement_ != domain_.arrangement()) fit_totals();
  domain_.for_each_block([this, lag](const Block& block, int) {
    const std::span<Vec3> forces = totals_[block.slot].forces;
    collect_pairs(block, forces);
    if (!bonds_.empty()) bonds_.add(block, forces);
    apply_fields({domain_, masses_, tick_, lag}, block, 0);
  });
  if (rounds_.size() > 2) add_up_later_rounds(lag);
}

void Forces::add_up_later_rounds(double lag) {
  for (std::size_t round = 1; round + 1 < rounds_.size(); ++round) {
    const FieldContext context{domain_, masses_, tick_, lag,
                               mean_force(fields_[rounds_[round]]->group())};
    domain_.for_each_block([&](const Block& block, int) { apply_fields(context, block, round); });
  }
}

void Forces::measure() {
  if (never_change()) return compute(true, 0);
  if (pair_) pair_->compute(true);
  gather_measures();
}

void Forces::gather_measures() {
  measures_ = {pair_ ? pair_->measures() : PairMeasures(), bonds_.measure(),
               std::vector<FieldSums>(fields_.size())};
  for (std::size_t f = 0; f < fields_.size(); ++f) {
    measures_.fields[f] =
        domain_.sum_slots<FieldSums>([&](std::size_t slot) { return totals_[slot].fields[f]; });
  }
}

Vec3 Forces::mean_force(const Group& group) const {
  const auto forces = domain_.sum_blocks<VectorMean>([&](const Block& block, int) {
    VectorMean part;
    Members(group, domain_.box(), block).for_each([&](std::size_t k) {
      part += {totals_[block.slot].forces[k], 1};
    });
    return part;
  });
  return forces.mean();
}

bool Forces::uses_velocity() const {
  return std::ranges::any_of(fields_,
                             [](const FieldPointer& field) { return field->uses_velocity(); });
}

void Forces::state(Archive& archive) {
  if (archive.loading()) return slice_state(archive, "forces", domain_, has_loaded_, loaded_);
  bool is_needed = !fields_.empty();
  std::vector<Vec3> forces;
  if (is_needed)
    forces = slice_of_values<Vec3>(
        domain_, [&](const Block& block, std::size_t k) { return totals_[block.slot].forces[k]; });
  slice_state(archive, "forces", domain_, is_needed, forces);
}

}  // namespace loup
