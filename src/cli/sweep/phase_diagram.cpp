#include "cli/sweep/phase_diagram.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/words.hpp"

namespace loup::cli {
namespace {

using Slabs = std::vector<const SeedGroup*>;

constexpr std::string_view kLiquidDensity = ".liquid_density";
constexpr std::string_view kVapourDensity = ".vapour_density";
constexpr std::size_t kLeastTemperatures = 3;

// As shares of Tc. Below the first, the leading term of the scaling law is not enough.
constexpr double kColdestFitted = 0.7;
constexpr double kHottestWanted = 0.85;

/// The thermostat's, or else the measured one.
double temperature_of(const SeedGroup& slab) {
  const Quantity* measured = slab.mean.known_value("temperature");
  return slab.runs[0]->thermostat.value_or(measured != nullptr ? measured->data[0] : kUnknown);
}

/// How closely the temperature follows a key, as the square of their correlation.
double correlation_with_temperature(const Slabs& slabs, const std::string& key) {
  const auto value_in = [&](const SeedGroup* slab) {
    return parse_real(plain_value(slab->mean.point.value_of(key))).value_or(kUnknown);
  };
  const auto count = static_cast<double>(slabs.size());
  double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (const SeedGroup* slab : slabs) {
    const double dx = value_in(slab) - value_in(slabs[0]);
    const double dy = temperature_of(*slab) - temperature_of(*slabs[0]);
    x += dx, y += dy, xx += dx * dx, xy += dx * dy, yy += dy * dy;
  }
  return std::pow(xy - x * y / count, 2) / ((xx - x * x / count) * (yy - y * y / count));
}

/// Empty if the temperatures differ by no more than a thermostat's noise.
std::string temperature_key(const Slabs& slabs, const std::vector<std::string>& keys) {
  constexpr double kLeastRatio = 1.02;
  const auto [coldest, hottest] =
      std::ranges::minmax(slabs, {}, [](const SeedGroup* slab) { return temperature_of(*slab); });
  if (!(temperature_of(*hottest) > kLeastRatio * temperature_of(*coldest))) return {};
  std::string best;
  double highest = 0;
  for (const std::string& key : keys) {
    const double correlation = correlation_with_temperature(slabs, key);
    if (correlation > highest) best = key, highest = correlation;
  }
  return best;
}

/// A key that only goes along with the temperature, such as a longer box for the hotter slabs, does
/// not make another substance. One that is varied at a temperature does, and so does one that has
/// enough temperatures for a fit at each of its values.
bool separates_substances(const Slabs& slabs, const std::string& key, const std::string& heat) {
  std::map<std::string, std::set<std::string>> values_at;
  std::map<std::string, std::set<std::string>> temperatures_at;
  for (const SeedGroup* slab : slabs) {
    const std::string value = plain_value(slab->mean.point.value_of(key));
    const std::string temperature = plain_value(slab->mean.point.value_of(heat));
    values_at[temperature].insert(value);
    temperatures_at[value].insert(temperature);
  }
  return std::ranges::any_of(values_at, [](const auto& one) { return one.second.size() > 1; }) ||
         std::ranges::all_of(temperatures_at, [](const auto& one) {
           return one.second.size() >= kLeastTemperatures;
         });
}

/// The spread of a few seeds may be tiny by chance, which would give a point all the weight.
Estimate density_of(const SeedGroup& slab, const std::string& name) {
  const Quantity* value = slab.mean.known_value(name);
  if (value == nullptr) return {};
  return {value->data[0], std::fmax(value->error[0], slab.error_within_runs(name))};
}

void add_slab(PhaseDiagram& diagram, const SeedGroup& slab) {
  const std::string liquid = diagram.analysis + std::string(kLiquidDensity);
  const std::string vapour = diagram.analysis + std::string(kVapourDensity);
  const Coexistence point{temperature_of(slab), density_of(slab, liquid), density_of(slab, vapour)};
  const auto two_phases = std::ranges::count_if(
      slab.runs, [&](const SweepRow* run) { return run->known_value(liquid) != nullptr; });
  const auto warn = [&](std::string_view cause) {
    diagram.warnings.push_back(
        fmt::format("at a temperature of {:.4g}, {}", point.temperature, cause));
  };
  if (!(point.liquid.value > point.vapour.value))
    return warn("there are no two phases, so it is left out");
  if (two_phases < std::ssize(slab.runs))
    return warn("only some seeds have two phases, so it is left out");
  const auto is_warned_of = [&](const std::string& words) {
    return std::ranges::any_of(slab.mean.warnings, [&](const std::string& warning) {
      return warning.find(words) != std::string::npos;
    });
  };
  if (is_warned_of(fmt::format("analysis {}: ", diagram.analysis)))
    warn("the profile has a warning; see summary.csv");
  if (std::ranges::any_of(slab.runs, &SweepRow::drifts) || is_warned_of(liquid) ||
      is_warned_of(vapour))
    warn("a run drifts or the seeds disagree, so the phases may not be in equilibrium");
  diagram.points.push_back(point);
}

void fit_diagram(PhaseDiagram& diagram, int dimension) {
  const std::vector<Coexistence>& points = diagram.points;
  if (points.size() < kLeastTemperatures) {
    diagram.warnings.push_back(fmt::format("a fit needs two phases at {} temperatures, not {}",
                                           kLeastTemperatures, points.size()));
    return;
  }
  std::size_t& first = diagram.first_fitted;
  const auto is_too_cold = [&] {
    return points[first].temperature < kColdestFitted * diagram.fit->temperature.value;
  };
  diagram.fit = fit_critical_point(points, dimension);
  while (diagram.fit && is_too_cold() && points.size() - first > kLeastTemperatures)
    diagram.fit = fit_critical_point(std::span(points).subspan(++first), dimension);
  if (!diagram.fit) {
    diagram.warnings.emplace_back(
        "the densities do not approach each other as the temperature rises");
    return;
  }
  if (first > 0) {
    diagram.warnings.push_back(fmt::format(
        "temperatures up to {:.4g} are too far below Tc for the scaling law, so they are left out",
        points[first - 1].temperature));
  }
  if (is_too_cold()) {
    diagram.warnings.push_back(fmt::format(
        "the fit includes temperatures below {} Tc, too far for the scaling law; add higher ones",
        kColdestFitted));
  }
  const double reach = points.back().temperature / diagram.fit->temperature.value;
  if (reach < kHottestWanted) {
    diagram.warnings.push_back(fmt::format(
        "the hottest slab is at only {:.2f} Tc, so the fit reaches far beyond its points", reach));
  } else if (reach >= 1) {
    diagram.warnings.emplace_back("the fit puts Tc below a temperature that has two phases");
  }
}

void add_diagrams(std::vector<PhaseDiagram>& all, const std::string& analysis, Slabs slabs,
                  const std::vector<std::string>& keys) {
  const std::string heat = temperature_key(slabs, keys);
  if (heat.empty()) return;
  std::vector<std::string> separating;
  std::ranges::copy_if(keys, std::back_inserter(separating), [&](const std::string& key) {
    return separates_substances(slabs, key, heat);
  });
  std::ranges::stable_sort(slabs, {}, [](const SeedGroup* slab) { return temperature_of(*slab); });
  std::map<std::string, std::size_t> places;
  for (const SeedGroup* slab : slabs) {
    Point shared = slab->mean.point;
    std::erase_if(shared.values, [&](const auto& one) { return !has_key(separating, one.first); });
    const auto [place, is_new] = places.emplace(shared.identity(), all.size());
    if (is_new) all.push_back({analysis, shared});
    add_slab(all[place->second], *slab);
  }
  for (const auto& [identity, place] : places)
    fit_diagram(all[place], slabs[0]->runs[0]->dimension);
}

}  // namespace

std::vector<PhaseDiagram> find_phase_diagrams(const std::vector<SeedGroup>& groups,
                                              const std::vector<std::string>& keys) {
  std::map<std::string, Slabs> by_analysis;
  for (const SeedGroup& group : groups) {
    for (const Quantity& value : group.mean.values) {
      if (value.name.ends_with(kLiquidDensity))
        by_analysis[value.name.substr(0, value.name.rfind('.'))].push_back(&group);
    }
  }
  std::vector<PhaseDiagram> all;
  for (const auto& [analysis, slabs] : by_analysis) add_diagrams(all, analysis, slabs, keys);
  return all;
}

}  // namespace loup::cli
