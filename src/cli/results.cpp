#include "cli/results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/suggest.hpp"
#include "loup/error.hpp"

namespace loup::cli {
namespace {

void print_table(const std::vector<Quantity>& columns) {
  fmt::print("{}", columns[0].name);
  for (std::size_t k = 1; k < columns.size(); ++k) fmt::print(",{0},{0}_error", columns[k].name);
  for (std::size_t row = 0; row < columns[0].data.size(); ++row) {
    fmt::print("\n{}", columns[0].data[row]);
    for (std::size_t k = 1; k < columns.size(); ++k)
      fmt::print(",{},{}", csv_number(columns[k].data[row]), csv_number(columns[k].error[row]));
  }
  fmt::print("\n");
}

Json columns_as_json(const std::vector<Quantity>& columns) {
  Json all = Json::object();
  for (const Quantity& column : columns) {
    Json& own = all[column.name] = {{"label", column.label},
                                    {"units", column.units},
                                    {"legend", column.legend},
                                    {"scale", column.scale},
                                    {"value", column.data}};
    if (&column != columns.data()) own["error"] = column.error;
  }
  return all;
}

/// An error of 0 on a value with units marks a setting, such as the end of a window.
bool has_error_bar(const Quantity& value) {
  return std::isfinite(value.data[0]) && std::isfinite(value.error[0]) &&
         (value.error[0] > 0 || value.units.empty());
}

}  // namespace

bool is_in_doubt(const Quantity& value) { return has_error_bar(value) && !value.settled; }

std::string rounded_to_error(double value, double error) {
  // A smaller error is the rounding of a constant, such as a fixed volume.
  constexpr double kLeastShare = 1e-11;
  if (!std::isfinite(error) || error <= kLeastShare * std::abs(value))
    return fmt::format("{:.{}g}", value, std::isfinite(error) ? 10 : 6);
  // The exponent is taken after rounding, since 0.0996 becomes 0.10.
  const std::string two_digits = fmt::format("{:.1e}", error);
  const int last = std::stoi(two_digits.substr(two_digits.find('e') + 1)) - 1;
  const int first = static_cast<int>(std::floor(std::log10(std::max(std::abs(value), error))));
  const int exponent = first < -4 || first > 6 ? first : 0;
  const auto shown = [&](double number) {
    const double units =
        std::round(number / std::pow(10.0, last)) + 0.0;  // the sum turns -0 into 0
    return fmt::format("{:.{}f}{}", units * std::pow(10.0, last - exponent),
                       std::max(0, exponent - last),
                       exponent == 0 ? "" : fmt::format("e{}", exponent));
  };
  return fmt::format("{} +- {}", shown(value), shown(error));
}

bool print_value(const Quantity& value, Digits digits) {
  const bool in_doubt = is_in_doubt(value);
  std::string number = digits == Digits::kAll ? fmt::format("{:>16}", "unknown") : "unknown";
  if (std::isfinite(value.data[0])) {
    number = digits == Digits::kSignificant ? rounded_to_error(value.data[0], value.error[0])
                                            : fmt::format("{:16.10g}", value.data[0]);
    if (digits == Digits::kAll && has_error_bar(value))
      number += fmt::format(" +- {:.2g}", value.error[0]);
    if (in_doubt) number += " ?";
    if (!value.units.empty()) number += "  " + value.units;
  }
  fmt::print("  {:{}} {}\n", value.name, digits == Digits::kAll ? 18 : 26, number);
  return in_doubt;
}

bool print_analyses(const std::vector<AnalysisResult>& results, Digits digits) {
  bool in_doubt = false;
  for (const AnalysisResult& result : results) {
    fmt::print("\nanalysis {}{}, steps {} to {}, {} sample{}\n", result.name,
               result.name == result.style ? "" : " (" + result.style + ")", result.first_step,
               result.last_step, result.samples, result.samples == 1 ? "" : "s");
    for (const Quantity& value : result.values) in_doubt |= print_value(value, digits);
    if (!result.columns.empty()) {
      fmt::print("  {} row{} of {}: see --csv {}\n", result.columns[0].data.size(),
                 result.columns[0].data.size() == 1 ? "" : "s",
                 fmt::join(names_of(result.columns), ", "), result.name);
    }
    if (!result.note.empty()) fmt::print("  warning: {}\n", result.note);
  }
  return in_doubt;
}

void print_legend(bool in_doubt) {
  fmt::print("Error bars are one standard error, allowing for correlation.\n");
  if (in_doubt)
    fmt::print("? The series is too short, or still drifts, so its error bar may be too small.\n");
}

Json values_as_json(const std::vector<Quantity>& values) {
  Json all = Json::object();
  for (const Quantity& value : values) {
    all[value.name] = {{"value", value.data[0]},
                       {"error", value.error[0]},
                       {"settled", value.settled},
                       {"label", value.label},
                       {"units", value.units}};
  }
  return all;
}

Json analyses_as_json(const std::vector<AnalysisResult>& results) {
  Json all = Json::object();
  for (const AnalysisResult& result : results) {
    all[result.name] = {{"style", result.style},
                        {"title", result.title},
                        {"note", result.note},
                        {"samples", result.samples},
                        {"first_step", result.first_step},
                        {"last_step", result.last_step},
                        {"x", result.columns.empty() ? Json() : Json(result.columns[0].name)},
                        {"values", values_as_json(result.values)},
                        {"columns", columns_as_json(result.columns)}};
  }
  return all;
}

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

std::string csv_number(double number) {
  return std::isnan(number) ? "nan" : fmt::format("{}", number);  // never "-nan"
}

std::string value_as_csv(const Quantity& value) {
  return fmt::format("{},{},{},{:d},{}", value.name, csv_number(value.data[0]),
                     csv_number(value.error[0]), value.settled, csv_field(value.units));
}

void print_csv(const std::vector<AnalysisResult>& results, const std::string& name,
               std::vector<std::string> others) {
  const auto found = std::ranges::find(results, name, &AnalysisResult::name);
  if (found == results.end() && name != "values") {
    others.emplace_back("values");
    for (const AnalysisResult& result : results) others.push_back(result.name);
    throw InputError(
        fmt::format("--csv {}: there is no such table: {}", name, suggest(name, others)));
  }
  if (found != results.end() && !found->columns.empty()) {
    print_table(found->columns);
    return;
  }
  fmt::print("analysis,name,value,error,settled,units\n");
  for (const AnalysisResult& result : results) {
    if (found != results.end() && result.name != name) continue;
    for (const Quantity& value : result.values)
      fmt::print("{},{}\n", result.name, value_as_csv(value));
  }
}

}  // namespace loup::cli
