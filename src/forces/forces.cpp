#include "forces/forces.hpp"

#include <algorithm>
#include <utility>

#include "neighbors/slices.hpp"

namespace loup {

ForceSums ForceMeasures::total() const {
  ForceSums sums = pair.sums;
  sums += bonds.sums;
  for (const FieldSums& field : fields) sums.energy += field.energy;
  return sums;
}

Forces::Forces(Domain& domain, std::vector<BondCoeff> bond_coeffs, const Units& units,
               StateRegistry& registry)
    : Stateful(registry, "forces"),
      domain_(domain),
      bonds_(domain, std::move(bond_coeffs)),
      scratch_(domain.team()) {
  for (const ParticleType& type : domain.topology().types)
    masses_.push_back(type.mass.value() * units.kinetic);
}

void Forces::compute(bool measure, double lag) {
  if (!bonds_.empty()) bonds_.send_positions();
  if (pair_) pair_->compute(measure);
  if (has_more_than_pairs()) add_up(measure, lag);
  if (measure) gather_measures();
  if (!std::exchange(has_loaded_, false)) return;
  from_slice(domain_, std::exchange(loaded_, {}), [&](const Block& block, std::size_t k) -> Vec3& {
    return totals_[block.slot].forces[k];
  });
}

void Forces::collect_pairs(const Block& block, std::span<Vec3> forces) const {
  if (pair_) return pair_->collect(block, forces);
  std::fill(forces.begin(), forces.end(), Vec3());
}

void Forces::add_up(bool measure, double lag) {
  totals_.resize(domain_.blocks().size());
  if (!bonds_.empty()) bonds_.await_positions();
  for (const FieldPointer& field : fields_) field->prepare();
  Scene scene{domain_, masses_, lag};
  // One loop over the blocks does it all, unless a field has to wait for the forces of all blocks.
  std::size_t end = 0;
  for (bool is_first = true; is_first || end < fields_.size(); is_first = false) {
    const std::size_t begin = end;
    if (!is_first) scene.mean_force = mean_force(fields_[end++]->group());
    while (end < fields_.size() && !fields_[end]->uses_mean_force()) ++end;
    domain_.for_each_block([&](const Block& block, int) {
      Totals& totals = totals_[block.slot];
      if (is_first) {
        if (totals.forces.size() != block.size()) totals.forces.reset(block.size());
        totals.fields.resize(fields_.size());
        totals.bonds = {};
        collect_pairs(block, totals.forces);
        if (!bonds_.empty()) bonds_.add(block, totals.forces, measure ? &totals.bonds : nullptr);
      }
      for (std::size_t f = begin; f < end; ++f)
        totals.fields[f] = fields_[f]->apply(scene, block, totals.forces);
    });
  }
}

void Forces::measure() {
  if (pair_) pair_->compute(true);
  if (!bonds_.empty()) {
    domain_.for_each_block([&](const Block& block, int) {
      std::vector<Vec3> unused(block.size());
      bonds_.add(block, unused, &(totals_[block.slot].bonds = {}));
    });
  }
  gather_measures();
}

void Forces::gather_measures() {
  measures_ = {
      pair_ ? pair_->measures() : PairMeasures(), {}, std::vector<FieldSums>(fields_.size())};

  if (!bonds_.empty())
    measures_.bonds =
        domain_.sum_slots<BondMeasures>([&](std::size_t slot) { return totals_[slot].bonds; });
  for (std::size_t f = 0; f < fields_.size(); ++f) {
    measures_.fields[f] =
        domain_.sum_slots<FieldSums>([&](std::size_t slot) { return totals_[slot].fields[f]; });
  }
}

Vec3 Forces::mean_force(const Group& group) const {
  struct Total {
    Vec3 force;
    double count = 0;
    void operator+=(const Total& other) { *this = {force + other.force, count + other.count}; }
  };
  const auto total = domain_.sum_blocks<Total>([&](const Block& block, int) {
    Total part;
    for (std::size_t k = 0; k < block.size(); ++k) {
      if (group.contains(block.index[k])) part += {totals_[block.slot].forces[k], 1};
    }
    return part;
  });
  return total.force * (1 / std::max(total.count, 1.0));
}

bool Forces::uses_velocity() const {
  return std::ranges::any_of(fields_,
                             [](const FieldPointer& field) { return field->uses_velocity(); });
}

void Forces::state(Archive& archive) {
  if (archive.loading()) return slice_state(archive, "forces", domain_, has_loaded_, loaded_);
  bool is_needed = uses_velocity();
  std::vector<Vec3> forces;
  if (is_needed)
    forces = slice_of_values<Vec3>(
        domain_, [&](const Block& block, std::size_t k) { return totals_[block.slot].forces[k]; });
  slice_state(archive, "forces", domain_, is_needed, forces);
}

}  // namespace loup
