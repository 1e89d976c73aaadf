#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/suggest.hpp"
#include "deck/builders.hpp"
#include "deck/tables.hpp"
#include "system/edit.hpp"
#include "system/lattice.hpp"

namespace loup::deck {
namespace {

StartFile from_lattice(Section& system, const Units& /*units*/, std::uint64_t seed, Team& team) {
  const Lattice& lattice = lattices()[system.choose("lattice", names_of(lattices()))];
  const auto density = system.require<double>("density", "0.8442", kPositive);
  const auto listed = system.require<std::vector<std::int64_t>>(
      "cells", lattice.dimension == 3 ? "[10, 10, 10]" : "[10, 10]", {1, 1e12});
  const bool flat_third = listed.size() == 3 && listed[2] == 1;
  if (std::ssize(listed) != lattice.dimension && !flat_third) {
    system.fail("cells", fmt::format("{} needs {} numbers, one for each axis", lattice.name,
                                     lattice.dimension));
  }
  std::array<std::int64_t, 3> cells{1, 1, 1};
  std::copy(listed.begin(), listed.end(), cells.begin());
  auto count = static_cast<double>(lattice.basis.size());
  for (const std::int64_t along : cells) count *= static_cast<double>(along);
  require_room(system, "cells", count);

  StartFile start{.system = build_lattice(lattice, density, cells, team), .states_dimension = true};
  if (const auto fractions = read_fractions(system); !fractions.empty())
    assign_types(start.system.topology, fractions, seed);
  return start;
}

/// A program may give millions of vectors, so only their checksum is recorded.
void take_array(Section& system, std::string_view key, std::span<const std::array<double, 3>> rows,
                std::vector<Vec3>& vectors) {
  vectors.reserve(rows.size());
  for (const auto& [x, y, z] : rows) {
    vectors.emplace_back(x, y, z);
    if (norm(vectors.back()) <= 1e30) continue;
    system.fail(key, fmt::format("entry {} is [{}, {}, {}]; each must be a number of at most 1e+30",
                                 vectors.size(), x, y, z));
  }
  const uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(rows.data()), rows.size_bytes());
  system.record(key, fmt::format("an array with checksum {:08x}", sum));
}

/// Returns how many numbers each vector has.
int read_vectors(Section& system, std::string_view key, std::vector<Vec3>& vectors) {
  const auto& arrays = system.document().arrays;
  if (const auto given = arrays.find(key); given != arrays.end()) {
    take_array(system, key, given->second, vectors);
    return 3;
  }
  const auto rows = *system.find<std::vector<std::vector<double>>>(key, {-1e30, 1e30});
  if (rows.empty()) system.fail(key, "is empty; give it as in [[0, 0, 0], [1, 0, 0]]");
  for (const std::vector<double>& row : rows) {
    if (row.size() != rows[0].size() || row.size() < 2 || row.size() > 3) {
      system.fail(key,
                  fmt::format("entry {} has {} numbers; all need 3, or all 2 in two dimensions",
                              vectors.size() + 1, row.size()));
    }
    vectors.emplace_back(row[0], row[1], row.size() == 3 ? row[2] : 0);
  }
  return static_cast<int>(rows[0].size());
}

StartFile from_list(Section& system, const Units& /*units*/, std::uint64_t /*seed*/,
                    Team& /*team*/) {
  StartFile start;
  System& particles = start.system;
  particles.box.dimension = read_vectors(system, "positions", particles.position);
  start.states_dimension = particles.box.dimension == 2;
  const std::size_t count = particles.position.size();
  const auto match = [&](std::string_view key, std::size_t size) {
    if (size != count)
      system.fail(key, fmt::format("has {} entries, but positions has {}", size, count));
  };
  if (system.has("velocities")) {
    if (read_vectors(system, "velocities", particles.velocity) < particles.box.dimension) {
      system.fail("velocities", "each needs 3 numbers, like the positions");
    }
    match("velocities", particles.velocity.size());
  }
  const auto types = system.find<std::vector<std::int64_t>>("types", {1, kMaxTypes})
                         .value_or(std::vector<std::int64_t>(count, 1));
  match("types", types.size());
  particles.topology.types.resize(*std::max_element(types.begin(), types.end()));
  for (const std::int64_t type : types) {
    particles.topology.type.push_back(static_cast<std::int32_t>(type - 1));
    particles.topology.id.push_back(std::ssize(particles.topology.type));
  }
  return start;
}

/// Changes when the physics in the file does, but not when the file is moved or reformatted.
std::uint32_t fingerprint(const StartFile& start) {
  const System& system = start.system;
  std::vector<double> numbers(system.box.edges.begin(), system.box.edges.end());
  numbers.insert(numbers.end(), system.box.origin.begin(), system.box.origin.end());
  if (system.box.is_tilted())
    numbers.insert(numbers.end(), system.box.tilt.begin(), system.box.tilt.end());
  for (const ParticleType& type : system.topology.types) numbers.push_back(type.mass.value_or(0));
  for (const PairCoeff& pair : start.pairs) {
    numbers.insert(numbers.end(), pair.types.begin(), pair.types.end());
    for (const double value : pair.values) numbers.push_back(is_given(value) ? value : -1);
  }
  for (const BondedKindNames& names : kBondedKinds) {
    for (const BondedCoeff& coeff : start.bonded[names.kind]) {
      numbers.push_back(coeff.style ? coeff.style->name[0] : 0);
      for (const double value : coeff.stored_values(names.kind))
        numbers.push_back(is_given(value) ? value : -1);
    }
  }
  uLong sum = 0;
  const auto add = [&](const auto& values) {
    if (values.empty()) return;
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(values.data()),
                  values.size() * sizeof values[0]);
  };
  add(numbers);
  const auto add_in_parts = [&](const auto& column) {
    constexpr std::size_t kPart = 1 << 16;
    for (std::size_t first = 0; first < column.size(); first += kPart)
      add(column.copy(first, kPart));
  };
  // Each rank sums its own slice, and the sums are then combined into that of the whole array.
  const auto add_slices = [&](const auto& values) {
    const uLong before = std::exchange(sum, 0);
    if constexpr (requires { values.data(); }) {
      add(values);
    } else {
      add_in_parts(values);
    }
    std::vector<std::array<uLong, 2>> parts{
        {std::exchange(sum, before), values.size() * sizeof values[0]}};
    if (system.topology.is_sliced) parts = ranks::gather(std::move(parts));
    for (const auto& [part, bytes] : parts)
      sum = crc32_combine(sum, part, static_cast<z_off_t>(bytes));
  };
  add_in_parts(system.topology.id);
  add_slices(system.topology.type);
  add_slices(system.position);
  add_slices(system.velocity);
  add_slices(system.topology.bonds);
  for (const BondedKind kind : kAngularKinds) add_slices(system.topology.angular(kind).list);
  if (system.topology.bond_count() > 0) add_slices(system.topology.molecule);
  return sum;
}

StartFile from_file(Section& system, const Units& units, std::uint64_t /*seed*/, Team& /*team*/) {
  const std::filesystem::path path = system.path_of("file");
  system.record("file", std::filesystem::absolute(path).string());
  StartFile start =
      read_start_file(path, system.find<std::int64_t>("frame"), units.name, ranks::count() > 1);
  if (!start.units.empty() && start.units != units.name) {
    system.fail("file",
                fmt::format("{} is in {} units, but the deck is in {} units; set units = \"{}\"",
                            path.string(), start.units, units.name, start.units));
  }
  if (start.system.size() == 0) system.fail("file", path.string() + " holds no particles");
  Box& box = start.system.box;
  if (box.flow != Flow() && !start.system.velocity.empty()) {
    take_out_flow(start.system);
    start.warnings.push_back(path.string() +
                             ": the flow of its deformation has been taken out of the velocities");
  }
  box = {box.origin, box.edges, box.periodic, box.dimension,
         box.tilt};  // a run has its own history
  Document& document = system.document();
  document.warnings.insert(document.warnings.end(), start.warnings.begin(), start.warnings.end());
  document.settings.emplace_back("system.file",
                                 fmt::format("a state with checksum {:08x}", fingerprint(start)));
  return start;
}

/// Empty space, for [[system.fill]].
StartFile from_nothing(const Section& system) {
  const auto edges = system.peek<std::vector<double>>("box");
  return {.system = {.box = {.dimension = edges && edges->size() == 2 ? 2 : 3}}};
}

struct Source {
  std::string name;
  std::vector<std::string> own_keys;
  StartFile (*read)(Section& system, const Units& units, std::uint64_t seed, Team& team);
  System (*build)(Section table, std::uint64_t seed);  // in place of `read`, for a table
};

}  // namespace

std::filesystem::path start_file_of(const Section& system) {
  const auto file = system.peek<std::string>("file");
  return file ? system.document().folder / *file : std::filesystem::path();
}

StartFile read_source(Section& system, const Units& units, std::uint64_t seed, Team& team) {
  const std::array<Source, 7> sources{
      Source{"lattice", {"density", "cells", "fractions"}, from_lattice},
      Source{"file", {"frame"}, from_file},
      Source{"positions", {"velocities", "types"}, from_list},
      Source{.name = "chain", .build = read_chain},
      Source{.name = "chains", .build = read_chains},
      Source{.name = "cloth", .build = read_cloth},
      Source{.name = "truss", .build = read_truss},
  };
  const Source* chosen = nullptr;
  for (const Source& source : sources) {
    if (!system.has(source.name)) continue;
    if (chosen != nullptr) {
      system.fail(source.name,
                  fmt::format("cannot be combined with {}; give one of them", chosen->name));
    }
    chosen = &source;
  }
  if (chosen == nullptr && !system.has("fill")) {
    system.fail("lattice", fmt::format("is missing; [system] needs one of {}, or a [[system.fill]]",
                                       fmt::join(names_of(sources), ", ")));
  }
  for (const Source& source : sources) {
    for (const std::string& key : source.own_keys) {
      if (&source != chosen && system.has(key)) {
        system.fail(key, fmt::format("goes with {}, not with {}", source.name,
                                     chosen != nullptr ? chosen->name : "fill"));
      }
    }
  }
  if (chosen == nullptr) return from_nothing(system);
  if (chosen->read != nullptr) return chosen->read(system, units, seed, team);
  return {.system = chosen->build(system.table(chosen->name), seed),
          .states_boundary = true,
          .states_dimension = true};
}

}  // namespace loup::deck
