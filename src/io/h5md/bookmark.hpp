#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace loup::h5 {

using Address = std::uint64_t;

/// A random number that ties a journal to its file, from one sync to the next.
using Stamp = std::uint32_t;
constexpr Stamp kNoJournal = 0x646e6520;  // " end", which completes the signature

/// Follows the superblock, so that a resumed run can reclaim the headroom of a killed one.
struct Bookmark {
  std::array<char, 4> signature{'l', 'o', 'u', 'p'};
  Stamp stamp = kNoJournal;
  Address used = 0;
  Address declared_end = 0;
};

/// The first bytes of an output file. They lie in one sector, so a crash cannot tear them.
struct FileHead {
  std::array<char, 48> superblock{};
  Bookmark bookmark;

  [[nodiscard]] bool has_bookmark() const { return bookmark.signature == Bookmark().signature; }

  /// The size that HDF5 expects the file to have at least.
  [[nodiscard]] Address end() const {
    constexpr std::size_t kEndOfFileField = 28;
    Address address = 0;
    std::memcpy(&address, &superblock[kEndOfFileField], sizeof address);
    return address;
  }

  /// Whether another program has added something after the headroom.
  [[nodiscard]] bool has_grown_elsewhere() const { return bookmark.declared_end != end(); }
};
static_assert(sizeof(FileHead) == 72);

}  // namespace loup::h5
