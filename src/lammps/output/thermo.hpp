#pragma once

#include <string_view>

namespace loup::lammps {

struct Session;

/// A value that thermo_style and formulas know by name.
struct ThermoKeyword {
  enum Kind { kIntensive, kExtensive, kWhole };

  /// Null for a name that is not one.
  static const ThermoKeyword* find(std::string_view name);

  /// For each atom, if thermo_modify's norm says so.
  [[nodiscard]] double read(Session& session) const;

  std::string_view name;
  std::string_view heading;
  double (*value)(Session&);
  Kind kind = kIntensive;
};

/// The seconds since the present run took its first step, which are the same on every rank.
double run_seconds(Session& session);

}  // namespace loup::lammps
