#include "io/readers/type_table.hpp"

#include <utility>

namespace loup::readers {
namespace {

constexpr std::string_view kMixedTypes =
    "types are given both by number and by name; use one or the other";

}  // namespace

void TypeTable::grow(std::int64_t count) {
  if (count > kMaxTypes) {
    lines_.fail("this makes {} types; number them so that there are at most {}", count, kMaxTypes);
  }
  types_.resize(static_cast<std::size_t>(count));
  has_several_names_.resize(types_.size());
}

void TypeTable::declare(std::int64_t count) {
  if (count < 1) lines_.fail("there are {} atom types; there must be at least 1", count);
  grow(count);
  declared_ = true;
}

std::int32_t TypeTable::find(std::string_view word) {
  const bool is_name = word[0] > '9' || (word[0] < '0' && !parse_real(word));
  if (is_name) return find_name(word);
  const std::optional<std::int64_t> number = parse_integer(word);
  if (!number || *number < 1) {
    lines_.fail("the type is {}; it must be a name or a whole number from 1", excerpt(word));
  }
  if (!declared_ && !labels_.empty()) lines_.fail("{}", kMixedTypes);
  if (*number > size()) {
    if (declared_) {
      lines_.fail("type {} is beyond the header's {} atom types; correct either", *number, size());
    }
    grow(*number);
  }
  return static_cast<std::int32_t>(*number - 1);
}

std::int32_t TypeTable::find_name(std::string_view name) {
  if (const auto known = labels_.find(name); known != labels_.end()) return known->second;
  if (declared_) {
    lines_.fail("the type {} has no number; list it in an earlier Atom Type Labels section",
                excerpt(name));
  }
  if (labels_.size() != types_.size()) lines_.fail("{}", kMixedTypes);
  const auto type = static_cast<std::int32_t>(size());
  grow(size() + 1);
  set_label(type, name);
  return type;
}

void TypeTable::set_label(std::int32_t type, std::string_view label) {
  if (!labels_.emplace(label, type).second) {
    lines_.fail("two types have the label {}; give each its own", excerpt(label));
  }
  types_[type].name = label;
}

void TypeTable::suggest_name(std::int32_t type, std::string_view name) {
  std::string& current = types_[type].name;
  if (name == "X") return;  // the element of a particle that has none
  if (current == name || labels_.contains(current) || parse_real(name)) return;
  if (!current.empty()) has_several_names_[type] = true;
  current = name;
}

void TypeTable::set_mass(std::int32_t type, double mass) {
  std::optional<double>& current = types_[type].mass;
  if (current && *current != mass) {
    lines_.fail(
        "particles of one type have the masses {} and {}, but loup has one mass for each type; "
        "give them different types",
        *current, mass);
  }
  current = mass;
}

void TypeTable::drop_unclear_names() {
  std::map<std::string, int> uses;
  for (std::size_t type = 0; type < types_.size(); ++type) {
    if (has_several_names_[type]) types_[type].name.clear();
    ++uses[types_[type].name];
  }
  for (ParticleType& type : types_) {
    if (uses[type.name] > 1) type.name.clear();
  }
}

void TypeTable::move_into(Topology& topology) {
  if (declared_ || labels_.empty()) {
    drop_unclear_names();
    topology.types = std::move(types_);
    return;
  }
  std::vector<std::int32_t> renumbered(types_.size());
  for (const auto& [name, type] : labels_) {
    renumbered[type] = static_cast<std::int32_t>(topology.types.size());
    topology.types.push_back(types_[type]);
  }
  for (std::int32_t& type : topology.type.edit()) type = renumbered[type];
}

}  // namespace loup::readers
