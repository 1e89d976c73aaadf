#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/machine.hpp"
#include "deck/builders.hpp"
#include "deck/tables.hpp"
#include "dynamics/velocities.hpp"
#include "parallel/threads.hpp"
#include "system/edit.hpp"
#include "system/lattice.hpp"
#include "system/slicing.hpp"
#include "system/used_types.hpp"

namespace loup::deck {
namespace {

void read_dimension(Section& table, StartFile& start) {
  System& system = start.system;
  const auto dimension = table.get<std::int64_t>("dimension", system.box.dimension, {2, 3});
  if (table.has("lattice") && dimension != system.box.dimension) {
    table.fail("dimension", fmt::format("this lattice has {} dimensions", system.box.dimension));
  }
  system.box.dimension = static_cast<int>(dimension);
  if (dimension == 3) return;
  for (std::size_t p = 0; p < system.position.size(); ++p) {
    if (system.position[p][2] != 0 || (!system.velocity.empty() && system.velocity[p][2] != 0)) {
      table.fail("dimension",
                 fmt::format("is 2, but particle {} has a position or velocity along z",
                             system.id_of_held(p)));
    }
  }
  system.box.origin[2] = system.box.edges[2] = 0;
}

/// One entry for each axis. In two dimensions a third is allowed, and means nothing.
template <class T>
std::vector<T> read_per_axis(Section& table, std::string_view key, int dimension,
                             Range range = {}) {
  std::vector<T> values = *table.peek<std::vector<T>>(key, range);
  if (std::ssize(values) < dimension || values.size() > 3) {
    table.fail(
        key, fmt::format("needs {} entries, one for each axis, not {}", dimension, values.size()));
  }
  values.resize(dimension);
  table.record(key, values);
  return values;
}

void read_boundary(Section& table, StartFile& start) {
  Box& box = start.system.box;
  const std::vector<std::string> choices{"periodic", "open"};
  std::vector<std::string> words;
  if (table.has_list("boundary")) {
    words = read_per_axis<std::string>(table, "boundary", box.dimension);
  } else {
    for (int k = 0; k < box.dimension; ++k) {
      const bool open = start.states_boundary && !box.periodic[k];
      words.push_back(table.peek<std::string>("boundary").value_or(choices[open ? 1 : 0]));
    }
    table.record("boundary", words);
  }
  box.periodic = {};
  for (int k = 0; k < box.dimension; ++k)
    box.periodic[k] = table.place_of(words[k], choices, "boundary") == 0;
}

/// Particles stay where they are when an axis changes, which would tear a bond through its faces.
void refuse_torn_bonds(const Section& table, System& system, int axis, double old_edge) {
  if (old_edge == 0 || system.topology.bond_count() == 0) return;
  make_whole(system);
  const bool periodic = system.box.periodic[axis];
  if (!periodic && system.image.empty()) return;
  for (const Bond& bond : system.topology.bonds) {
    const auto [a, b] = bond.ends;
    if (std::abs(system.position[a][axis] - system.position[b][axis]) <= old_edge / 2) continue;
    if (!periodic && system.image[a][axis] == system.image[b][axis]) continue;
    table.fail(
        periodic ? "box" : "boundary",
        fmt::format(
            "would tear the bond of particles {} and {}, which crosses the periodic faces along {}",
            system.topology.id[a], system.topology.id[b], kAxisNames[axis]));
  }
}

/// The particles stay where they are, so only their periodic images shift.
void read_tilt(Section& table, System& system) {
  Box& box = system.box;
  const Box before = box;
  if (const auto given = table.find<std::vector<double>>("tilt", {-kLength.high, kLength.high})) {
    if (given->size() != 3 && (box.dimension == 3 || given->size() != 1))
      table.fail("tilt", "needs 3 lengths, xy, xz and yz, as in [1.5, 0, 0]");
    box.tilt = {};
    std::ranges::copy(*given, box.tilt.begin());
  }
  if (const std::string flaw = box.flaw_of_tilts(); !flaw.empty())
    table.fail(table.has("tilt") ? "tilt" : "file", flaw);
  if (box.tilt == before.tilt) return;

  if (system.topology.bond_count() > 0) make_whole(system);
  if (const Bond* bond = find_torn_bond(system, before)) {
    table.fail("tilt",
               fmt::format("would tear the bond of particles {} and {}, which crosses the periodic "
                           "faces; shear the box in a stage instead",
                           system.topology.id[bond->ends[0]], system.topology.id[bond->ends[1]]));
  }
  forget_crossings(system, before);
  if (const auto name = table.peek<std::string>("lattice")) {
    const Lattice& lattice = *std::ranges::find(lattices(), *name, &Lattice::name);
    warn_of_seam(table, "tilt", lattice, cell_of(lattice, *table.peek<double>("density")), box);
  }
}

void read_box(Section& table, System& system) {
  Box& box = system.box;
  const Vec3 source_edges = box.edges;
  for (const auto& [key, into, range] :
       {std::tuple("box", &box.edges, Range{0, kLength.high}),
        std::tuple("origin", &box.origin, Range{-kLength.high, kLength.high})}) {
    if (!table.has(key)) continue;
    const auto values = read_per_axis<double>(table, key, box.dimension, range);
    std::copy(values.begin(), values.end(), into->begin());
  }
  for (int k = 0; k < 3; ++k) {
    if (box.periodic[k] && box.edges[k] < kLength.low) {
      table.fail("box", fmt::format("the periodic {} axis has no length; give box = [10, 10, 10], "
                                    "say, or boundary = \"open\"",
                                    kAxisNames[k]));
    }
    // Crossings mean nothing on an axis that is open now, or has another length.
    if (!box.periodic[k] || box.edges[k] != source_edges[k]) {
      refuse_torn_bonds(table, system, k, source_edges[k]);
      for (Image& image : system.image) image[k] = 0;
    }
  }
  read_tilt(table, system);
  for (std::size_t p = 0; p < system.position.size(); ++p) {
    Vec3 position = system.position[p];
    Image image = system.image.empty() ? Image{} : system.image[p];
    if (!box.wrap(position, image)) {
      table.fail("box", fmt::format("particle {} lies more than 2 billion box lengths away",
                                    system.id_of_held(p)));
    }
  }
}

std::vector<double> listed_masses(const Section& table, const Topology& topology) {
  return masses_for_all_types(
      table.peek<std::vector<double>>("masses", kPositive).value_or(std::vector<double>()),
      topology);
}

void read_types(Section& table, Topology& topology, const Units& units) {
  std::vector<ParticleType>& types = topology.types;
  const auto match = [&](std::string_view key, std::size_t size) {
    if (size == types.size()) return;
    table.fail(key,
               fmt::format("needs one entry for each of the {} types, not {}", types.size(), size));
  };
  if (const auto names = table.find<std::vector<std::string>>("type_names")) {
    match("type_names", names->size());
    std::set<std::string> seen;
    for (const std::string& name : *names) {
      if (name.find_first_of(" #\"") != std::string::npos || !seen.insert(name).second) {
        table.fail("type_names", fmt::format("\"{}\" must be one word, and used once", name));
      }
      types[seen.size() - 1].name = name;
    }
  }
  const std::vector<bool> is_used = types_in_use(topology);
  const bool has_spheres = ranks::any(!topology.own_mass.empty());
  auto masses = listed_masses(table, topology);
  for (std::size_t type = 0; type < types.size() && !table.has("masses"); ++type) {
    if (!types[type].mass && has_spheres) {
      table.fail("masses",
                 fmt::format("the spheres of type {} differ in mass, but loup has one mass "
                             "for each type; give those, as in masses = [1]",
                             type + 1));
    }
    if (!types[type].mass && is_used[type] && units.name != "lj") {
      table.fail("masses",
                 fmt::format("type {} has no mass, which {} units need; give one for each "
                             "type, as in masses = [39.948]",
                             type + 1, units.name));
    }
    masses.push_back(types[type].mass.value_or(1));
  }
  match("masses", masses.size());
  table.record("masses", masses);
  for (std::size_t type = 0; type < types.size(); ++type) types[type].mass = masses[type];
}

}  // namespace

StartFile read_system(Section table, const Units& units, std::uint64_t seed) {
  table.allow({"lattice",   "density",    "cells",     "fractions",   "file",       "frame",
               "positions", "velocities", "types",     "masses",      "type_names", "dimension",
               "box",       "origin",     "boundary",  "temperature", "pinned",     "chain",
               "chains",    "cloth",      "truss",     "fill",        "bonds",      "replicate",
               "diameters", "angles",     "dihedrals", "tilt"});
  table.let_change({"file", "frame"});  // a checksum of the state stands in for them
  Team team(std::min(wanted_threads(0), usable_cores()));
  StartFile start = read_source(table, units, seed, team);
  divide_momenta(start, listed_masses(table, start.system.topology));
  read_dimension(table, start);
  read_boundary(table, start);
  read_box(table, start.system);
  for (const char* key : {"fill", "bonds", "angles", "dihedrals", "replicate"}) {
    if (table.has(key)) make_whole(start.system);
  }
  for (const Section& fill : table.tables("fill")) read_fill(fill, start.system, seed);
  if (start.system.size() == 0) table.fail("fill", "is empty, so there are no particles");
  read_listed_bonds(table, start);
  read_listed_angular(table, start.system.topology);
  read_replicate(table, start.system);
  make_sliced(start.system);
  read_types(table, start.system.topology, units);
  read_diameters(table, start, seed);
  start.system.topology.id.compact();
  start.system.topology.type.compact();
  if (const auto temperature = table.find<double>("temperature", kNotNegative)) {
    if (table.has("velocities"))
      table.warn("temperature", "draws velocities in place of those listed");
    if (start.system.size() == 1 && *temperature > 0) {
      table.warn("temperature", "one particle has no degrees of freedom, so it starts at rest");
    }
    draw_velocities(start.system, *temperature, units, seed, team);
  } else if (table.has("file") && start.system.velocity.empty()) {
    table.warn("file",
               "has no velocities and there is no temperature, so the particles start at rest");
  }
  return start;
}

}  // namespace loup::deck
