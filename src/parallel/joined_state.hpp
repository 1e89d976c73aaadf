#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "core/memory_archive.hpp"
#include "parallel/ranks.hpp"

namespace loup {

/// Gives the items of an array of `size` that this rank is to load.
using PartOfArray = std::function<ranks::Slice(std::size_t size)>;

inline ranks::Slice own_slice(std::size_t size) { return ranks::slice_of(size); }

/// Saves the parts of all ranks as one array, with the bytes that Archive::array() would give it,
/// or loads this rank's part of such an array. So a file does not depend on the number of ranks.
/// Returns the size of the whole array. Collective.
template <class T>
std::size_t joined_state(Archive& archive, std::string_view name, std::vector<T>& own,
                         const PartOfArray& part_of = own_slice) {
  std::uint64_t size = archive.loading() ? 0 : ranks::total(own.size());
  archive.value(name, size);
  const auto copy = [&] { archive.bytes(own.data(), own.size() * sizeof(T)); };
  if (!archive.loading()) {
    archive.in_order_of_ranks(copy);
    return size;
  }
  const ranks::Slice part = part_of(size);
  own.resize(part.size());
  archive.skip(part.begin * sizeof(T));
  copy();
  archive.skip((size - part.end) * sizeof(T));
  return size;
}

/// Saves all that `save` archives as one array of bytes, which a MemoryArchive can load later. The
/// ranks' own parts are joined on their way to `archive`, so no rank holds them all. Collective.
inline void save_as_bytes(Archive& archive, std::string_view name,
                          const std::function<void(MemoryArchive&)>& save) {
  std::string store;
  MemoryArchive memory(store, false);
  save(memory);
  std::size_t own = 0;
  for (const auto& [begin, end] : memory.own_parts()) own += end - begin;
  std::uint64_t size = store.size() - own + ranks::total(own);
  archive.value(name, size);

  std::size_t copied = 0;
  const auto copy_up_to = [&](std::size_t end) {
    archive.bytes(store.data() + copied, end - copied);
    copied = end;
  };
  for (const auto& part : memory.own_parts()) {
    copy_up_to(part.first);
    archive.in_order_of_ranks([&] { copy_up_to(part.second); });
  }
  copy_up_to(store.size());
}

}  // namespace loup
