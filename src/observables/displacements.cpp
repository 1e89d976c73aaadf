#include "observables/displacements.hpp"

namespace loup {

std::span<const double> Displacements::update(const Sample& sample,
                                              std::span<const std::uint32_t> members, Team& team) {
  const Box& box = sample.box;
  const auto scaled = [&](std::size_t p) {
    Vec3 position = sample.position[p];
    for (int k = 0; k < box.dimension; ++k) {
      if (box.periodic[k])
        position[k] = (position[k] - box.origin[k]) / box.edges[k] + sample.image[p][k];
    }
    return position;
  };
  const Vec3 centre = removes_drift_ ? mass_weighted(sample, team, scaled) : Vec3();
  const bool is_first = scaled_.empty();
  scaled_.resize(members.size());
  moved_.resize(members.size() * box.dimension);
  team.for_each_piece(members.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t m = begin; m < end; ++m) {
      const Vec3 now = scaled(members[m]) - centre;
      for (int k = 0; k < box.dimension && !is_first; ++k) {
        moved_[m * box.dimension + k] +=
            (now[k] - scaled_[m][k]) * (box.periodic[k] ? box.edges[k] : 1);
      }
      scaled_[m] = now;
    }
  });
  return moved_;
}

void Displacements::state(Archive& archive) {
  archive.array("scaled", scaled_);
  archive.array("moved", moved_);
}

}  // namespace loup
