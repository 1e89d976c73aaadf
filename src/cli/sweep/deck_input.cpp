// The points of a deck run in this process, each into one H5MD file.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/batch.hpp"
#include "cli/sweep/input.hpp"
#include "core/machine.hpp"
#include "deck/deck.hpp"
#include "observables/thermo.hpp"
#include "stages/deck_changes.hpp"
#include "stages/findings.hpp"
#include "stages/provenance.hpp"
#include "stages/staged_run.hpp"

namespace loup::cli {
namespace {

/// Up to this size, one run on each core does more than all cores on one run.
constexpr std::size_t kSmallSystem = 100'000;

/// The last stage's values, the results of the analyses, and the warnings of the whole run.
SweepRow sweep_row(const Point& point, const Findings& found) {
  if (!is_finished(found.stages, found.table)) return {point, {found.state()}};
  const StageAverages& last = found.stages.back();
  SweepRow row{point, found.warnings(), last.series};
  row.values.insert(row.values.end(), last.derived.begin(), last.derived.end());
  for (const AnalysisResult& result : found.analyses) {
    for (const Quantity& value : result.values)
      row.values.emplace_back(value).name = fmt::format("{}.{}", result.name, value.name);
    // What one particle does in one run says nothing about the particle of that id in another.
    if (!result.columns.empty() && result.columns[0].name != "id")
      row.curves.emplace_back(result).values.clear();
  }
  row.units = found.file.header().units;
  Frame frame;
  found.file.read_frame(0, frame);
  row.dimension = frame.box.dimension;
  if (last.ensemble.name == "nvt") row.thermostat = last.ensemble.temperature;
  row.drifts = !last.drifting.empty();
  return row;
}

/// A table of a list goes by its number or its name, and the only one by neither.
Setup setup_of_deck(Settings settings, const std::string& resolved_deck) {
  Setup setup{std::move(settings)};
  const Settings keys = keys_of_deck(resolved_deck);
  for (const auto& [key, value] : keys) setup.values.emplace(plain_key(key), value);
  for (const auto& [key, value] : keys) {
    const std::string list = key.substr(0, key.find('.') + 1);
    const std::size_t end = key.find_first_not_of("0123456789", list.size());
    if (list.empty() || end == list.size() || end == std::string::npos) continue;
    const std::string name = plain_value(setup.value_of(key.substr(0, end) + ".name"));
    if (!name.empty()) setup.values.emplace(list + name + key.substr(end), value);
    const auto second = setup.values.lower_bound(list + "2.");
    if (second == setup.values.end() || !second->first.starts_with(list + "2."))
      setup.values.emplace(list + key.substr(end + 1), value);
  }
  return setup;
}

class SweptDeck final : public SweepInput {
 public:
  SweptDeck(SweepSource deck, std::filesystem::path folder)
      : deck_(std::move(deck)), folder_(std::move(folder)) {}

  [[nodiscard]] std::filesystem::path output(std::size_t point) const override {
    return folder_ / fmt::format("point-{}.h5md", point);
  }

  [[nodiscard]] Setup stored_setup(std::size_t point) const override {
    Parameters parameters = H5mdReader(output(point), H5mdReader::Bonds::kSkip).parameters();
    return setup_of_deck(parse_settings(parameters["settings"]), parameters["deck"]);
  }

  [[nodiscard]] SweepRow results_of(const Point& point) const override {
    return sweep_row(point, Findings(output(point.number)));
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

  [[nodiscard]] Setup wanted_setup(const Point& point) const override {
    const Plan plan = plan_of(point);
    return setup_of_deck(parse_settings(format_settings(plan.settings)), plan.resolved_deck);
  }

  /// The reader of decks throws, with a suggestion.
  [[nodiscard]] std::vector<std::string> unknown_keys(const Point& point) const override {
    static_cast<void>(plan_of(point));
    return {};
  }

  [[nodiscard]] std::vector<std::string> result_names(const Point& point) const override {
    std::vector<std::string> names = Thermo::names({true, true, true}, true);
    names.insert(names.end(), {"heat_capacity_v", "heat_capacity_p", "compressibility",
                               "thermal_expansion", std::string(Thermo::kSwapAcceptance)});
    for (const AnalysisPlan& analysis : plan_of(point).analyses) names.push_back(analysis.name);
    return names;
  }

  [[nodiscard]] double check(const Point& point, const RunOptions& options) const override {
    Plan plan = plan_of(point);
    if (options.existing == Existing::kRefuse && std::filesystem::exists(plan.output.file)) {
      throw InputError(plan.output.file.string() +
                       " exists; go on with --resume, or start again with --overwrite");
    }
    const double side_by_side =
        plan.system.size() > kSmallSystem ? 1 : usable_memory() / estimate_memory(plan);
    plan.name += ", " + point.title();
    check_start(std::move(plan));
    return side_by_side;
  }

  [[nodiscard]] Outcome run(const Point& point, RunOptions options, bool /*alone*/) const override {
    Plan plan = plan_of(point);
    options.walltime = walltime_left(options.walltime);
    const RunResult result = simulate(std::move(plan), options);
    return {result.finished ? kFinished : kStoppedEarly,
            fmt::format("{} at step {}", result.finished ? "finished" : "stopped", result.step)};
  }

 private:
  [[nodiscard]] Plan plan_of(const Point& point) const {
    std::vector<std::string> overrides = deck_.overrides;
    for (const auto& [key, value] : point.values)
      overrides.push_back(fmt::format("{}={}", key, value));
    try {
      Plan plan = load_deck(deck_.path_from_here(), overrides);
      plan.output.file = output(point.number);
      for (std::filesystem::path& other : plan.output.also)
        other = folder_ / fmt::format("point-{}-{}", point.number, other.filename().string());
      return plan;
    } catch (const InputError& error) {
      // The reader of decks takes all overrides for those of --set.
      std::string_view cause = error.what();
      for (const auto& [key, value] : point.values) {
        if (cause.starts_with(fmt::format("--set {}=", key))) cause.remove_prefix(6);
      }
      throw InputError(fmt::format("{}: {}", point.title(), cause));
    }
  }

  SweepSource deck_;
  std::filesystem::path folder_;
};

}  // namespace

std::unique_ptr<SweepInput> sweep_deck(const SweepSource& deck,
                                       const std::filesystem::path& folder) {
  return std::make_unique<SweptDeck>(deck, folder);
}

}  // namespace loup::cli
