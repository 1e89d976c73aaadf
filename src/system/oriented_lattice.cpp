#include "system/oriented_lattice.hpp"

#include <algorithm>
#include <cmath>

#include "core/interruption.hpp"

namespace loup {
namespace {

/// The bounds of what `map` makes of a block's corners.
template <class Map>
Extent bounds_of(const Vec3& low, const Vec3& high, const Map& map) {
  Extent bounds;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 point;
    for (int k = 0; k < 3; ++k) point[k] = (corner >> k & 1) != 0 ? high[k] : low[k];
    bounds += {map(point), map(point)};
  }
  return bounds;
}

/// The first and the last cell along each edge that can have a site in the region.
Extent cells_spanning(const OrientedLattice& lattice, const Region& region, int dimension) {
  if (std::ranges::min(region.high - region.low) < 0) return {{}, {-1, -1, -1}};
  OrientedLattice::Matrix cell;
  for (int k = 0; k < 3; ++k)
    cell[k] = lattice.point(OrientedLattice::kIdentity[k]) - lattice.origin;
  const auto determinant = OrientedLattice::determinant;
  const Extent span = bounds_of(region.low, region.high, [&](const Vec3& corner) {
    const Vec3 r = corner - lattice.origin;
    return Vec3(determinant({r, cell[1], cell[2]}), determinant({cell[0], r, cell[2]}),
                determinant({cell[0], cell[1], r})) *
           (1 / determinant(cell));
  });
  Extent cells{{}, {}};
  for (int k = 0; k < dimension; ++k) {
    cells.low[k] = std::floor(span.low[k] - 1e-9);
    cells.high[k] = std::floor(span.high[k] + 1e-9);
  }
  return cells;
}

}  // namespace

Vec3 OrientedLattice::point(const Vec3& cells) const {
  const Vec3 upright = (cells[0] * edges[0] + cells[1] * edges[1] + cells[2] * edges[2]) * scale;
  return Vec3(dot(orientation[0], upright), dot(orientation[1], upright),
              dot(orientation[2], upright)) +
         origin;
}

Vec3 OrientedLattice::extent_of_cell() const {
  const Extent cell = bounds_of({}, {1, 1, 1}, [&](const Vec3& corner) { return point(corner); });
  return cell.high - cell.low;
}

double OrientedLattice::cells_around(const Region& region, int dimension) const {
  const auto [low, high] = cells_spanning(*this, region, dimension);
  return (high[0] - low[0] + 1) * (high[1] - low[1] + 1) * (high[2] - low[2] + 1);
}

void OrientedLattice::for_each_site(
    const Region& region, int dimension,
    const std::function<void(const Vec3&, std::size_t)>& visit) const {
  const auto [low, high] = cells_spanning(*this, region, dimension);
  const Vec3 cells = high - low + Vec3(1, 1, 1);
  const std::int64_t along_x = std::llround(cells[0]), along_y = std::llround(cells[1]);
  for (std::int64_t number = 0; number < along_x * along_y * std::llround(cells[2]); ++number) {
    check_interruption(16 * basis.size());
    const std::int64_t x = number % along_x, y = number / along_x % along_y,
                       z = number / along_x / along_y;
    const Vec3 corner =
        low + Vec3(static_cast<double>(x), static_cast<double>(y), static_cast<double>(z));
    for (std::size_t b = 0; b < basis.size(); ++b) {
      if (const Vec3 site = point(corner + basis[b]); region.contains(site)) visit(site, b);
    }
  }
}

void OrientedLattice::fill(System& empty, const Region& region,
                           std::span<const std::int32_t> basis_types) const {
  std::size_t count = 0;
  for_each_site(region, empty.box.dimension, [&](const Vec3&, std::size_t) { ++count; });
  empty.topology.id = Sequence<std::int64_t>::in_steps(count, 1, 1);
  empty.topology.is_sliced = ranks::count() > 1;
  const ranks::Slice held = empty.held();
  std::size_t place = 0;
  for_each_site(region, empty.box.dimension, [&](const Vec3& site, std::size_t b) {
    if (!held.contains(place++)) return;
    empty.position.push_back(site);
    empty.topology.type.push_back(basis_types[b]);
  });
}

}  // namespace loup
