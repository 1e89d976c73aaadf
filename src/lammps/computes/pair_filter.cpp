#include "lammps/computes/pair_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace loup::lammps {

PairFilter::PairFilter(Session& session)
    : atoms_(session.world.now()),
      listed_(listed_types(session)),
      special_(special_pairs(session)),
      first_(special_.empty() ? 0 : atoms_.size() + 1) {
  for (const ParticlePair& pair : special_) ++first_[pair[0] + 1];
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
}

bool PairFilter::is_special(std::int64_t a, std::int64_t b) const {
  if (special_.empty()) return false;
  const auto [lower, upper] = std::minmax(a, b);
  for (std::size_t k = first_[lower]; k < first_[lower + 1]; ++k) {
    if (special_[k][1] == upper) return true;
  }
  return false;
}

bool PairFilter::keeps(std::uint32_t atom, const Near& near) const {
  const auto& type = atoms_.topology.type;
  if (listed_.of(type[atom], type[near.particle]).epsilon == 0) return false;
  if (!is_special(atom, near.particle)) return true;
  // Any other image is a whole edge away from the nearest, so rounding cannot confuse them.
  const Box& box = atoms_.box;
  const Vec3 nearest = box.nearest_image(atoms_.position[near.particle] - atoms_.position[atom]);
  for (int k = 0; k < box.dimension; ++k) {
    if (2 * std::abs(near.separation[k] - nearest[k]) > box.edges[k]) return true;
  }
  return false;
}

}  // namespace loup::lammps
