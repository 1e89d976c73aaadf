// [system.chains].

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "deck/builders.hpp"
#include "deck/groups.hpp"
#include "loup/error.hpp"
#include "system/chains.hpp"

namespace loup::deck {
namespace {

constexpr double kBeadSpringBond = 0.97;

/// One number, or a list of them.
std::vector<std::int64_t> read_counts(Section& table, std::string_view key,
                                      std::string_view example, double least) {
  if (!table.has_list(key)) return {table.require<std::int64_t>(key, example, {least, 1e12})};
  auto counts = table.require<std::vector<std::int64_t>>(key, example, {least, 1e12});
  if (counts.empty()) table.fail(key, "is empty");
  return counts;
}

void read_blocks(Section& table, Chains& chains) {
  const auto rows = table.find<std::vector<std::vector<std::int64_t>>>("blocks", {1, 1e12});
  if (!rows) return;
  for (const std::vector<std::int64_t>& row : *rows) {
    if (row.size() != 2 || row[0] >= kMaxTypes) {
      table.fail("blocks", fmt::format("each needs a type below {} and a number of particles, as "
                                       "in [[1, 20], [2, 30]]",
                                       kMaxTypes));
    }
    chains.blocks.push_back({static_cast<std::int32_t>(row[0] - 1), row[1]});
  }
}

/// Returns the number of particles, which may be too large for a whole number.
double read_batches(Section& table, Chains& chains) {
  const std::vector<std::int64_t> counts = read_counts(table, "count", "320", 1);
  std::vector<std::int64_t> lengths{0};
  for (const Chains::Run& block : chains.blocks) lengths[0] += block.length;
  const int shortest = chains.are_rings ? 3 : 2;
  if (table.has("length") || lengths[0] < shortest)
    lengths = read_counts(table, "length", "100", shortest);
  if (counts.size() != lengths.size() && counts.size() > 1) {
    table.fail("count",
               fmt::format("needs one number, or one for each of the {} lengths", lengths.size()));
  }
  double particles = 0;
  for (std::size_t k = 0; k < lengths.size(); ++k) {
    chains.batches.push_back({counts[k % counts.size()], lengths[k]});
    particles += static_cast<double>(chains.batches[k].count) * static_cast<double>(lengths[k]);
  }
  return particles;
}

void read_room(Section& table, Chains& chains, double particles) {
  Box& box = chains.box;
  if (table.has("box")) {
    if (table.has("density"))
      table.fail("density", "cannot be combined with box; give one of them");
    const auto edges = table.require<std::vector<double>>("box", "[20, 20, 40]", kLength);
    if (edges.size() != 3) table.fail("box", "needs 3 numbers, as in [20, 20, 40]");
    std::ranges::copy(edges, box.edges.begin());
  } else {
    const double edge = std::cbrt(particles / table.require<double>("density", "0.85", kPositive));
    box.edges = {edge, edge, edge};
  }
  Axes walls = table.has("walls") ? read_axes(table, "walls", 3) : Axes{};
  if (table.has("graft")) {
    chains.graft_axis = static_cast<int>(table.choose("graft", std::array{"x", "y", "z"}));
    walls[*chains.graft_axis] = true;
    if (chains.are_rings) table.fail("graft", "needs chains with an end, and rings have none");
  }
  if (walls == Axes{} && table.has("margin")) table.fail("margin", "goes with walls or graft");
  if (walls != Axes{}) chains.margin = table.get("margin", 1.0, kNotNegative);
  for (int k = 0; k < 3; ++k) {
    box.periodic[k] = !walls[k];
    if (walls[k] && box.edges[k] <= 2 * chains.margin) {
      table.fail("margin",
                 fmt::format("leaves no room between walls that are {:g} apart", box.edges[k]));
    }
  }
}

System build_on_lattice(Section& table, Chains& chains) {
  for (const char* key : {"box", "walls", "graft", "rings"}) {
    if (table.has(key) && (std::string_view(key) != "rings" || chains.are_rings))
      table.fail(key, "goes with layout = \"random\"");
  }
  const double longest = longest_lattice_bond(chains);
  chains.bond_length = table.get("bond_length", std::min(kBeadSpringBond, longest), kLength);
  if (chains.bond_length > longest * (1 + 1e-12)) {
    table.fail("bond_length",
               fmt::format("is too long for a lattice with this count and density, which has "
                           "room for {:.4g}; leave it out, or lower the density",
                           longest));
  }
  return build_lattice_chains(chains);
}

}  // namespace

System read_chains(Section table, std::uint64_t seed) {
  table.allow({"count", "length", "density", "bond_length", "layout", "blocks", "rings", "angles",
               "dihedrals", "box", "walls", "graft", "margin"});
  Chains chains{.are_rings = table.get_added("rings", false),
                .has_angles = table.get_added("angles", false),
                .has_dihedrals = table.get_added("dihedrals", false)};
  read_blocks(table, chains);
  const double particles = read_batches(table, chains);
  read_room(table, chains, particles);
  require_room(table, "count", particles,
               particles * (1 + (chains.has_angles ? 2 : 0) + (chains.has_dihedrals ? 2 : 0)));
  if (table.choose("layout", std::array{"random", "lattice"}) == 1)
    return build_on_lattice(table, chains);
  chains.bond_length = table.get("bond_length", kBeadSpringBond, kLength);
  try {
    return build_random_chains(chains, seed);
  } catch (const InputError& error) {
    table.fail("walls", error.what());
  }
}

}  // namespace loup::deck
