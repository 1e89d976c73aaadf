#include "stages/crowding.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/random.hpp"

namespace loup {
namespace {

/// True for the given `fraction` of all keys.
bool is_drawn(std::uint64_t key, double fraction) {
  return static_cast<double>(scrambled(key) >> 11) * 0x1p-53 < fraction;
}

/// About so many wrapped positions, which are the same on every rank.
std::vector<Vec3> draw_positions(const System& system, double count) {
  const double fraction = count / static_cast<double>(system.size());
  const std::size_t first = system.held().begin;
  std::vector<Vec3> sample;
  for (std::size_t k = 0; k < system.position.size(); ++k) {
    if (!is_drawn(first + k, fraction)) continue;
    Vec3 position = system.position[k];
    if (Image image{}; system.box.wrap_into_brick(position, image)) sample.push_back(position);
  }
  return system.topology.is_sliced ? ranks::gather(std::move(sample)) : sample;
}

/// A sample of particles would miss most cells of a gas, so this takes a sample of the cells.
double count_occupied_cells(const System& system, const Grid& grid) {
  constexpr double kMostCellsListed = 4096;
  const double fraction = std::min(1.0, kMostCellsListed / static_cast<double>(system.size()));
  std::vector<std::uint64_t> keys;
  for (Vec3 position : system.position) {
    if (Image image{}; !system.box.wrap_into_brick(position, image)) continue;
    std::uint64_t key = 0;
    for (const std::int64_t along : grid.cell_of(position))
      key = scrambled(key) + static_cast<std::uint64_t>(along);
    if (is_drawn(key, fraction) && (keys.empty() || keys.back() != key)) keys.push_back(key);
  }
  if (system.topology.is_sliced) keys = ranks::gather(std::move(keys));
  std::ranges::sort(keys);
  return static_cast<double>(std::unique(keys.begin(), keys.end()) - keys.begin()) / fraction;
}

/// Cells of about the given width that fit the box.
Grid grid_of_width(const Box& box, double width) {
  constexpr double kMostAlongAxis = 1e15;
  Grid grid{box.origin, {width, width, width}};
  for (int k = 0; k < box.dimension; ++k) {
    if (!box.periodic[k]) continue;
    const double count = std::clamp(std::round(box.edges[k] / width), 1.0, kMostAlongAxis);
    grid.count[k] = static_cast<std::int64_t>(count);
    grid.edge[k] = box.edges[k] / count;
  }
  return grid;
}

/// The share of all pairs that are within `range`, from a few hundred of the positions.
double share_in_range(const Box& box, const std::vector<Vec3>& positions, double range) {
  const std::size_t stride = positions.size() / 400 + 1;
  double pairs = 0, near = 0;
  for (std::size_t i = 0; i < positions.size(); i += stride) {
    for (std::size_t j = 0; j < i; j += stride, ++pairs)
      near += norm(box.nearest_image(positions[i] - positions[j])) < range ? 1 : 0;
  }
  return pairs > 0 ? near / pairs : 0;
}

}  // namespace

Crowding measure_crowding(const System& system, const GridGoals& goals) {
  const auto particles = static_cast<double>(system.size());
  // With this many, about 128 pairs of the sample share a cell for each particle that a cell holds.
  const std::vector<Vec3> sample = draw_positions(system, 16 * std::sqrt(particles));
  Crowding found{choose_grid(system.box, sample, system.size(), goals)};
  found.block_mates = population(found.grid, sample, system.size());
  found.blocks = count_occupied_cells(system, found.grid);
  // Where blocks are few and full, the sample of cells may hold none of them.
  found.blocks = std::max(found.blocks, particles / (1 + found.block_mates));

  const Grid fine = grid_of_width(system.box, goals.range);
  const double in_cell = population(fine, sample, system.size());
  found.density = in_cell;
  bool sees_images = false;
  for (int k = 0; k < system.box.dimension; ++k) {
    found.density /= fine.edge[k];
    sees_images |= system.box.periodic[k] && 2 * goals.range > system.box.edges[k];
  }
  // In a droplet that is only a few ranges wide, most particles have some vacuum within range.
  if (in_cell > std::max(1000.0, particles / 100) && !sees_images) {
    const double ball = ball_volume(goals.range, system.box.dimension);
    found.density = share_in_range(system.box, sample, goals.range) * particles / ball;
  }
  return found;
}

}  // namespace loup
