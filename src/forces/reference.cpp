#include "forces/reference.hpp"

#include <cmath>
#include <set>

namespace loup {
namespace {

PotentialValue lennard_jones(const PairParameters& pair, double r) {
  const double s2 = pair.sigma * pair.sigma / (r * r);
  const double s6 = s2 * s2 * s2;
  return {4 * pair.epsilon * (s6 * s6 - s6), pair.epsilon * (48 * s6 * s6 - 24 * s6) / r};
}

PotentialValue truncated_lennard_jones(const PairParameters& pair, Truncation truncation,
                                       double r) {
  PotentialValue value = lennard_jones(pair, r);
  const PotentialValue end = lennard_jones(pair, pair.cutoff);
  if (truncation != Truncation::kCut) value.energy -= end.energy;
  if (truncation == Truncation::kForceShift) {
    value.energy += (r - pair.cutoff) * end.force;
    value.force -= end.force;
  }
  return value;
}

/// The shifts that can bring a nearest image within the cutoff.
std::vector<Vec3> image_shifts(const Box& box, double cutoff) {
  Image most{};
  for (int k = 2; k >= 0; --k) {
    double reach = cutoff;
    for (int later = k + 1; later < 3; ++later)
      reach += most[later] * std::abs(box.vector(later)[k]);
    if (box.periodic[k]) most[k] = static_cast<int>(std::floor(reach / box.edges[k] + 0.5));
  }
  std::vector<Vec3> shifts;
  for (int x = -most[0]; x <= most[0]; ++x) {
    for (int y = -most[1]; y <= most[1]; ++y) {
      for (int z = -most[2]; z <= most[2]; ++z) shifts.push_back(box.unwrapped({}, {x, y, z}));
    }
  }
  return shifts;
}

}  // namespace

ReferenceForces reference_forces(const PairModel& model, const Box& box,
                                 std::span<const Vec3> positions,
                                 std::span<const std::int32_t> types,
                                 const std::vector<std::array<std::int64_t, 2>>& excluded) {
  const std::set<std::array<std::int64_t, 2>> skipped(excluded.begin(), excluded.end());
  const std::vector<Vec3> shifts = image_shifts(box, model.largest().cutoff);
  ReferenceForces result{std::vector<Vec3>(positions.size())};
  for (std::int64_t i = 0; i < std::ssize(positions); ++i) {
    for (std::int64_t j = i; j < std::ssize(positions); ++j) {
      const PairParameters& pair = model.of(types[i], types[j]);
      const Vec3 nearest = box.nearest_image(positions[i] - positions[j]);
      for (const Vec3& shift : shifts) {
        const Vec3 apart = nearest + shift;
        if (!pair.interacts() || dot(apart, apart) >= pair.cutoff * pair.cutoff) continue;
        const bool is_nearest = dot(shift, shift) == 0;
        if (is_nearest && (i == j || skipped.contains({i, j}) || skipped.contains({j, i}))) {
          continue;
        }
        const double r = norm(apart);
        const PotentialValue value = truncated_lennard_jones(pair, model.truncation, r);
        const double weight = i == j ? 0.5 : 1.0;  // a particle meets its own image twice
        result.forces[i] += value.force / r * apart;
        result.forces[j] -= value.force / r * apart;
        result.sums.energy += weight * value.energy;
        add_outer_product(result.sums.virial, apart, weight * value.force / r);
      }
    }
  }
  return result;
}

}  // namespace loup
