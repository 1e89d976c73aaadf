#include <fmt/format.h>

#include <algorithm>

#include "deck/tables.hpp"
#include "formula/spelling.hpp"

// The particles that forces do not move: system.pinned and [[move]].

namespace loup::deck {
namespace {

/// Places in the topology.
using Places = std::vector<std::int64_t>;

void add_members(const Group& group, const Topology& topology, Places& places) {
  for (std::int64_t p = 0; p < std::ssize(topology.id); ++p) {
    if (group.contains(p)) places.push_back(p);
  }
}

Places read_ids(Section& table, std::string_view key, const Topology& topology) {
  Places places = table.require<std::vector<std::int64_t>>(key, "[17]");
  for (std::int64_t& entry : places) entry = place_of_id(table, key, topology, entry);
  return places;
}

/// A text in a list of ids may also be a formula. A word that is no variable cannot be one.
bool lists_groups(const Section& table, std::string_view key) {
  const auto text = toml::node_view(table.node(key))[0].value<std::string>();
  return text && !text->empty() && starts_name(text->front()) && is_plain_name(*text) &&
         !table.document().variables.contains(text->substr(0, text->find('-')));
}

Places read_pinned_places(Section& table, const Groups& groups, const Topology& topology) {
  Places places;
  if (!table.has("pinned")) return places;
  if (table.node("pinned")->is_string()) {
    add_members(groups.find(table, "pinned"), topology, places);
  } else if (lists_groups(table, "pinned")) {
    for (const std::string& name : table.require<std::vector<std::string>>("pinned", ""))
      add_members(groups.fixed(table, "pinned", name), topology, places);
  } else {
    places = read_ids(table, "pinned", topology);
    if (!places.empty())
      warn_if_first_copy_only(table, "pinned", topology.id[std::ranges::max(places)]);
  }
  return places;
}

Places read_moved_places(Section& table, const Groups& groups, const Topology& topology) {
  if (!table.has("group")) {
    if (!table.has("ids"))
      table.fail("ids", "is missing; a move needs ids, as in ids = [17], or a group");
    return read_ids(table, "ids", topology);
  }
  if (table.has("ids")) table.fail("ids", "cannot be combined with group");
  Places places;
  add_members(groups.find(table), topology, places);
  return places;
}

/// Reads the motion of one [[move]]. The caller sets its group.
Move read_path(Section& table, int dimension) {
  const bool is_displacement = table.has("displacement");
  if (is_displacement && table.has("velocity"))
    table.fail("displacement", "cannot be combined with velocity");
  Move move{{},
            read_vector_control(table, is_displacement ? "displacement" : "velocity", dimension,
                                Control::kTime),
            is_displacement};
  for (const Control& part : move.formulas) {
    if (is_displacement && part.is_constant() && !part.is_zero()) {
      table.fail("displacement",
                 "has a constant part, which would move nothing: the particles start where they "
                 "are, and follow its changes. Give 0 or a formula of time");
    }
  }
  return move;
}

}  // namespace

std::vector<Move> read_pinned(Section& top, Section& system_table, const Groups& groups,
                              System& system, Physics& physics) {
  const Topology& topology = system.topology;
  Places& pinned = physics.pinned;
  const auto pin = [&](const Places& places, const Vec3& velocity) {
    const ranks::Slice held = system.held();
    for (const std::int64_t place : places) {
      system.velocity.resize(held.size());
      if (held.contains(place)) system.velocity[place - held.begin] = velocity;
      pinned.push_back(place);
    }
  };
  pin(read_pinned_places(system_table, groups, topology), {});

  std::vector<Move> moves;
  std::vector<Section> tables = top.tables("move");
  std::vector<const Section*> mover(tables.empty() ? 0 : topology.size());  // of each particle
  const Section* first_with_ids = nullptr;
  std::int64_t highest_id = 0;
  for (Section& table : tables) {
    table.allow({"ids", "group", "velocity", "displacement"});
    const bool has_ids = table.has("ids");
    if (has_ids && first_with_ids == nullptr) first_with_ids = &table;
    const Places places = read_moved_places(table, groups, topology);
    for (const std::int64_t place : places) {
      const std::int64_t id = topology.id[place];
      if (std::exchange(mover[place], &table) != nullptr)
        table.fail(has_ids ? "ids" : "group",
                   fmt::format("particle {} already has a velocity to move at", id));
      if (has_ids) highest_id = std::max(highest_id, id);
    }
    Move move = read_path(table, system.box.dimension);
    if (std::ranges::all_of(move.formulas, &Control::is_constant)) {
      pin(places, move.is_displacement ? Vec3() : move.velocity(0, 0));
      continue;
    }
    pin(places, {});
    move.group = Group(topology.size(), [&](std::size_t p) { return mover[p] == &table; });
    moves.push_back(std::move(move));
  }
  if (first_with_ids != nullptr) warn_if_first_copy_only(*first_with_ids, "ids", highest_id);
  std::ranges::sort(pinned);
  pinned.erase(std::unique(pinned.begin(), pinned.end()), pinned.end());
  return moves;
}

}  // namespace loup::deck
