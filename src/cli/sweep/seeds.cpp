#include "cli/sweep/seeds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "core/words.hpp"
#include "stages/deck_changes.hpp"

namespace loup::cli {
namespace {

/// For each value. A row has some twenty that are tested, and a sweep many rows.
constexpr double kFalseAlarmRate = 1e-4;

/// A run's error bar comes from eight blocks or more, so it is itself uncertain.
constexpr double kFreedomOfErrorBar = 7;

/// Differences below this share of a value are rounding, as in a volume that does not change.
constexpr double kRoundingShare = 1e-6;

/// Each run keeps its own value of what is conserved or accumulates, whatever its error bar says.
bool is_comparable_between_seeds(std::string_view name) {
  return !name.starts_with("momentum_") && !name.starts_with("angular_momentum_") &&
         !is_among(name, "total_energy conserved_energy TotEng Econserve Ecouple CPU T/CPU S/CPU");
}

/// The chance that the ratio of two variances with so many degrees of freedom exceeds `ratio`, by
/// Paulson's approximation to the F distribution.
double chance_of_variance_ratio(double ratio, double freedom_above, double freedom_below) {
  const double a = 2 / (9 * freedom_above), b = 2 / (9 * freedom_below);
  const double root = std::cbrt(ratio);
  const double z = ((1 - b) * root - (1 - a)) / std::sqrt(b * root * root + a);
  return std::erfc(z / std::numbers::sqrt2) / 2;
}

/// The squared ratio of the two errors is χ² for each degree of freedom.
bool disagree(const Estimate& mean, double error_within_runs, std::size_t count) {
  if (count < 2 || !(error_within_runs > 0) || mean.error <= kRoundingShare * std::abs(mean.value))
    return false;
  const auto seeds = static_cast<double>(count);
  return chance_of_variance_ratio(std::pow(mean.error / error_within_runs, 2), seeds - 1,
                                  kFreedomOfErrorBar * seeds) < kFalseAlarmRate;
}

std::string name_of_run(const SweepRow& row) {
  const std::string seed = row.point.value_of(kSeedKey);
  return seed.empty() ? fmt::format("point {}", row.point.number) : "seed " + seed;
}

/// Each warning comes once, after the runs that have it unless all do.
std::vector<std::string> merge_warnings(const std::vector<const SweepRow*>& rows) {
  std::vector<std::string> merged;
  std::map<std::string, std::vector<std::string>> runs_with;
  for (const SweepRow* row : rows) {
    for (const std::string& warning : row->warnings) {
      if (!runs_with.contains(warning)) merged.push_back(warning);
      runs_with[warning].push_back(name_of_run(*row));
    }
  }
  for (std::string& warning : merged) {
    if (runs_with[warning].size() < rows.size())
      warning = fmt::format("{}: {}", fmt::join(runs_with[warning], ", "), warning);
  }
  return merged;
}

void combine_values(SeedGroup& group) {
  std::vector<std::string> disagreeing;
  std::vector<std::string> partly_known;
  std::set<std::string> done;
  for (const SweepRow* first : group.runs) {
    for (Quantity value : first->values) {
      if (!done.insert(value.name).second) continue;
      std::vector<Estimate> estimates;
      value.settled = true;
      for (const SweepRow* run : group.runs) {
        const Quantity* own = run->known_value(value.name);
        if (own != nullptr) estimates.push_back({own->data[0], own->error[0]});
        value.settled = value.settled && own != nullptr && own->settled;
      }
      const Estimate mean = mean_of_seeds(estimates);
      value.data = {mean.value};
      value.error = {mean.error};
      if (!estimates.empty() && estimates.size() < group.runs.size())
        partly_known.push_back(value.name);
      if (is_comparable_between_seeds(value.name) &&
          disagree(mean, group.error_within_runs(value.name), estimates.size()))
        disagreeing.push_back(value.name);
      group.mean.values.push_back(std::move(value));
    }
  }
  if (!partly_known.empty()) {
    group.mean.warnings.push_back(fmt::format(
        "known for only some seeds, which may bias the mean: {}", fmt::join(partly_known, ", ")));
  }
  if (disagreeing.empty()) return;
  group.alarms.push_back(fmt::format("the seeds disagree by more than their error bars allow: {}",
                                     fmt::join(disagreeing, ", ")));
}

/// A seed may have been added after the deck was edited. Only its length may differ.
void compare_settings(SeedGroup& group) {
  for (const SweepRow* run : group.runs) {
    for (const Change& change : changes_between(group.runs[0]->settings, run->settings)) {
      if (change.key == kSeedKey || change.key.ends_with("steps")) continue;
      group.alarms.push_back(fmt::format("{} and {} were run with different settings: {}",
                                         name_of_run(*group.runs[0]), name_of_run(*run),
                                         change.text()));
      return;
    }
  }
}

SeedGroup combine_rows(const Point& shared, const std::vector<const SweepRow*>& rows) {
  SeedGroup group{{shared, merge_warnings(rows)}};
  std::map<std::string, const SweepRow*> first_with;
  for (const SweepRow* row : rows) {
    if (row->values.empty()) continue;
    // Copies of one run have no spread, and would give an error bar of 0.
    const auto [first, is_new] = first_with.emplace(fingerprint(*row), row);
    if (is_new) {
      group.runs.push_back(row);
    } else {
      group.mean.warnings.push_back(fmt::format("{} repeats {} exactly, so it is not counted",
                                                name_of_run(*row), name_of_run(*first->second)));
    }
  }
  compare_settings(group);
  combine_values(group);
  group.mean.warnings.insert(group.mean.warnings.end(), group.alarms.begin(), group.alarms.end());
  return group;
}

}  // namespace

double SeedGroup::error_within_runs(std::string_view name) const {
  double variance = 0;
  double count = 0;
  for (const SweepRow* run : runs) {
    if (const Quantity* value = run->known_value(name)) {
      variance += value->error[0] * value->error[0];
      ++count;
    }
  }
  return std::sqrt(variance) / count;
}

std::vector<SeedGroup> combine_seeds(const std::vector<SweepRow>& rows) {
  std::vector<std::pair<Point, std::vector<const SweepRow*>>> sets;
  std::map<std::string, std::size_t> places;
  for (const SweepRow& row : rows) {
    Point shared = row.point;
    std::erase_if(shared.values, [](const auto& one) { return plain_key(one.first) == kSeedKey; });
    const auto [place, is_new] = places.emplace(shared.identity(), sets.size());
    if (is_new) sets.push_back({shared, {}});
    sets[place->second].second.push_back(&row);
  }
  std::vector<SeedGroup> groups;
  groups.reserve(sets.size());
  for (const auto& [shared, members] : sets) groups.push_back(combine_rows(shared, members));
  return groups;
}

Estimate mean_of_seeds(const std::vector<Estimate>& estimates) {
  if (estimates.empty()) return {};
  if (estimates.size() == 1) return estimates[0];
  const auto count = static_cast<double>(estimates.size());
  // Summing differences leaves a value that all seeds share exactly as it is.
  double shift = 0;
  for (const Estimate& one : estimates) shift += (one.value - estimates[0].value) / count;
  const double mean = estimates[0].value + shift;
  double squares = 0;
  for (const Estimate& one : estimates) squares += (one.value - mean) * (one.value - mean);
  return {mean, std::sqrt(squares / (count * (count - 1)))};
}

}  // namespace loup::cli
