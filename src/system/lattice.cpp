#include "system/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/random.hpp"
#include "system/shuffle.hpp"

namespace loup {

const std::vector<Lattice>& lattices() {
  using std::numbers::sqrt3;
  static const std::vector<Lattice> all{
      {"sc", 3, {1, 1, 1}, {{0, 0, 0}}},
      {"bcc", 3, {1, 1, 1}, {{0, 0, 0}, {0.5, 0.5, 0.5}}},
      {"fcc", 3, {1, 1, 1}, {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}},
      {"hcp",
       3,
       {1, sqrt3, std::sqrt(8.0 / 3)},
       {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}}},
      {"square", 2, {1, 1, 0}, {{0, 0, 0}}},
      {"hexagonal", 2, {1, sqrt3, 0}, {{0, 0, 0}, {0.5, 0.5, 0}}},
  };
  return all;
}

Vec3 cell_of(const Lattice& lattice, double density) {
  const Box shape{.edges = lattice.shape, .dimension = lattice.dimension};
  const double stretch = static_cast<double>(lattice.basis.size()) / (density * shape.volume());
  return lattice.shape * (lattice.dimension == 3 ? std::cbrt(stretch) : std::sqrt(stretch));
}

System build_lattice(const Lattice& lattice, double density,
                     const std::array<std::int64_t, 3>& cells, Team& team) {
  const std::size_t per_cell = lattice.basis.size();
  const Vec3 edges = cell_of(lattice, density);
  System system;
  system.box.dimension = lattice.dimension;
  system.box.periodic[2] = lattice.dimension == 3;
  for (int k = 0; k < 3; ++k) system.box.edges[k] = edges[k] * static_cast<double>(cells[k]);
  const std::size_t count = per_cell * cells[0] * cells[1] * cells[2];
  system.topology.types.resize(1);
  system.topology.id = Sequence<std::int64_t>::in_steps(count, 1, 1);
  system.topology.is_sliced = ranks::count() > 1;
  const ranks::Slice held = system.held();
  system.topology.type = Sequence<std::int32_t>::in_steps(held.size(), 0, 0);
  system.position.resize(held.size());
  team.for_each_piece(held.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t p = held.begin + begin; p < held.begin + end; ++p) {
      std::size_t cell = p / per_cell;
      for (int k = 0; k < 3; cell /= cells[k++]) {
        const auto corner = static_cast<double>(cell % cells[k]);
        system.position[p - held.begin][k] = (corner + lattice.basis[p % per_cell][k]) * edges[k];
      }
    }
  });
  return system;
}

void assign_types(Topology& topology, std::span<const double> fractions, std::uint64_t seed,
                  std::size_t first) {
  topology.types.resize(std::max(topology.types.size(), fractions.size()));
  std::vector<std::int32_t> types(topology.size() - first);  // every rank shuffles them all
  const double total = std::accumulate(fractions.begin(), fractions.end(), 0.0);
  const auto count = static_cast<double>(types.size());
  double reached = 0;
  auto next = types.begin();
  for (std::int32_t type = 0; type < std::ssize(fractions); ++type) {
    reached += fractions[type];
    const auto end = types.begin() + std::lround(reached / total * count);
    std::fill(std::exchange(next, end), end, type);
  }
  shuffle_among_particles(types, topology, Random(seed, Purpose::kTypes));
  const ranks::Slice held = topology.held();
  std::vector<std::int32_t>& own = topology.type.edit();
  for (std::size_t p = std::max(first, held.begin); p < held.end; ++p)
    own[p - held.begin] = types[p - first];
}

}  // namespace loup
