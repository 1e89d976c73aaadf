#include "system/structures.hpp"

#include <cmath>
#include <initializer_list>

#include "system/edit.hpp"

namespace loup {
namespace {

System open_molecule(const std::vector<Vec3>& positions, int dimension) {
  System system{.box = {.periodic = {}, .dimension = dimension}};
  add_particles(system, positions);
  system.topology.molecule.assign(system.size(), 1);
  system.topology.bond_types = 1;
  return system;
}

}  // namespace

System build_chain(std::int64_t count, const Vec3& from, const Vec3& to, int dimension) {
  std::vector<Vec3> positions(count);
  for (std::int64_t p = 0; p < count; ++p) {
    const double along = static_cast<double>(p) / static_cast<double>(count - 1);
    for (int k = 0; k < 3; ++k) positions[p][k] = std::lerp(from[k], to[k], along);
  }
  System system = open_molecule(positions, dimension);
  for (std::int64_t p = 1; p < count; ++p) system.topology.bonds.push_back({{p - 1, p}});
  return system;
}

System build_cloth(const Cloth& cloth) {
  const std::int64_t columns = cloth.count[0], rows = cloth.count[1];
  std::vector<Vec3> positions(columns * rows);
  for (std::int64_t p = 0; p < columns * rows; ++p) {
    const std::int64_t column = p % columns, row = p / columns;
    positions[p][cloth.axes[0]] = static_cast<double>(column) * cloth.spacing;
    positions[p][cloth.axes[1]] = static_cast<double>(row) * cloth.spacing;
  }
  System system = open_molecule(positions, 3);
  Topology& topology = system.topology;
  topology.bond_types = 0;
  const auto add_links = [&](std::initializer_list<std::array<int, 2>> steps) {
    for (std::int64_t p = 0; p < columns * rows; ++p) {
      for (const auto& [right, down] : steps) {
        const std::int64_t column = p % columns + right, row = p / columns + down;
        if (column < 0 || column >= columns || row >= rows) continue;
        topology.bonds.push_back({{p, row * columns + column}, topology.bond_types});
      }
    }
    ++topology.bond_types;
  };
  add_links({{1, 0}, {0, 1}});
  if (cloth.shear) add_links({{1, 1}, {-1, 1}});
  if (cloth.bend) add_links({{2, 0}, {0, 2}});
  return system;
}

System build_truss(std::int64_t panels, double width, double height) {
  std::vector<Vec3> positions(2 * panels + 1);
  std::vector<Bond> bonds;
  for (std::int64_t left = 0; left < panels; ++left) {
    const std::int64_t right = left + 1, top = panels + 1 + left;
    positions[right] = {static_cast<double>(right) * width, 0, 0};
    positions[top] = {(static_cast<double>(left) + 0.5) * width, height, 0};
    bonds.insert(bonds.end(), {{{left, right}}, {{left, top}}, {{right, top}}});
    if (left > 0) bonds.push_back({{top - 1, top}});
  }
  System system = open_molecule(positions, 2);
  system.topology.bonds = std::move(bonds);
  return system;
}

}  // namespace loup
