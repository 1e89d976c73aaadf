#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/box.hpp"
#include "core/state.hpp"

namespace loup {

/// Cuts space into numbered bins: along up to three axes, or into spherical or cylindrical shells.
struct SpatialBins {
  struct Axis {
    int axis;
    double origin;  // an edge of a bin, unless that is given as a fraction of the bounds
    std::optional<double> fraction;
    double width;
    std::array<std::optional<double>, 2> bounds;  // by default those of the box
    double low = 0;                               // lay_out() sets these two
    std::int64_t bins = 0;
  };

  /// Bins by the distance from a point or, if there is an axis too, from a line along it.
  struct Shells {
    Vec3 centre;
    double inner;
    double width;
    std::int64_t bins;
    bool uses_nearest_image;
  };

  /// What becomes of a position beyond the bins. With kMixed it is dropped above the last bin of an
  /// axis, and below the first if a bound was given. Otherwise it goes to the nearest bin.
  enum class Outliers { kKept, kMixed, kDropped };

  /// Fits the bins to the box, and returns their number, or 1 without any. Throws an InputError
  /// that begins with `name`.
  double lay_out(const Box& box, std::string_view name);

  /// It counts from 1, and is 0 for a position that is dropped.
  [[nodiscard]] std::int64_t bin_of(const Box& box, const Vec3& position) const;

  [[nodiscard]] std::size_t dimensions() const { return axes.size() + (shells ? 1 : 0); }
  // For these two, `bin` counts from 0.
  [[nodiscard]] std::vector<double> centre(std::size_t bin) const;
  [[nodiscard]] double volume(std::size_t bin, Box box) const;

  void state(Archive& archive);

  std::vector<Axis> axes;
  std::optional<Shells> shells;  // they count before the axes
  bool is_reduced = false;       // lengths along the axes are fractions of the box
  Outliers outliers = Outliers::kDropped;
};

}  // namespace loup
