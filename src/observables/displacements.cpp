#include "observables/displacements.hpp"

namespace loup {

std::span<const double> Displacements::update(const Sample& sample, Team& team) {
  const Box& box = sample.box;
  const std::vector<Vec3> scaled =
      slice_of_values<Vec3>(*sample.particles, [&](const Block& block, std::size_t k) {
        Particle particle = sample.particles->wrapped(block, k);
        for (int axis = 0; axis < dimension_; ++axis) {
          double& x = particle.position[axis];
          if (box.periodic[axis])
            x = (x - box.origin[axis]) / box.edges[axis] + particle.image[axis];
        }
        return particle.position;
      });
  const Vec3 centre = removes_drift_ ? mass_weighted(sample.topology, scaled, team) : Vec3();
  const bool is_first = scaled_.empty();
  scaled_.resize(members_.size());
  moved_.resize(members_.size() * dimension_);
  team.for_each_piece(members_.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t m = begin; m < end; ++m) {
      const Vec3 now = scaled[members_[m]] - centre;
      for (int k = 0; k < dimension_ && !is_first; ++k)
        moved_[m * dimension_ + k] +=
            (now[k] - scaled_[m][k]) * (box.periodic[k] ? box.edges[k] : 1);
      scaled_[m] = now;
    }
  });
  return moved_;
}

void Displacements::state(Archive& archive) {
  members_.part(1).state(archive, "scaled", scaled_);
  members_.part(dimension_).state(archive, "moved", moved_);
}

Vec3 mass_weighted(const Topology& topology, std::span<const Vec3> slice, Team& team) {
  const std::size_t first = ranks::slice_of(topology.size()).begin - topology.held().begin;
  const auto term = [&](std::size_t k) {
    const double mass = *topology.types[topology.type[first + k]].mass;
    return VectorMean{mass * slice[k], mass};
  };
  VectorMean all;
  for (const VectorMean& piece : ranks::gather(team.sums_of_pieces<VectorMean>(slice.size(), term)))
    all += piece;
  return all.mean();
}

}  // namespace loup
