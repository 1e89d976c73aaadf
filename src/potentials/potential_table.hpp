#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/state.hpp"
#include "potentials/potential_value.hpp"

namespace loup {

/// A potential that is given at some points, and follows cubic splines between them. The energy and
/// the force each have a spline of their own, as in LAMMPS.
class PotentialTable {
 public:
  struct Rows {
    std::vector<double> point;  // a distance or an angle; at least two, and rising
    std::vector<double> energy;
    std::vector<double> force;  // if empty, the force follows from the energy
    std::optional<std::array<double, 2>> force_slopes;  // at the two ends, if they are known

    bool operator==(const Rows&) const = default;
    void state(Archive& archive);
  };

  explicit PotentialTable(Rows rows);

  [[nodiscard]] const Rows& rows() const { return rows_; }
  [[nodiscard]] double first() const { return rows_.point.front(); }
  [[nodiscard]] double last() const { return rows_.point.back(); }

  /// Not a number outside the rows.
  [[nodiscard]] PotentialValue at(double point) const;

  /// The rows whose force is clearly not the slope of the energies around them.
  [[nodiscard]] std::vector<std::size_t> disagreeing_rows() const;

  /// In TOML, as an entry of the list of tables `name`.
  [[nodiscard]] std::string describe(const std::string& name) const;

 private:
  Rows rows_;
  std::vector<double> energy_bend_, force_bend_;  // the second derivatives of the splines
};

}  // namespace loup
