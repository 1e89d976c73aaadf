#include "cli/sweep/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/results.hpp"
#include "core/log.hpp"

namespace loup::cli {

const Quantity* SweepRow::known_value(std::string_view name) const {
  const auto found = std::ranges::find(values, name, &Quantity::name);
  return found == values.end() || std::isnan(found->data[0]) ? nullptr : &*found;
}

std::vector<std::string> value_names(const std::vector<SweepRow>& rows,
                                     std::vector<std::string> names) {
  for (const SweepRow& row : rows) {
    for (const Quantity& value : row.values) {
      if (std::ranges::count(names, value.name) == 0) names.push_back(value.name);
    }
  }
  return names;
}

Cells key_cells(const Point& point, const std::vector<std::string>& keys) {
  Cells cells;
  for (const std::string& key : keys) cells.push_back(point.value_of(key));
  return cells;
}

void add_value_and_error(Cells& cells, double value, double error) {
  cells.push_back(std::isnan(value) ? "" : fmt::format("{}", value));
  cells.push_back(std::isnan(value) || std::isnan(error) ? "" : fmt::format("{:.3g}", error));
}

void add_result_headings(Cells& cells, const std::vector<std::string>& names) {
  for (const std::string& name : names) cells.insert(cells.end(), {name, name + "_error"});
  cells.insert(cells.end(), {"unsettled", "warnings"});
}

void add_results(Cells& cells, const SweepRow& row, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const Quantity* value = row.known_value(name);
    add_value_and_error(cells, value ? value->data[0] : kUnknown, value ? value->error[0] : 0);
  }
  std::vector<std::string> unsettled;
  for (const Quantity& value : row.values) {
    if (is_in_doubt(value)) unsettled.push_back(value.name);
  }
  cells.push_back(fmt::format("{}", fmt::join(unsettled, " ")));
  cells.push_back(fmt::format("{}", fmt::join(row.warnings, " | ")));
}

std::string fingerprint(const SweepRow& row) {
  std::string numbers;
  for (const Quantity& value : row.values) numbers += csv_number(value.data[0]) + ",";
  return numbers;
}

void warn_of_equal_rows(const std::vector<SweepRow>& rows) {
  std::map<std::string, std::size_t> first_with;
  for (const SweepRow& row : rows) {
    if (row.values.empty()) continue;
    const auto [earlier, is_new] = first_with.emplace(fingerprint(row), row.point.number);
    if (is_new) continue;
    log::warn(fmt::format(
        "points {} and {} agree to the last digit, so what is varied between them has no effect "
        "on this table",
        earlier->second, row.point.number));
    return;
  }
}

}  // namespace loup::cli
