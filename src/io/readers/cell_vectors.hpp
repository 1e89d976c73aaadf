#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/box.hpp"
#include "io/start_file.hpp"

namespace loup::readers {

/// The three cell vectors of a file, which may point in any direction. One of length 0 stands for
/// an axis without a size.
class CellVectors {
 public:
  std::array<Vec3, 3> vectors;
  /// Parts below this share of a vector's length count as 0. A cell that was computed from angles
  /// of 90 degrees has such parts.
  double rounding = 1e-14;

  /// Gives `box` the edges and tilts of this cell, turned so that its first vector lies along x and
  /// its second in the xy plane. Returns why it cannot, or else an empty text.
  [[nodiscard]] std::string shape(Box& box);

  /// Whether shape() had to turn the cell.
  [[nodiscard]] bool is_turned() const { return new_axes_.has_value(); }

  /// Turns the particles as shape() has turned the cell, about the box's origin, and says so in a
  /// warning. Positions that were given in units of the cell are in place already.
  void turn(StartFile& file, const std::string& path, bool turns_positions = true) const;

 private:
  std::optional<std::array<Vec3, 3>> new_axes_;  // in the file's coordinates
};

}  // namespace loup::readers
