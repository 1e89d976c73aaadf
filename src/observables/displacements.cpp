#include "observables/displacements.hpp"

namespace loup {

Displacements::Displacements(Options& options, const AnalysisSetup& setup)
    : removes_drift_(options.flag("remove_drift", true)),
      members_(setup.group, setup.topology.size()),
      dimension_(setup.box.dimension) {
  const Topology& topology = setup.topology;
  const Kinds kinds(setup);
  std::vector<Subsets::Subset> parts;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind)
    parts.push_back(
        {"_" + std::to_string(kinds.number[kind]), kinds.name[kind], kinds.count[kind]});
  types_ = Subsets(static_cast<double>(setup.group.count(topology.size())), parts);
  kind_of_type_ = kinds.by_type;
}

/// Swaps may have changed the types since the start state, though not how many each has.
void Displacements::follow_types(const Domain& domain) {
  const auto slice = slice_of_values<std::uint8_t>(domain, [&](const Block& block, std::size_t k) {
    return static_cast<std::uint8_t>(types_.of_part(kind_of_type_[block.type[k]]));
  });
  std::vector<std::uint8_t> now(members_.size());
  for (std::size_t m = 0; m < now.size(); ++m) now[m] = slice[members_[m]];
  has_new_types_ = ranks::any(has_new_types_ || (!subsets_.empty() && now != subsets_));
  subsets_ = std::move(now);
}

std::span<const double> Displacements::update(const Sample& sample, Team& team) {
  if (types_.size() > 1) follow_types(*sample.particles);
  const Box box = sample.box.unflipped();
  const Triangular cell = box.periodic_cell(), flip = flip_of_images(sample.box.flips, {});
  Vec3 origin;
  for (int k = 0; k < 3; ++k) origin[k] = box.periodic[k] ? box.origin[k] : 0;
  const std::vector<Vec3> scaled =
      slice_of_values<Vec3>(*sample.particles, [&](const Block& block, std::size_t k) {
        const auto [position, velocity, index, image, type] = sample.particles->wrapped(block, k);
        Vec3 crossings;
        for (int axis = 0; axis < 3; ++axis) crossings[axis] = box.periodic[axis] ? image[axis] : 0;
        return cell.solve(position - origin) + flip * crossings;
      });
  // A shear goes on between two samples, so their mean tilts suit the move best.
  const Triangular mean_cell{cell.diagonal, 0.5 * (cell.upper + std::exchange(tilt_, cell.upper))};
  const Vec3 centre = removes_drift_ ? mass_weighted(sample.topology, scaled, team) : Vec3();
  const bool is_first = scaled_.empty();
  scaled_.resize(members_.size());
  moved_.resize(members_.size() * dimension_);
  team.for_each_piece(members_.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t m = begin; m < end; ++m) {
      const Vec3 now = scaled[members_[m]] - centre;
      const Vec3 move = mean_cell * (now - scaled_[m]);
      for (int k = 0; k < dimension_ && !is_first; ++k) moved_[m * dimension_ + k] += move[k];
      scaled_[m] = now;
    }
  });
  return moved_;
}

void Displacements::state(Archive& archive) {
  members_.part(1).state(archive, "scaled", scaled_);
  members_.part(dimension_).state(archive, "moved", moved_);
  if (archive.optional_part("tilts", tilt_ != Vec3(0, 0, 0))) archive.value("", tilt_);
  if (!archive.optional_part("types", types_.size() > 1)) return;
  archive.value("", has_new_types_);
  members_.part(1).state(archive, "subsets", subsets_);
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
