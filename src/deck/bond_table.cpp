#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "deck/bonded_coeffs.hpp"
#include "deck/tables.hpp"

// [bonds] and [constraints]: each bond of the system is a spring or is rigid.

namespace loup::deck {
namespace {

using Numbers = std::vector<std::int64_t>;

ParticlePair ordered(const ParticlePair& ends) {
  return {std::min(ends[0], ends[1]), std::max(ends[0], ends[1])};
}

/// Only the nearest image of a partner is seen.
void require_within_half_box(const Section& table, std::string_view key, const Box& box,
                             double length) {
  for (int k = 0; k < 3; ++k) {
    if (!box.periodic[k] || 2 * length < box.edges[k]) continue;
    table.fail(key, fmt::format("a length of {:g} needs a periodic box more than twice as long, "
                                "but along {} it is {:g}",
                                length, kAxisNames[k], box.edges[k]));
  }
}

double start_length(const System& system, const ParticlePair& ends) {
  return norm(system.box.nearest_image(system.position[ends[0]] - system.position[ends[1]]));
}

/// Makes the listed pairs bonds of a new type, in the place of any bonds that they had.
void add_pairs(Section& table, Topology& topology) {
  std::set<ParticlePair> seen;
  std::vector<Bond> added;
  std::int64_t highest_id = 0;
  for (const Numbers& ids : table.require<std::vector<Numbers>>("pairs", "[[1, 2]]")) {
    if (ids.size() != 2 || ids[0] == ids[1]) {
      table.fail("pairs",
                 fmt::format("entry {} needs two different ids, as in [1, 2]", added.size() + 1));
    }
    const ParticlePair ends{place_of_id(table, "pairs", topology, ids[0]),
                            place_of_id(table, "pairs", topology, ids[1])};
    if (!seen.insert(ordered(ends)).second)
      table.fail("pairs", fmt::format("has particles {} and {} twice", ids[0], ids[1]));
    added.push_back({ends, topology.bond_types});
    highest_id = std::max({highest_id, ids[0], ids[1]});
  }
  warn_if_first_copy_only(table, "pairs", highest_id);
  std::erase_if(topology.bonds,
                [&](const Bond& bond) { return seen.contains(ordered(bond.ends)); });
  topology.bonds.insert(topology.bonds.end(), added.begin(), added.end());
  ++topology.bond_types;
}

std::set<std::int64_t> read_rigid_types(Section& table, Topology& topology) {
  std::set<std::int64_t> rigid;
  for (const std::int64_t type : table.find<Numbers>("bond_types", {1}).value_or(Numbers())) {
    if (type > topology.bond_types)
      table.fail("bond_types", fmt::format("there is no bond type {}; the system has {}", type,
                                           topology.bond_types));
    rigid.insert(type - 1);
  }
  if (table.has("pairs") || topology.bonds.empty()) {
    rigid.insert(topology.bond_types);
    add_pairs(table, topology);
  } else if (!table.has("bond_types")) {
    for (const Bond& bond : topology.bonds) rigid.insert(bond.type);
  }
  return rigid;
}

void read_lengths(Section& table, const System& system, std::vector<Constraint>& list) {
  std::vector<double> lengths;
  if (table.has_list("lengths")) {
    lengths = table.require<std::vector<double>>("lengths", "[1.0]", kLength);
    if (lengths.size() != list.size()) {
      table.fail("lengths",
                 fmt::format("needs one number, or one for each of the {} constraints, not {}",
                             list.size(), lengths.size()));
    }
  } else if (const auto length = table.find<double>("lengths", kLength)) {
    lengths.assign(list.size(), *length);
  }
  std::size_t misfits = 0;
  for (std::size_t n = 0; n < list.size(); ++n) {
    const double distance = start_length(system, list[n].ends);
    if (distance == 0) {
      const auto& id = system.topology.id;
      table.fail("pairs", fmt::format("particles {} and {} start in the same place",
                                      id[list[n].ends[0]], id[list[n].ends[1]]));
    }
    list[n].length = lengths.empty() ? distance : lengths[n];
    misfits += std::abs(distance / list[n].length - 1) > 1e-4 ? 1 : 0;
    require_within_half_box(table, lengths.empty() ? "pairs" : "lengths", system.box,
                            list[n].length);
  }
  if (misfits > 0)
    table.warn(
        "lengths",
        fmt::format("{} of them differ from the start state, which is moved to fit", misfits));
}

/// Returns the bond types that it makes rigid.
std::set<std::int64_t> read_constraints(Section table, System& system, Physics& physics) {
  if (ranks::count() > 1)
    table.fail("", "[constraints] work on one rank only; run without mpirun, with --threads");
  ConstraintModel& model = physics.constraints;
  table.allow(
      {"pairs", "bond_types", "lengths", "solver", "passes", "tolerance", "sweeps", "pair_forces"});
  std::set<std::int64_t> rigid = read_rigid_types(table, system.topology);
  for (const Bond& bond : system.topology.bonds) {
    if (rigid.contains(bond.type)) model.list.push_back({bond.ends});
  }
  read_lengths(table, system, model.list);
  model.projects = table.choose("solver", std::array{"rattle", "projection"}) == 1;
  for (const auto& [key, for_projection] :
       {std::pair("passes", true), {"tolerance", false}, {"sweeps", false}}) {
    if (table.has(key) && for_projection != model.projects) {
      table.fail(
          key, fmt::format("goes with solver = \"{}\"", for_projection ? "projection" : "rattle"));
    }
  }
  if (model.projects) {
    model.sweeps = table.get<std::int64_t>("passes", 10, {1, 1e9});
  } else {
    table.let_change({"sweeps"});  // a run that failed for lack of them may go on with more
    model.tolerance = table.get("tolerance", model.tolerance, {1e-15, 0.1});
    model.sweeps = table.get("sweeps", model.sweeps, {1, 1e9});
  }
  if (!table.get("pair_forces", true))
    physics.excluded.bond_types.assign(rigid.begin(), rigid.end());
  return rigid;
}

void read_exclusions(Section& table, Physics& physics) {
  if (const auto weights = table.find<std::vector<double>>("pair_weights", {0, 1})) {
    for (const char* key : {"pair_forces", "excluded_bonds"}) {
      if (table.has(key)) table.fail(key, "cannot be combined with pair_weights; give one of them");
    }
    if (weights->size() != 3)
      table.fail("pair_weights",
                 "needs 3 numbers, for the particles one, two and three bonds apart");
    if (!physics.excluded.empty())
      table.fail("pair_weights", "holds for rigid links too, so leave out constraints.pair_forces");
    physics.excluded = ExclusionRule::with_weights({(*weights)[0], (*weights)[1], (*weights)[2]});
    return;
  }
  if (physics.pair && !table.has("pair_forces")) {
    table.fail("pair_forces",
               "is missing; say whether bonded particles also feel the pair forces, true or false");
  }
  if (table.get("pair_forces", true)) {
    if (table.has("excluded_bonds")) table.fail("excluded_bonds", "goes with pair_forces = false");
    return;
  }
  const auto depth = table.get<std::int64_t>("excluded_bonds", 1, {1, 3});
  physics.excluded = {.links_apart = {true, depth > 1, depth > 2}};
}

void read_springs(Section table, const StartFile& start, const std::set<std::int64_t>& types,
                  Physics& physics) {
  read_bonded_coeffs(table, kBonds, start, types, {"pair_forces", "excluded_bonds", "pair_weights"},
                     physics);
  read_exclusions(table, physics);
  for (const BondedCoeff& coeff : physics.bonded[kBonds]) {
    if (!coeff.lacks_length())
      require_within_half_box(table, "length", start.system.box, coeff.length());
  }
}

}  // namespace

void read_bonds(Section& top, StartFile& start, Physics& physics) {
  const Topology& topology = start.system.topology;
  std::set<std::int64_t> rigid;
  std::optional<Section> constraints;
  if (top.has("constraints"))
    rigid = read_constraints(constraints.emplace(top.table("constraints")), start.system, physics);
  std::set<std::int64_t> springs;
  for (const Bond& bond : topology.bonds) {
    if (!rigid.contains(bond.type)) springs.insert(bond.type);
  }
  for (const std::int64_t type : ranks::gather(Numbers(springs.begin(), springs.end())))
    springs.insert(type);
  physics.bonded[kBonds].resize(topology.bond_types);
  if (top.has("bonds")) {
    read_springs(top.table("bonds"), start, springs, physics);
    if (constraints && constraints->peek<bool>("pair_forces") == true &&
        !physics.excluded.empty()) {
      constraints->fail(
          "pair_forces",
          "cannot be true, because bonds.pair_forces = false holds for rigid links too");
    }
  } else if (!springs.empty()) {
    top.fail("bonds",
             fmt::format(
                 "is missing, but the system has bonds of type {}; make them springs with [bonds], "
                 "or rigid with [constraints]",
                 *springs.begin() + 1));
  }
}

}  // namespace loup::deck
