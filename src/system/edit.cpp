#include "system/edit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "loup/error.hpp"
#include "system/bond_graph.hpp"

namespace loup {
namespace {

/// A whole number of box lengths along each axis.
using Shift = std::array<std::int64_t, 3>;

/// What must be added to the image of a bond's second end to bring it next to the first.
Shift gap_of(const Bond& bond, const System& wrapped, const std::vector<Shift>& image) {
  const auto [a, b] = bond.ends;
  Shift gap{};
  for (int k = 0; k < 3; ++k) {
    if (!wrapped.box.periodic[k]) continue;
    const double apart = wrapped.position[a][k] - wrapped.position[b][k];
    gap[k] = std::llround(apart / wrapped.box.edges[k]) + image[a][k] - image[b][k];
  }
  return gap;
}

/// Wraps the positions, and returns image counts that keep bonded particles together. Only a bond
/// that closes a loop round the periodic box is left with a gap.
std::vector<Shift> wrap_whole(System& system) {
  std::vector<Shift> image(system.size());
  for (std::size_t p = 0; p < system.size(); ++p) {
    Image crossings = system.image.empty() ? Image{} : system.image[p];
    if (!system.box.wrap(system.position[p], crossings))
      throw InputError(fmt::format("particle {} is too far from the box", system.topology.id[p]));
    for (int k = 0; k < 3; ++k) image[p][k] = system.box.periodic[k] ? crossings[k] : 0;
  }
  const BondGraph graph(system.topology);
  std::vector<bool> settled(system.size());
  std::vector<std::int64_t> waiting;
  for (std::int64_t root = 0; root < std::ssize(image); ++root) {
    if (!settled[root]) waiting.push_back(root);
    settled[root] = true;
    while (!waiting.empty()) {
      const std::int64_t p = waiting.back();
      waiting.pop_back();
      for (const std::size_t bond : graph.bonds_of(p)) {
        const std::int64_t partner = graph.partner(p, bond);
        if (settled[partner]) continue;
        const Shift gap = gap_of({{p, partner}}, system, image);
        for (int k = 0; k < 3; ++k) image[partner][k] += gap[k];
        settled[partner] = true;
        waiting.push_back(partner);
      }
    }
  }
  return image;
}

std::int64_t modulo(std::int64_t value, std::int64_t count) {
  return (value % count + count) % count;
}

/// `values` once for each copy, raised each time by their highest. 0 stands for none.
std::vector<std::int64_t> renumbered(const std::vector<std::int64_t>& values, std::int64_t copies) {
  if (values.empty()) return {};
  const std::int64_t highest = std::ranges::max(values);
  if (highest > std::numeric_limits<std::int64_t>::max() / copies)
    throw InputError(fmt::format("the id {} is too high to number {} copies", highest, copies));
  std::vector<std::int64_t> all;
  all.reserve(values.size() * copies);
  for (std::int64_t copy = 0; copy < copies; ++copy) {
    for (const std::int64_t value : values) all.push_back(value == 0 ? 0 : value + copy * highest);
  }
  return all;
}

}  // namespace

void add_particles(System& system, std::span<const Vec3> positions, std::int32_t type) {
  Topology& topology = system.topology;
  std::int64_t id = topology.id.empty() ? 0 : topology.id.back();
  if (id > std::numeric_limits<std::int64_t>::max() - std::ssize(positions))
    throw InputError(fmt::format("there are no ids left above {}", id));
  system.position.insert(system.position.end(), positions.begin(), positions.end());
  const std::size_t count = system.position.size();
  while (topology.size() < count) topology.id.push_back(++id);
  topology.type.edit().resize(count, type);
  if (type >= std::ssize(topology.types)) topology.types.resize(type + 1);
  if (!topology.molecule.empty()) topology.molecule.resize(count);
  if (!system.velocity.empty()) system.velocity.resize(count);
  if (!system.image.empty()) system.image.resize(count);
}

void remove_particles(System& system, const Group& removed) {
  Topology& topology = system.topology;
  std::vector<std::int64_t> new_place(system.size());
  std::int64_t kept = 0;
  for (std::size_t p = 0; p < system.size(); ++p) new_place[p] = removed.contains(p) ? -1 : kept++;
  for (Bond& bond : topology.bonds) bond.ends = {new_place[bond.ends[0]], new_place[bond.ends[1]]};
  std::erase_if(topology.bonds, [](const Bond& bond) { return std::ranges::min(bond.ends) < 0; });
  const auto compact = [&](auto& values) {
    for (std::size_t p = 0; p < values.size(); ++p) {
      if (new_place[p] >= 0) values[new_place[p]] = values[p];
    }
    if (!values.empty()) values.resize(kept);
  };
  compact(topology.id.edit());
  compact(topology.type.edit());
  compact(topology.molecule);
  compact(system.position);
  compact(system.velocity);
  compact(system.image);
}

void replicate(System& system, const std::array<std::int64_t, 3>& copies) {
  const std::int64_t total = copies[0] * copies[1] * copies[2];
  const std::int64_t count = std::ssize(system.position);
  const std::vector<Shift> image = wrap_whole(system);
  const Topology& topology = system.topology;
  System all{.topology = {.types = topology.types,
                          .id = renumbered(topology.id.copy(), total),
                          .molecule = renumbered(topology.molecule, total),
                          .bond_types = topology.bond_types},
             .box = system.box};
  for (int k = 0; k < 3; ++k) all.box.edges[k] *= static_cast<double>(copies[k]);

  for (std::int64_t copy = 0; copy < total; ++copy) {
    const Shift at{copy % copies[0], copy / copies[0] % copies[1], copy / copies[0] / copies[1]};
    for (const std::int32_t type : topology.type) all.topology.type.push_back(type);
    all.velocity.insert(all.velocity.end(), system.velocity.begin(), system.velocity.end());
    for (std::int64_t p = 0; p < count; ++p) {
      Vec3& position = all.position.emplace_back(system.position[p]);
      Image& crossings = all.image.emplace_back();
      for (int k = 0; k < 3; ++k) {
        const std::int64_t shift = image[p][k] + at[k], cell = modulo(shift, copies[k]);
        position[k] += static_cast<double>(cell) * system.box.edges[k];
        crossings[k] = static_cast<std::int32_t>((shift - cell) / copies[k]);
      }
    }
    for (const Bond& bond : topology.bonds) {
      const Shift gap = gap_of(bond, system, image);
      std::int64_t other = 0;
      for (int k = 2; k >= 0; --k) other = other * copies[k] + modulo(at[k] + gap[k], copies[k]);
      all.topology.bonds.push_back(
          {{bond.ends[0] + copy * count, bond.ends[1] + other * count}, bond.type});
    }
  }
  system = std::move(all);
}

}  // namespace loup
