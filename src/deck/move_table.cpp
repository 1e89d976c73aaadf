#include <fmt/format.h>

#include <algorithm>

#include "deck/tables.hpp"
#include "formula/spelling.hpp"

// The particles that forces do not move: system.pinned and [[move]].

namespace loup::deck {
namespace {

/// Places in the topology.
using Places = std::vector<std::int64_t>;

Group group_of(Places places, const Topology& topology) {
  std::ranges::sort(places);
  return {topology.size(), [&](std::int64_t p) { return std::ranges::binary_search(places, p); }};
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

std::vector<Group> read_pinned_groups(Section& table, const Groups& groups,
                                      const Topology& topology) {
  if (!table.has("pinned")) return {};
  if (table.node("pinned")->is_string()) return {groups.find(table, "pinned")};
  if (lists_groups(table, "pinned")) {
    std::vector<Group> named;
    for (const std::string& name : table.require<std::vector<std::string>>("pinned", ""))
      named.push_back(groups.fixed(table, "pinned", name));
    return named;
  }
  const Places places = read_ids(table, "pinned", topology);
  if (!places.empty())
    warn_if_first_copy_only(table, "pinned", topology.id[std::ranges::max(places)]);
  return {group_of(places, topology)};
}

[[noreturn]] void refuse_second_move(const Section& table, std::int64_t id) {
  table.fail(table.has("ids") ? "ids" : "group",
             fmt::format("particle {} already has a velocity to move at", id));
}

/// It raises `highest_id` to the ids that the table lists.
Group read_moved_group(Section& table, const Groups& groups, const Topology& topology,
                       std::int64_t& highest_id) {
  if (table.has("group")) {
    if (table.has("ids")) table.fail("ids", "cannot be combined with group");
    return groups.find(table);
  }
  if (!table.has("ids"))
    table.fail("ids", "is missing; a move needs ids, as in ids = [17], or a group");
  Places places = read_ids(table, "ids", topology);
  std::ranges::sort(places);
  if (const auto twice = std::ranges::adjacent_find(places); twice != places.end())
    refuse_second_move(table, topology.id[*twice]);
  if (!places.empty()) highest_id = std::max(highest_id, topology.id[places.back()]);
  return group_of(std::move(places), topology);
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
  const ranks::Slice held = system.held();
  std::vector<bool> is_pinned(held.size()), is_moved(held.size());
  const auto pin = [&](const Group& group, const Vec3& velocity) {
    if (group.count(system.size()) > 0) system.velocity.resize(held.size());
    for (std::size_t k = 0; k < held.size(); ++k) {
      if (!group.contains(held.begin + k)) continue;
      system.velocity[k] = velocity;
      is_pinned[k] = true;
    }
  };
  for (const Group& group : read_pinned_groups(system_table, groups, topology)) pin(group, {});

  std::vector<Move> moves;
  std::vector<Section> tables = top.tables("move");
  const Section* first_with_ids = nullptr;
  std::int64_t highest_id = 0;
  for (Section& table : tables) {
    table.allow({"ids", "group", "velocity", "displacement"});
    if (table.has("ids") && first_with_ids == nullptr) first_with_ids = &table;
    const Group group = read_moved_group(table, groups, topology, highest_id);
    for (std::size_t k = 0; k < held.size(); ++k) {
      if (!group.contains(held.begin + k)) continue;
      if (is_moved[k]) refuse_second_move(table, system.id_of_held(k));
      is_moved[k] = true;
    }
    Move move = read_path(table, system.box.dimension);
    const bool is_steady = std::ranges::all_of(move.formulas, &Control::is_constant);
    pin(group, is_steady && !move.is_displacement ? move.velocity(0, 0) : Vec3());
    move.group = group;
    if (!is_steady) moves.push_back(std::move(move));
  }
  if (first_with_ids != nullptr) warn_if_first_copy_only(*first_with_ids, "ids", highest_id);
  const Group pinned(system.size(), [&](std::size_t p) { return is_pinned[p - held.begin]; });
  if (pinned.count(system.size()) > 0) physics.pinned = pinned;
  return moves;
}

}  // namespace loup::deck
