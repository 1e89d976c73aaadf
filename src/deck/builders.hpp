#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "deck/section.hpp"
#include "io/start_file.hpp"
#include "system/lattice.hpp"

// The parts of [system] that make particles and bonds.

namespace loup::deck {

// Each of these reads the inline table of its name.
System read_chain(Section table, std::uint64_t seed);
System read_chains(Section table, std::uint64_t seed);
System read_cloth(Section table, std::uint64_t seed);
System read_truss(Section table, std::uint64_t seed);

/// Adds the particles of one [[system.fill]].
void read_fill(Section table, System& system, std::uint64_t seed);

/// The keys `bonds` and `replicate` of [system].
void read_listed_bonds(Section& table, StartFile& start);
void read_replicate(Section& table, System& system);

/// The share of each type; empty if the table has no `fractions`.
std::vector<double> read_fractions(Section& table);

/// Refuses a system that `key` would make too large for the memory.
void require_room(const Section& table, std::string_view key, double particles, double bonds = 0);

/// Warns if the tilts of the box break a crystal with this cell at the periodic faces.
void warn_of_seam(const Section& table, std::string_view key, const Lattice& lattice,
                  const Vec3& cell, const Box& box);

}  // namespace loup::deck
