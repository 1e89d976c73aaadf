#include "particles/directory.hpp"

#include <bit>
#include <utility>

namespace loup {
namespace {

/// One curve fills a cube with this many bits of cells along each edge. Such cubes follow each
/// other in the order x, y, z.
constexpr int kCurveBits = 20;

/// The place along the curve of a cell within its cube, by the method of Skilling (2004).
std::uint64_t place_in_cube(const Cell& cell) {
  constexpr std::uint32_t kTop = 1U << (kCurveBits - 1);
  std::array<std::uint32_t, 3> x;
  for (int k = 0; k < 3; ++k) x[k] = static_cast<std::uint32_t>(cell[k]) & (2 * kTop - 1);
  // From the largest cubes to the smallest, undo how each is mirrored and turned within its parent.
  for (std::uint32_t bit = kTop; bit > 1; bit /= 2) {
    for (std::uint32_t& along : x) {
      const bool is_upper = (along & bit) != 0;
      const std::uint32_t exchanged = is_upper ? 0 : (x[0] ^ along) & (bit - 1);
      x[0] ^= is_upper ? bit - 1 : exchanged;
      along ^= exchanged;
    }
  }
  // The bits of the three, taken in turns, are now the Gray code of the place.
  std::uint64_t place = 0;
  for (int bit = kCurveBits - 1; bit >= 0; --bit) {
    for (const std::uint32_t along : x) place = place << 1 | ((place ^ along >> bit) & 1);
  }
  return place;
}

}  // namespace

CurvePlace place_along_curve(const Cell& cell) {
  return {{cell[0] >> kCurveBits, cell[1] >> kCurveBits, cell[2] >> kCurveBits},
          place_in_cube(cell)};
}

void Directory::index_cells() {
  index.assign(std::bit_ceil(2 * cells.size() + 1), kVacant);
  for (std::uint32_t number = 0; number < cells.size(); ++number)
    index[place_in_index(cells[number])] = number;
}

}  // namespace loup
