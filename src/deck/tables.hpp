#pragma once

#include "deck/groups.hpp"
#include "deck/section.hpp"
#include "io/start_file.hpp"
#include "simulation/plan.hpp"

// One reader for each table of a deck.

namespace loup::deck {

/// [system], up to the particles as their lattice, list or file gives them.
StartFile read_source(Section& system, const Units& units, std::uint64_t seed, Team& team);

/// All of [system].
StartFile read_system(Section system, const Units& units, std::uint64_t seed);

PairModel read_pair(Section pair, const StartFile& start);

/// `input` is the start file, if there is one.
OutputPlan read_output(Section output, const Topology& topology, const Groups& groups,
                       const std::filesystem::path& input);

/// The start file that [system] names; empty if there is none.
std::filesystem::path start_file_of(const Section& system);

}  // namespace loup::deck
