#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "particles/block.hpp"

namespace loup {

/// Finds the block that holds a particle, given its place in the topology.
///
/// If this rank holds all particles, it is a plain array. Otherwise it is a hash table of those
/// that it does hold, so that its size does not grow with the other ranks.
class AddressBook {
 public:
  struct alignas(8) Address {
    std::uint32_t slot = ~std::uint32_t{0};  // beyond the last block, if the particle is elsewhere
    std::uint32_t k = 0;
  };

  /// Makes room for the `own` particles of this rank, out of `all`.
  void clear(std::size_t own, std::size_t all) {
    is_hashed_ = own < all;
    if (!is_hashed_) return addresses_.resize(all);
    addresses_.assign(std::bit_ceil(2 * own + 2 * kLine), Address());
  }

  /// Several threads may enter their blocks at once.
  void enter(const Block& block) {
    for (std::uint32_t k = 0; k < block.size(); ++k) {
      const Address address{static_cast<std::uint32_t>(block.slot), k};
      if (!is_hashed_) {
        addresses_[block.index[k]] = address;
        continue;
      }
      for (std::size_t at = home_of(block.index[k]);; at = after(at)) {
        Address free;
        if (std::atomic_ref(addresses_[at]).compare_exchange_strong(free, address)) break;
      }
    }
  }

  [[nodiscard]] Address find(std::int64_t index,
                             const std::vector<std::unique_ptr<Block>>& blocks) const {
    if (!is_hashed_) return addresses_[index];
    for (std::size_t at = home_of(index);; at = after(at)) {
      const Address& address = addresses_[at];
      if (address.slot >= blocks.size() || blocks[address.slot]->index[address.k] == index)
        return address;
    }
  }

 private:
  /// Bonded particles often have consecutive places, so this many of them share a cache line.
  static constexpr std::size_t kLine = 8;

  [[nodiscard]] std::size_t home_of(std::uint64_t index) const {
    const std::uint64_t line = index / kLine * 0x9E3779B97F4A7C15 >> 32;
    return (line * kLine + index % kLine) & (addresses_.size() - 1);
  }
  /// An odd stride reaches every entry, and this one moves a whole line on to about the next.
  [[nodiscard]] std::size_t after(std::size_t at) const {
    return (at + kLine + 1) & (addresses_.size() - 1);
  }

  bool is_hashed_ = false;
  std::vector<Address> addresses_;
};

}  // namespace loup
