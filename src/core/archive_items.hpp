#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/state.hpp"

// Saves or loads what is more than plain bytes: nested containers, and several values in one call.

namespace loup {

/// A list whose items `each` saves or loads.
template <class List, class Each>
void archive_list(Archive& archive, std::string_view name, List& items, const Each& each) {
  std::uint64_t size = items.size();
  archive.value(name, size);
  items.resize(size);
  for (auto& item : items) each(item);
}

/// Each item is plain bytes, has a member state(Archive&), or is a list, a map or an optional of
/// such items.
template <class... Items>
void archive_items(Archive& archive, Items&... items);

template <class Item>
void archive_item(Archive& archive, Item& item) {
  if constexpr (requires { item.state(archive); }) {
    item.state(archive);
  } else if constexpr (requires { item.has_value(); }) {
    bool exists = item.has_value();
    archive.value("", exists);
    if (exists && !item) item.emplace();
    exists ? archive_item(archive, *item) : item.reset();
  } else if constexpr (std::is_trivially_copyable_v<Item>) {
    archive.value("", item);
  } else if constexpr (requires { typename Item::mapped_type; }) {
    using Entry = std::pair<typename Item::key_type, typename Item::mapped_type>;
    std::vector<Entry> entries(item.begin(), item.end());
    archive_list(archive, "", entries,
                 [&](Entry& entry) { archive_items(archive, entry.first, entry.second); });
    if (archive.loading()) item = Item(entries.begin(), entries.end());
  } else if constexpr (!requires { item.resize(0); }) {
    for (auto& element : item) archive_item(archive, element);
  } else if constexpr (requires { item.data(); } &&
                       std::is_trivially_copyable_v<typename Item::value_type>) {
    archive.array("", item);
  } else {
    archive_list(archive, "", item, [&](auto& element) { archive_item(archive, element); });
  }
}

template <class... Items>
void archive_items(Archive& archive, Items&... items) {
  (archive_item(archive, items), ...);
}

}  // namespace loup
