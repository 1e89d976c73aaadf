#pragma once

#include <bit>
#include <cstdint>

// Bins of whole numbers that are evenly spaced on a logarithmic axis. Each number below 16 has a
// bin of its own, and from there on each doubling has eight.

namespace loup {

constexpr std::size_t octave_bin(std::uint64_t number) {
  const auto dropped = static_cast<std::size_t>(std::bit_width(number >> 4));
  return 8 * dropped + (number >> dropped);
}

/// The least number in a bin.
constexpr std::uint64_t octave_start(std::size_t bin) {
  return bin < 16 ? bin : (8 + bin % 8) << (bin / 8 - 1);
}

}  // namespace loup
