#pragma once

#include <memory>
#include <span>
#include <utility>

#include "formula/formula.hpp"
#include "potentials/potential_table.hpp"

namespace loup {

using TablePointer = std::shared_ptr<const PotentialTable>;

/// Saves or loads a table, which must not be null when it is saved.
void table_state(Archive& archive, TablePointer& table);

/// A potential of one distance or angle, from a formula or from a table.
class Curve {
 public:
  /// The force is the exact derivative of `energy`, whose only input is the distance or the angle.
  explicit Curve(Formula energy) : energy_(std::move(energy)) {}
  explicit Curve(TablePointer table) : table_(std::move(table)) {}

  /// Null for a formula.
  [[nodiscard]] const PotentialTable* table() const { return table_.get(); }

  /// Where it has no value, the results are not finite.
  void at(std::span<const double> points, std::span<PotentialValue> values) const;
  [[nodiscard]] PotentialValue at(double point) const {
    PotentialValue value;
    at({&point, 1}, {&value, 1});
    return value;
  }

 private:
  Formula energy_;
  TablePointer table_;
};

}  // namespace loup
