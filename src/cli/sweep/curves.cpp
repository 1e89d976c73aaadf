#include "cli/sweep/curves.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cli/results.hpp"
#include "cli/sweep/csv.hpp"

namespace loup::cli {
namespace {

/// Where a run's table has an x: so far from one row towards the next.
struct RowPlace {
  std::size_t row = 0;
  double fraction = 0;
};

bool is_same_x(double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(a); }

/// The table of one run, read at the x of another.
class AlignedTable {
 public:
  explicit AlignedTable(const AnalysisResult& table)
      : columns_(table.columns),
        x_(columns_[0].data),
        rises_(std::ranges::adjacent_find(x_, std::greater_equal()) == x_.end()) {}

  /// Empty if the table does not reach there. If its x goes back and forth, as the strain of an
  /// oscillation does, then only the number of the row can say which is meant.
  [[nodiscard]] std::optional<RowPlace> find(double x, std::size_t row) const {
    if (row < x_.size() && (!rises_ || is_same_x(x, x_[row]))) return RowPlace{row};
    if (!rises_) return {};
    const std::size_t above = std::ranges::lower_bound(x_, x) - x_.begin();
    if (above < x_.size() && is_same_x(x, x_[above])) return RowPlace{above};
    if (above == 0 || above == x_.size() || columns_[0].scale == "index") return {};
    return RowPlace{above - 1, (x - x_[above - 1]) / (x_[above] - x_[above - 1])};
  }

  [[nodiscard]] Estimate read(const std::string& name, const RowPlace& place) const {
    const auto column = std::ranges::find(columns_, name, &Quantity::name);
    if (column == columns_.end()) return {};
    const auto at = [&](const std::vector<double>& numbers) {
      const double own = numbers[place.row];
      return place.fraction == 0 ? own : own + place.fraction * (numbers[place.row + 1] - own);
    };
    return {at(column->data), at(column->error)};
  }

  [[nodiscard]] const std::vector<double>& x() const { return x_; }

 private:
  const std::vector<Quantity>& columns_;
  const std::vector<double>& x_;
  bool rises_;
};

/// The rows are those of the longest table.
void add_rows_of_group(SweptCurves& curves, const SeedGroup& group,
                       const std::vector<std::string>& keys) {
  std::vector<AlignedTable> tables;
  for (const SweepRow* run : group.runs) {
    const auto found = std::ranges::find(run->curves, curves.name, &AnalysisResult::name);
    if (found != run->curves.end()) tables.emplace_back(*found);
  }
  if (tables.empty()) return;
  const std::vector<double>& x =
      std::ranges::max_element(tables, {}, [](const auto& one) { return one.x().size(); })->x();
  for (std::size_t row = 0; row < x.size(); ++row) {
    std::vector<std::pair<const AlignedTable*, RowPlace>> places;
    for (const AlignedTable& table : tables) {
      if (const auto place = table.find(x[row], row)) places.emplace_back(&table, *place);
    }
    Cells cells = key_cells(group.mean.point, keys);
    cells.insert(cells.end(), {std::to_string(places.size()), csv_number(x[row])});
    for (const Quantity& column : std::span(curves.columns).subspan(1)) {
      std::vector<Estimate> estimates;
      for (const auto& [table, place] : places) {
        const Estimate own = table->read(column.name, place);
        if (!std::isnan(own.value)) estimates.push_back(own);
      }
      const Estimate mean = mean_of_seeds(estimates);
      add_value_and_error(cells, mean.value, mean.error);
    }
    curves.csv += csv_line(cells);
  }
}

/// Points may differ in their columns, as when the number of types is varied.
void add_columns(std::vector<SweptCurves>& all, const AnalysisResult& table) {
  auto curves = std::ranges::find(all, table.name, &SweptCurves::name);
  if (curves == all.end()) curves = all.insert(curves, {table.name, table.title});
  for (const Quantity& column : table.columns) {
    const auto known = std::ranges::find(curves->columns, column.name, &Quantity::name);
    if (known == curves->columns.end()) {
      curves->columns.push_back(
          {column.name, column.label, column.units, {}, column.legend, column.scale});
    } else if (known->legend != column.legend) {
      known->legend = column.name;  // a legend such as "k = 7" must hold for all points
    }
  }
}

}  // namespace

std::vector<SweptCurves> combine_curves(const std::vector<SeedGroup>& groups,
                                        const std::vector<std::string>& keys) {
  std::vector<SweptCurves> all;
  for (const SeedGroup& group : groups) {
    for (const SweepRow* run : group.runs) {
      for (const AnalysisResult& table : run->curves) add_columns(all, table);
    }
  }
  for (SweptCurves& curves : all) {
    Cells header = keys;
    header.insert(header.end(), {"seeds", curves.columns[0].name});
    for (const Quantity& column : std::span(curves.columns).subspan(1))
      header.insert(header.end(), {column.name, column.name + "_error"});
    curves.csv = csv_line(header);
    for (const SeedGroup& group : groups) add_rows_of_group(curves, group, keys);
  }
  return all;
}

}  // namespace loup::cli
