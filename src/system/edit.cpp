#include "system/edit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "loup/error.hpp"
#include "system/bond_graph.hpp"
#include "system/slicing.hpp"

namespace loup {
namespace {

/// A whole number of box lengths along each axis.
using Shift = std::array<std::int64_t, 3>;

/// What must be added to the image of a bond's second end to bring it next to the first.
Shift gap_of(const Bond& bond, const System& wrapped, const std::vector<Shift>& image) {
  const auto [a, b] = bond.ends;
  Shift gap{};
  const Vec3 apart = wrapped.position[a] - wrapped.position[b];
  const Vec3 turns = wrapped.box.cell().solve(apart - wrapped.box.nearest_image(apart));
  for (int k = 0; k < 3; ++k) {
    if (wrapped.box.periodic[k]) gap[k] = std::llround(turns[k]) + image[a][k] - image[b][k];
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
      for (const auto [partner, type] : graph.links_of(p)) {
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

double of_new_sphere(std::vector<double> Topology::*numbers) {
  return numbers == &Topology::diameter ? 1 : sphere_volume(1);
}

std::int64_t modulo(std::int64_t value, std::int64_t count) {
  return (value % count + count) % count;
}

/// What each copy adds to the numbers of the one before, where `highest` is the highest of them.
std::int64_t stride_of(std::int64_t highest, std::int64_t copies) {
  if (highest > std::numeric_limits<std::int64_t>::max() / copies)
    throw InputError(fmt::format("the id {} is too high to number {} copies", highest, copies));
  return highest;
}

Sequence<std::int64_t> replicated_ids(const Sequence<std::int64_t>& ids, std::int64_t copies) {
  const std::int64_t stride = stride_of(ids.empty() ? 0 : ids.back(), copies);
  if (std::cmp_equal(stride, ids.size()))
    return Sequence<std::int64_t>::in_steps(ids.size() * copies, 1, 1);
  std::vector<std::int64_t> all;
  all.reserve(ids.size() * copies);
  for (std::int64_t copy = 0; copy < copies; ++copy) {
    for (const std::int64_t id : ids) all.push_back(id + copy * stride);
  }
  return all;
}

/// Where a copy lies among the others.
Shift place_of_copy(std::int64_t copy, const Shift& copies) {
  return {copy % copies[0], copy / copies[0] % copies[1], copy / copies[0] / copies[1]};
}

void replicate_particles(const System& one, const std::vector<Shift>& image, const Shift& copies,
                         System& all) {
  const std::vector<std::int64_t>& molecule = one.topology.molecule;
  const std::int64_t stride = stride_of(molecule.empty() ? 0 : std::ranges::max(molecule),
                                        copies[0] * copies[1] * copies[2]);
  const ranks::Slice held = all.held();
  all.position.reserve(held.size());
  all.image.reserve(held.size());
  all.velocity.reserve(one.velocity.empty() ? 0 : held.size());
  all.topology.molecule.reserve(molecule.empty() ? 0 : held.size());
  for (std::size_t place = held.begin; place < held.end; ++place) {
    const std::size_t p = place % one.size();
    const auto copy = static_cast<std::int64_t>(place / one.size());
    const Shift at = place_of_copy(copy, copies);
    all.topology.type.push_back(one.topology.type[p]);
    if (!molecule.empty())
      all.topology.molecule.push_back(molecule[p] == 0 ? 0 : molecule[p] + copy * stride);
    for (const auto numbers : kParticleNumbers) {
      if (!(one.topology.*numbers).empty())
        (all.topology.*numbers).push_back((one.topology.*numbers)[p]);
    }
    if (!one.velocity.empty()) all.velocity.push_back(one.velocity[p]);
    Vec3& position = all.position.emplace_back(one.position[p]);
    Image& crossings = all.image.emplace_back();
    for (int k = 0; k < 3; ++k) {
      const std::int64_t shift = image[p][k] + at[k], cell = modulo(shift, copies[k]);
      position += static_cast<double>(cell) * one.box.vector(k);
      crossings[k] = static_cast<std::int32_t>((shift - cell) / copies[k]);
    }
  }
}

/// For bonds, angles or dihedrals. Each member is the nearest image of it to the one before.
template <class Term>
std::vector<Term> replicate_terms(const std::vector<Term>& terms, const System& one,
                                  const std::vector<Shift>& image, const Shift& copies) {
  const std::int64_t count = std::ssize(one.position);
  const ranks::Slice held =
      held_of(terms.size() * copies[0] * copies[1] * copies[2], ranks::count() > 1);
  std::vector<Term> all;
  all.reserve(held.size());
  for (std::size_t n = held.begin; n < held.end; ++n) {
    const Term& term = terms[n % terms.size()];
    Term& made = all.emplace_back(term);
    Shift at = place_of_copy(static_cast<std::int64_t>(n / terms.size()), copies);
    for (std::size_t m = 0; m < term.ends.size(); ++m) {
      const Shift gap = m > 0 ? gap_of({{term.ends[m - 1], term.ends[m]}}, one, image) : Shift{};
      std::int64_t copy = 0;
      for (int k = 2; k >= 0; --k) copy = copy * copies[k] + modulo(at[k] += gap[k], copies[k]);
      made.ends[m] += copy * count;
    }
  }
  return all;
}

/// Calls `visit(terms of one, terms of other)` for the bonds, the angles and the dihedrals.
template <class Other, class Visit>
void for_each_term_list(Topology& one, Other& other, const Visit& visit) {
  visit(one.bonds, other.bonds);
  for (const BondedKind kind : kAngularKinds)
    visit(one.angular(kind).list, other.angular(kind).list);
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
  for (const auto numbers : kParticleNumbers) {
    if (!(topology.*numbers).empty()) (topology.*numbers).resize(count, of_new_sphere(numbers));
  }
  if (!system.velocity.empty()) system.velocity.resize(count);
  if (!system.image.empty()) system.image.resize(count);
}

std::vector<std::int64_t> remove_particles(System& system, const Group& removed) {
  Topology& topology = system.topology;
  std::vector<std::int64_t> new_place(system.size());
  const Group goes = removed.gathered();
  std::int64_t kept = 0;
  for (std::size_t p = 0; p < system.size(); ++p) new_place[p] = goes.contains(p) ? -1 : kept++;
  for_each_term_list(topology, topology, [&](auto& terms, const auto&) {
    for (auto& term : terms) {
      for (std::int64_t& end : term.ends) end = new_place[end];
    }
    std::erase_if(terms, [](const auto& term) { return std::ranges::min(term.ends) < 0; });
  });
  const auto compact = [&](auto& values) {
    for (std::size_t p = 0; p < values.size(); ++p) {
      if (new_place[p] >= 0) values[new_place[p]] = values[p];
    }
    if (!values.empty()) values.resize(kept);
  };
  compact(topology.id.edit());
  compact(topology.type.edit());
  compact(topology.molecule);
  for (const auto numbers : kParticleNumbers) compact(topology.*numbers);
  compact(system.position);
  compact(system.velocity);
  compact(system.image);
  std::vector<std::int64_t> old_places(new_place.size());
  std::iota(old_places.begin(), old_places.end(), 0);
  compact(old_places);
  return old_places;
}

std::int64_t raised_id(std::int64_t id, std::int64_t offset) {
  constexpr std::int64_t kHighestId = 4'000'000'000'000'000'000;
  if (id > kHighestId - offset)
    throw InputError(fmt::format("there are no ids left above {}", std::max(id, offset)));
  return id + offset;
}

std::vector<std::int64_t> merge_particles(System& system, const System& more) {
  Topology& topology = system.topology;
  const auto before = static_cast<std::int64_t>(system.size());
  // A source counts through the old particles and then through the new ones.
  std::vector<std::int64_t> source(system.size() + more.size());
  std::iota(source.begin(), source.end(), 0);
  std::ranges::sort(source, {}, [&](std::int64_t s) {
    return s < before ? topology.id[s] : more.topology.id[s - before];
  });
  const auto merge = [&](auto& values, const auto& added) {
    const auto old = std::exchange(values, {});
    values.reserve(source.size());
    for (const std::int64_t s : source) values.push_back(s < before ? old[s] : added[s - before]);
  };
  if (!topology.molecule.empty() || !more.topology.molecule.empty()) {
    std::vector<std::int64_t> molecules = more.topology.molecule;
    molecules.resize(more.size());
    topology.molecule.resize(before);
    merge(topology.molecule, molecules);
  }
  for (const auto numbers : kParticleNumbers) {
    std::vector<double> added = more.topology.*numbers;
    if ((topology.*numbers).empty() && added.empty()) continue;
    added.resize(more.size(), of_new_sphere(numbers));
    (topology.*numbers).resize(before, of_new_sphere(numbers));
    merge(topology.*numbers, added);
  }
  merge(topology.id.edit(), more.topology.id);
  merge(topology.type.edit(), more.topology.type);
  merge(system.position, more.position);
  merge(system.velocity, more.velocity);
  merge(system.image, more.image);
  if (const auto twice = std::ranges::adjacent_find(topology.id); twice != topology.id.end())
    throw InputError(fmt::format("two atoms would have the id {}", *twice));

  std::vector<std::int64_t> place(source.size());
  for (std::int64_t p = 0; p < std::ssize(source); ++p) place[source[p]] = p;
  for_each_term_list(topology, more.topology, [&](auto& terms, const auto& added) {
    const std::size_t old = terms.size();
    terms.insert(terms.end(), added.begin(), added.end());
    for (std::size_t n = 0; n < terms.size(); ++n) {
      for (std::int64_t& end : terms[n].ends) end = place[end + (n < old ? 0 : before)];
    }
  });
  std::ranges::replace_if(
      source, [&](std::int64_t s) { return s >= before; }, -1);
  return source;
}

void replicate(System& system, const std::array<std::int64_t, 3>& copies) {
  const std::vector<Shift> image = wrap_whole(system);
  const Topology& topology = system.topology;
  System all{.topology = {.types = topology.types,
                          .id = replicated_ids(topology.id, copies[0] * copies[1] * copies[2]),
                          .bond_types = topology.bond_types,
                          .is_sliced = ranks::count() > 1},
             .box = system.box};
  for (int k = 0; k < 3; ++k) {
    all.box.edges[k] *= static_cast<double>(copies[k]);
    all.box.tilt[k] *= static_cast<double>(copies[kTiltAxes[k][1]]);
  }
  all.box.flips = {};
  replicate_particles(system, image, copies, all);
  for_each_term_list(all.topology, topology, [&](auto& made, const auto& terms) {
    made = replicate_terms(terms, system, image, copies);
  });
  for (const BondedKind kind : kAngularKinds) all.topology.types_of(kind) = topology.types_of(kind);
  note_other_slices(all.topology);
  system = std::move(all);
}

const Bond* find_torn_bond(const System& system, const Box& before) {
  for (const Bond& bond : system.topology.bonds) {
    const Vec3 apart = system.position[bond.ends[0]] - system.position[bond.ends[1]];
    if (system.box.nearest_image(apart) != before.nearest_image(apart)) return &bond;
  }
  return nullptr;
}

void forget_crossings(System& system, const Box& before) {
  for (int k = 0; k < 3; ++k) {
    if (system.box.vector(k) == before.vector(k)) continue;
    for (Image& image : system.image) image[k] = 0;
  }
}

void take_out_flow(System& system) {
  Box& box = system.box;
  if (box.flow.velocities != Flow::Velocities::kAbsolute) return;
  for (std::size_t k = 0; k < system.velocity.size(); ++k)
    system.velocity[k] -= box.flow_at(system.position[k]);
  box.flow.velocities = Flow::Velocities::kRelative;
}

void bring_into_box(System& system, std::size_t first, std::size_t end) {
  const ranks::Slice held = system.held();
  system.velocity.resize(held.size());
  system.image.resize(held.size());
  for (std::size_t p = std::max(first, held.begin); p < std::min(end, held.end); ++p) {
    const std::int64_t id = system.topology.id[p];
    Vec3& position = system.position[p - held.begin];
    Image& image = system.image[p - held.begin];
    if (system.box.dimension == 2 && (position[2] != 0 || system.velocity[p - held.begin][2] != 0))
      throw InputError(fmt::format("atom {}: in two dimensions z and vz must be 0", id));
    for (int k = 0; k < 3; ++k) image[k] *= system.box.periodic[k] ? 1 : 0;
    if (!system.box.wrap(position, image))
      throw InputError(fmt::format("atom {} is too far from the box", id));
  }
}

}  // namespace loup
