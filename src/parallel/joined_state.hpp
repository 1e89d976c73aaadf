#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "core/state.hpp"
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

/// The same for a MemoryArchive, in which each rank writes to a string of its own. Only that of the
/// first rank gets the array.
template <class T>
std::size_t gathered_state(Archive& archive, std::string_view name, std::vector<T>& own) {
  if (archive.loading()) return joined_state(archive, name, own);
  std::vector<T> all = ranks::gather_on_first(own);
  archive.array(name, all);
  return ranks::total(own.size());
}

}  // namespace loup
