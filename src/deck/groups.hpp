#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "deck/section.hpp"
#include "system/group.hpp"
#include "system/region.hpp"
#include "system/system.hpp"

// The ways in which a deck picks out places and particles.

namespace loup::deck {

/// One number for each axis. In two dimensions a third is allowed, and must be 0.
Vec3 read_vector(Section& table, std::string_view key, int dimension);

/// These two are parts of read_vector() that the reader of a vector of formulas needs too.
std::string_view vector_example(int dimension);
void check_vector(const Section& table, std::string_view key, int dimension, std::size_t size,
                  bool has_z);

/// "x", "y" or "z", as 0, 1 or 2.
int read_axis(Section& table, std::string_view key, int dimension);

/// A list such as ["x", "z"]; all axes if there is no such key.
Axes read_axes(Section& table, std::string_view key, int dimension);

Region read_region(Section table, int dimension);

/// Whether a name holds only letters, digits, - and _.
bool is_plain_name(std::string_view name);

/// Reads record_force, for a group or a wall whose `name` then becomes a part of a series' name.
bool read_record_force(Section& table, const std::string& name);

/// The place in the topology of the particle with this id, which `key` gave.
std::int64_t place_of_id(const Section& table, std::string_view key, const Topology& topology,
                         std::int64_t id);

/// Ids name particles of the whole system, after system.replicate. This warns if `highest_id`, the
/// highest that `key` lists, lies in the first copy, since its author may have meant all copies.
void warn_if_first_copy_only(const Section& table, std::string_view key, std::int64_t highest_id);

/// The particles of the types under `types_key` that lie in the id ranges under `ids_key`.
/// A key that is not there allows all.
Group read_types_and_ids(Section& table, std::string_view types_key, std::string_view ids_key,
                         const Topology& topology);

/// The [[group]] tables, and the group "all".
class Groups {
 public:
  Groups(Section& top, const System& system);

  /// The group that `key` names; all particles if there is no such key. It must be a fixed one.
  [[nodiscard]] Group find(Section& table, std::string_view key = "group") const;
  /// The same for the key "group" of a table that can also act on a group that follows a region.
  [[nodiscard]] Group find_fixed_or_following(Section& table) const;

  /// The fixed group with this name, which `key` gave.
  [[nodiscard]] const Group& fixed(const Section& table, std::string_view key,
                                   const std::string& name) const;

  /// Those with record_force = true.
  [[nodiscard]] const std::map<std::string, Group>& recorded() const { return recorded_; }

  /// The names of those with the key "types".
  [[nodiscard]] const std::vector<std::string>& chosen_by_type() const { return chosen_by_type_; }

 private:
  [[nodiscard]] const Group& named(const Section& table, std::string_view key,
                                   const std::string& name) const;

  std::map<std::string, Group> by_name_{{"all", Group()}};
  std::map<std::string, Group> recorded_;
  std::vector<std::string> chosen_by_type_;
};

}  // namespace loup::deck
