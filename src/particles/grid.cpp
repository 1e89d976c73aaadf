#include "particles/grid.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace loup {
namespace {

constexpr double kMostCells = 1e15;

/// Even counts, because blocks then divide evenly among the usual numbers of threads.
double next_count(double count) { return 2 * std::floor(count * 1.05 / 2) + 2; }

}  // namespace

Cell Grid::cell_of(const Vec3& position) const {
  Cell cell;
  for (int k = 0; k < 3; ++k) {
    const double place = std::floor((position[k] - origin[k]) / edge[k]);
    cell[k] = static_cast<std::int64_t>(std::clamp(place, -kMostCells, kMostCells));
    if (count[k] > 0) cell[k] = std::clamp<std::int64_t>(cell[k], 0, count[k] - 1);
  }
  return cell;
}

bool Grid::reaches(const Vec3& position) const {
  for (int k = 0; k < 3; ++k) {
    if (!(std::abs(position[k] - origin[k]) < kMostCells * edge[k])) return false;
  }
  return true;
}

double population(const Grid& grid, std::span<const Vec3> sample, std::size_t particles) {
  if (sample.size() < 2) return 1;
  std::vector<Cell> cells;
  cells.reserve(sample.size());
  for (const Vec3& position : sample) cells.push_back(grid.cell_of(position));
  std::sort(cells.begin(), cells.end());
  double pairs = 0;
  double run = 0;
  for (std::size_t k = 1; k < cells.size(); ++k) {
    run = cells[k] == cells[k - 1] ? run + 1 : 0;
    pairs += run;
  }
  const auto size = static_cast<double>(sample.size());
  return static_cast<double>(particles) * 2 * pairs / (size * (size - 1));
}

Grid choose_grid(const Box& box, std::span<const Vec3> sample, std::size_t particles,
                 const GridGoals& goals) {
  const double widest = std::max(goals.widest, 3 * goals.range);
  Grid grid;
  Vec3 extent = box.edges;
  Vec3 count;
  const auto cut = [&](int k, double cells) {
    count[k] = cells;
    grid.edge[k] = extent[k] / cells;
    if (box.periodic[k]) grid.count[k] = static_cast<std::int64_t>(cells);
  };
  for (int k = 0; k < 3; ++k) {
    grid.origin[k] = box.origin[k];
    if (!box.periodic[k]) {
      // Span the bulk of the particles; a few that have flown far must not shift the cells.
      std::vector<double> places{0.0};
      if (!sample.empty()) places.clear();
      for (const Vec3& position : sample) places.push_back(position[k]);
      std::sort(places.begin(), places.end());
      const std::size_t strays = places.size() / 100;
      grid.origin[k] = places[strays] - goals.range;
      extent[k] = places[places.size() - 1 - strays] - places[strays] + 2 * goals.range;
    }
    cut(k, std::ceil(extent[k] / widest));
  }
  while (population(grid, sample, particles) > goals.population) {
    const auto longest = std::max_element(grid.edge.begin(), grid.edge.begin() + box.dimension);
    const auto k = static_cast<int>(longest - grid.edge.begin());
    if (extent[k] / next_count(count[k]) < goals.range / 2) break;
    cut(k, next_count(count[k]));
  }
  return grid;
}

}  // namespace loup
