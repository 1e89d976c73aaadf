#include "cli/sweep/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/json.hpp"
#include "cli/results.hpp"
#include "cli/sweep/csv.hpp"
#include "cli/sweep/curves.hpp"
#include "cli/sweep/phase_diagram.hpp"
#include "cli/sweep/record.hpp"
#include "core/log.hpp"

namespace loup::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kSummaryFormat = 1;

/// As in "T=0.7, rho=0.8".
std::string values_in_words(const Point& point) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : point.values) parts.push_back(fmt::format("{}={}", key, value));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string summary_table(const std::vector<SeedGroup>& groups,
                          const std::vector<std::string>& keys,
                          const std::vector<std::string>& names) {
  Cells header = keys;
  header.emplace_back("seeds");
  add_result_headings(header, names);
  std::string text = csv_line(header);
  for (const SeedGroup& group : groups) {
    Cells cells = key_cells(group.mean.point, keys);
    cells.push_back(std::to_string(group.runs.size()));
    add_results(cells, group.mean, names);
    text += csv_line(cells);
  }
  return text;
}

std::string critical_table(const std::vector<PhaseDiagram>& diagrams,
                           std::vector<std::string> keys) {
  std::erase_if(keys, [&](const std::string& key) {
    return std::ranges::all_of(
        diagrams, [&](const PhaseDiagram& one) { return one.shared.value_of(key).empty(); });
  });
  Cells header = keys;
  header.insert(header.end(), {"analysis", "critical_temperature", "critical_temperature_error",
                               "critical_density", "critical_density_error", "exponent",
                               "amplitude", "diameter_slope", "temperatures", "warnings"});
  std::string text = csv_line(header);
  for (const PhaseDiagram& diagram : diagrams) {
    Cells cells = key_cells(diagram.shared, keys);
    cells.push_back(diagram.analysis);
    if (const std::optional<CriticalFit>& fit = diagram.fit) {
      add_value_and_error(cells, fit->temperature.value, fit->temperature.error);
      add_value_and_error(cells, fit->density.value, fit->density.error);
      for (const double number : {fit->exponent, fit->amplitude, fit->diameter_slope})
        cells.push_back(csv_number(number));
      cells.push_back(std::to_string(diagram.points.size() - diagram.first_fitted));
    }
    cells.resize(header.size());
    cells.back() = fmt::format("{}", fmt::join(diagram.warnings, " | "));
    text += csv_line(cells);
  }
  return text;
}

void log_critical_point(const PhaseDiagram& diagram) {
  const std::string values = values_in_words(diagram.shared);
  const std::string title = fmt::format("critical point from {}{}{}", diagram.analysis,
                                        values.empty() ? "" : " at ", values);
  if (const std::optional<CriticalFit>& fit = diagram.fit) {
    log::info(fmt::format("{}: temperature {}, density {}", title,
                          rounded_to_error(fit->temperature.value, fit->temperature.error),
                          rounded_to_error(fit->density.value, fit->density.error)));
  }
  for (const std::string& warning : diagram.warnings)
    log::warn(fmt::format("{}: {}", title, warning));
}

Json description_of(const Quantity& quantity) {
  return {{"label", quantity.label},
          {"units", quantity.units},
          {"legend", quantity.legend},
          {"scale", quantity.scale}};
}

/// The points as they have gone into the fit, whose own numbers are in critical-point.csv.
Json diagram_as_json(const PhaseDiagram& diagram) {
  Json json = {{"first_fitted", diagram.first_fitted}, {"points", Json::array()}};
  for (const auto& [temperature, liquid, vapour] : diagram.points)
    json["points"].push_back({temperature, liquid.value, liquid.error, vapour.value, vapour.error});
  return json;
}

/// What a plot needs to know beside the tables.
std::string describe_tables(const std::vector<SweepRow>& rows,
                            const std::vector<SweptCurves>& curves,
                            const std::vector<PhaseDiagram>& diagrams) {
  Json json = {{"format", kSummaryFormat}, {"units", ""},
               {"dimension", 3},           {"values", Json::object()},
               {"curves", Json::object()}, {"phase_diagrams", Json::array()}};
  for (const SweepRow& row : rows) {
    for (const Quantity& value : row.values) {
      Json& known = json["values"][value.name];
      if (known.is_null()) known = description_of(value);
      if (known["legend"] != value.legend) known["legend"] = value.name;  // it must hold for all
    }
    if (row.units.empty()) continue;
    json["units"] = row.units;
    json["dimension"] = row.dimension;
  }
  for (const SweptCurves& one : curves) {
    Json columns = Json::object();
    for (const Quantity& column : one.columns) columns[column.name] = description_of(column);
    json["curves"][one.name] = {{"title", one.title}, {"columns", columns}};
  }
  for (const PhaseDiagram& diagram : diagrams)
    json["phase_diagrams"].push_back(diagram_as_json(diagram));
  return format_json(json);
}

}  // namespace

void save_summary(const fs::path& folder, std::vector<std::string> keys,
                  const std::vector<SweepRow>& rows, const std::vector<std::string>& names) {
  std::erase_if(keys, [](const std::string& key) { return plain_key(key) == kSeedKey; });
  const std::vector<SeedGroup> groups = combine_seeds(rows);
  save_sweep_file(folder / "summary.csv", summary_table(groups, keys, names));
  for (const SeedGroup& group : groups) {
    const std::string values = values_in_words(group.mean.point);
    for (const std::string& alarm : group.alarms)
      log::warn(fmt::format("{}{}{}", values, values.empty() ? "" : ": ", alarm));
  }

  const std::vector<SweptCurves> curves = combine_curves(groups, keys);
  if (!curves.empty()) fs::create_directories(folder / "curves");
  for (const SweptCurves& one : curves)
    save_sweep_file(folder / "curves" / (one.name + ".csv"), one.csv);

  const std::vector<PhaseDiagram> diagrams = find_phase_diagrams(groups, keys);
  if (diagrams.empty()) {
    fs::remove(folder / "critical-point.csv");
  } else {
    save_sweep_file(folder / "critical-point.csv", critical_table(diagrams, keys));
  }
  for (const PhaseDiagram& diagram : diagrams) log_critical_point(diagram);
  save_sweep_file(folder / "summary.json", describe_tables(rows, curves, diagrams));
}

}  // namespace loup::cli
