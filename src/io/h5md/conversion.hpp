#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/h5md/snapshot.hpp"

namespace loup::h5 {

/// The factors that bring another program's elements into one of loup's unit systems.
struct Conversion {
  std::string units;  // empty if neither the caller nor the file names any
  double position = 1;
  double edges = 1;
  double offset = 1;
  double mass = 1;
  double motion = 1;               // of the element that motion_of names
  std::optional<double> time = 1;  // empty if the times have a unit that cannot be converted
  std::vector<std::string> warnings;
};

/// The element with the velocities, or else that with the momenta. It need not be there.
std::string motion_of(const Snapshot& snapshot);

/// Throws for a unit that it cannot convert. Without `run_units`, a file with physical units is
/// brought into real units if it counts in femtoseconds, and otherwise into metal units.
Conversion find_conversion(const Snapshot& snapshot, std::string_view run_units);

}  // namespace loup::h5
