#include "cli/sweep_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/results.hpp"
#include "core/log.hpp"

namespace loup::cli {
namespace {

std::string value_and_error(const std::vector<Quantity>& values, const std::string& name) {
  const auto found = std::ranges::find(values, name, &Quantity::name);
  if (found == values.end() || std::isnan(found->data[0])) return ",";
  return fmt::format("{},{}", found->data[0],
                     std::isnan(found->error[0]) ? "" : fmt::format("{:.3g}", found->error[0]));
}

}  // namespace

std::vector<std::string> value_names(const std::vector<SweepRow>& rows,
                                     std::vector<std::string> names) {
  for (const SweepRow& row : rows) {
    for (const Quantity& value : row.values) {
      if (std::ranges::count(names, value.name) == 0) names.push_back(value.name);
    }
  }
  return names;
}

std::vector<std::string> format_results(const std::vector<SweepRow>& rows,
                                        const std::vector<std::string>& names) {
  std::vector<std::string> lines(1);
  for (const std::string& name : names)
    lines[0] += fmt::format("{},{},", csv_field(name), csv_field(name + "_error"));
  lines[0] += "unsettled,warnings";
  for (const SweepRow& row : rows) {
    std::string& line = lines.emplace_back();
    for (const std::string& name : names) line += value_and_error(row.values, name) + ",";
    std::vector<std::string> unsettled;
    for (const Quantity& value : row.values) {
      if (is_in_doubt(value)) unsettled.push_back(value.name);
    }
    line += fmt::format("{},{}", csv_field(fmt::format("{}", fmt::join(unsettled, " "))),
                        csv_field(fmt::format("{}", fmt::join(row.warnings, " | "))));
  }
  return lines;
}

void warn_of_equal_rows(const std::vector<SweepRow>& rows) {
  std::map<std::string, std::size_t> first_with;
  for (const SweepRow& row : rows) {
    if (row.values.empty()) continue;
    std::string numbers;
    for (const Quantity& value : row.values) numbers += csv_number(value.data[0]) + ",";
    const auto [earlier, is_new] = first_with.emplace(numbers, row.point);
    if (is_new) continue;
    log::warn(fmt::format(
        "points {} and {} agree to the last digit, so what is varied between them has no effect "
        "on this table",
        earlier->second, row.point));
    return;
  }
}

}  // namespace loup::cli
