// A stage's swap table.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "deck/tables.hpp"
#include "system/used_types.hpp"

namespace loup::deck {
namespace {

constexpr std::int64_t kStepsBetweenSwaps = 10;

std::vector<char> read_swapped_types(Section& table, std::size_t types) {
  const auto listed =
      table.find<std::vector<std::int64_t>>("types", {1, static_cast<double>(types)});
  std::vector<char> takes_type(types, listed ? 0 : 1);
  for (const std::int64_t type : listed.value_or(std::vector<std::int64_t>()))
    takes_type[type - 1] = 1;
  return takes_type;
}

/// `counts` has the number of particles of each type that take part.
void require_unlike_types(const Section& table, const Topology& topology,
                          std::span<const std::int64_t> counts) {
  std::vector<std::size_t> used;
  for (std::size_t type = 0; type < counts.size(); ++type) {
    if (counts[type] > 0) used.push_back(type);
  }
  if (used.size() < 2) table.fail("what", "needs moving particles of two types or more");
  for (const std::size_t type : used) {
    if (topology.types[type].mass == topology.types[used[0]].mass) continue;
    table.fail("what", fmt::format("needs types of one mass, and {} and {} differ. No average in "
                                   "equilibrium depends on the masses, so give them the same",
                                   used[0] + 1, type + 1));
  }
}

}  // namespace

SwapSettings read_swaps(Section table, const Topology& topology, const Groups& groups,
                        const Physics& physics, const Method& method, StageEnds& ends) {
  table.allow({"what", "every", "attempts", "temperature", "group", "types"});
  const auto what = table.require<std::string>("what", "\"diameters\"");
  SwapSettings swaps{.changes_types = table.place_of(what, {"diameters", "types"}, "what") == 1};
  if (ranks::count() > 1)
    table.fail("what", "swaps work on one rank only; run without mpirun, with --threads");
  const std::optional<PairModel>& pair = method.pair ? method.pair : physics.pair;
  if (!pair || !pair->largest().interacts()) table.fail("what", "needs pair forces");
  if (!swaps.changes_types && !pair->diameters)
    table.fail("what", "needs a pair potential that uses diameters; give system.diameters");

  const Group named = groups.find(table);
  const auto is_in = [](const std::optional<Group>& group, std::size_t p) {
    return group && group->contains(p);
  };
  swaps.group = Group(topology.size(), [&](std::size_t p) {
    return named.contains(p) && !is_in(physics.pinned, p) && !is_in(method.frozen, p);
  });
  swaps.takes_type = read_swapped_types(table, topology.types.size());
  std::vector<std::int64_t> counts = count_types(topology, swaps.group);
  std::int64_t candidates = 0;
  for (std::size_t type = 0; type < counts.size(); ++type)
    candidates += counts[type] *= swaps.takes_type[type];
  if (swaps.changes_types) {
    require_unlike_types(table, topology, counts);
    for (const std::string& name : groups.chosen_by_type()) {
      if (name == table.peek<std::string>("group")) continue;
      table.warn("what",
                 fmt::format("the group \"{}\" keeps the particles that it has at the start, "
                             "also once their types have changed",
                             name));
    }
  } else if (std::ranges::max(counts) < 2) {
    table.fail("what", "needs two moving particles of one type");
  }

  swaps.every = table.get("every", kStepsBetweenSwaps, {1, kStepCount.high});
  const std::int64_t first = ends.first().step, last = ends.last().step;
  if (last > first && last / swaps.every == first / swaps.every && !table.document().is_open)
    table.warn("every", "has no multiple among the stage's steps, so nothing is swapped");
  swaps.attempts = table.get("attempts", candidates, {0, 1e12});
  if (table.has("temperature")) {
    swaps.temperature = ends.read_setpoint(table, "temperature", kNotNegative);
  } else if (const Setpoint* of_bath = method.bath_temperature()) {
    swaps.temperature = *of_bath;
  } else {
    table.fail("temperature", "is missing, and the stage has no thermostat with one temperature");
  }
  return swaps;
}

}  // namespace loup::deck
