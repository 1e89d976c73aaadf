// The points of a deck run in this process, each into one H5MD file.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/batch.hpp"
#include "cli/sweep.hpp"
#include "core/machine.hpp"
#include "deck/deck.hpp"
#include "observables/thermo.hpp"
#include "stages/findings.hpp"
#include "stages/provenance.hpp"
#include "stages/staged_run.hpp"

namespace loup::cli {
namespace {

/// Up to this size, one run on each core does more than all cores on one run.
constexpr std::size_t kSmallSystem = 100'000;

/// The last stage's values, those of the analyses, and the warnings of the whole run.
SweepRow sweep_row(std::size_t point, const Findings& found) {
  if (!is_finished(found.stages, found.table)) return {point, {}, {found.state()}};
  const StageAverages& last = found.stages.back();
  SweepRow row{point, last.series, found.warnings()};
  row.values.insert(row.values.end(), last.derived.begin(), last.derived.end());
  for (const AnalysisResult& result : found.analyses) {
    for (const Quantity& value : result.values)
      row.values.emplace_back(value).name = fmt::format("{}.{}", result.name, value.name);
  }
  return row;
}

class SweptDeck final : public SweepInput {
 public:
  SweptDeck(const DeckArguments& deck, const SweepGrid& grid, std::filesystem::path folder)
      : deck_(deck), grid_(grid), folder_(std::move(folder)) {}

  [[nodiscard]] std::filesystem::path output(std::size_t point) const override {
    return folder_ / fmt::format("point-{}.h5md", point);
  }

  [[nodiscard]] double check(std::size_t point, const RunOptions& options) const override {
    Plan plan = plan_of(point);
    if (options.existing == Existing::kRefuse && std::filesystem::exists(plan.output.file)) {
      throw InputError(plan.output.file.string() +
                       " exists; go on with --resume, or start again with --overwrite");
    }
    const double side_by_side =
        plan.system.size() > kSmallSystem ? 1 : usable_memory() / estimate_memory(plan);
    plan.name += fmt::format(", point {}", point);
    check_start(std::move(plan));
    return side_by_side;
  }

  [[nodiscard]] Outcome run(std::size_t point, RunOptions options, bool /*alone*/) const override {
    Plan plan = plan_of(point);
    options.walltime = walltime_left(options.walltime);
    const RunResult result = simulate(std::move(plan), options);
    return {result.finished ? kFinished : kStoppedEarly,
            fmt::format("{} at step {}", result.finished ? "finished" : "stopped", result.step)};
  }

  [[nodiscard]] std::optional<SweepRow> results_of(std::size_t point) const override {
    const Findings found(output(point));
    if (found.parameter("settings") != format_settings(plan_of(point).settings)) return {};
    return sweep_row(point, found);
  }

  [[nodiscard]] std::vector<std::string> columns(const std::vector<SweepRow>& rows) const override {
    const std::vector<std::string> always = Thermo::names({true, false, false});
    std::vector<std::string> names = value_names(rows, always);
    // Scripts may count columns, so the series that came after the first release follow the
    // analyses.
    std::rotate(std::ranges::find(names, "pair_energy"), names.begin() + std::ssize(always),
                names.end());
    return names;
  }

 private:
  [[nodiscard]] Plan plan_of(std::size_t point) const {
    std::vector<std::string> overrides = deck_.overrides;
    for (const std::string& assignment : grid_.assignments(point)) overrides.push_back(assignment);
    try {
      Plan plan = load_deck(deck_.path, overrides);
      plan.output.file = output(point);
      for (std::filesystem::path& other : plan.output.also)
        other = folder_ / fmt::format("point-{}-{}", point, other.filename().string());
      return plan;
    } catch (const InputError& error) {
      throw InputError(fmt::format("point {}: {}", point, error.what()));
    }
  }

  const DeckArguments& deck_;
  const SweepGrid& grid_;
  std::filesystem::path folder_;
};

}  // namespace

std::unique_ptr<SweepInput> sweep_deck(const DeckArguments& deck, const SweepGrid& grid,
                                       const std::filesystem::path& folder) {
  return std::make_unique<SweptDeck>(deck, grid, folder);
}

}  // namespace loup::cli
