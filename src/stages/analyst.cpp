#include "stages/analyst.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/interruption.hpp"
#include "core/log.hpp"
#include "io/h5md/reader.hpp"
#include "loup/error.hpp"
#include "simulation/strained_copies.hpp"

namespace loup {
namespace {

bool is_due(const Measurement& measurement, std::int64_t step) {
  return step > measurement.last_step() && measurement.plan().next_from(step) == step;
}

}  // namespace

Analyst::Analyst(Simulation& simulation, const std::vector<AnalysisPlan>& plans, Recorder& recorder,
                 std::int64_t last_step)
    : Stateful(simulation.registry(), "analyses"),
      simulation_(simulation),
      recorder_(recorder),
      last_step_(last_step),
      measurements_(plans.begin(), plans.end()) {
  next = simulation.clock.step;
}

void Analyst::keep_earlier_results(const std::filesystem::path& file) {
  if (measurements_.empty() || !ranks::is_first()) return;
  constexpr std::string_view kMark = ".until-";
  for (AnalysisResult& result : H5mdReader(file, H5mdReader::Bonds::kSkip).analyses()) {
    for (const Measurement& measurement : measurements_) {
      const AnalysisPlan& plan = measurement.plan();
      if (plan.name != result.name || plan.next_from(0) <= result.last_step) continue;
      result.name += fmt::format("{}{}", kMark, result.last_step);
      log::warn(
          fmt::format("analysis {} starts afresh in a later stage; its results so far stay as {}",
                      plan.name, result.name));
    }
    if (result.name.find(kMark) != std::string::npos) earlier_.push_back(std::move(result));
  }
}

bool Analyst::observe() {
  const std::int64_t step = simulation_.clock.step;
  if (!take_samples(step) || (step == last_step_ && !record_results())) return false;
  next = step < last_step_ ? last_step_ : kNever;
  for (const Measurement& measurement : measurements_)
    next = std::min(next, measurement.plan().next_from(step + 1));
  return true;
}

Needs Analyst::needs_at(std::int64_t step) const {
  Needs all;
  for (const Measurement& measurement : measurements_) {
    if (!is_due(measurement, step)) continue;
    const Needs needs = measurement.needs();
    all = {.thermo = all.thermo || needs.thermo, .shares = all.shares || needs.shares};
  }
  return all;
}

std::string Analyst::first_due(std::int64_t step) const {
  for (const Measurement& measurement : measurements_) {
    if (is_due(measurement, step)) return measurement.plan().name;
  }
  return {};
}

/// Returns false if the run has to stop before it has them all.
bool Analyst::take_samples(std::int64_t step) {
  if (first_due(step).empty()) return true;
  Sample sample{simulation_.topology(), step, simulation_.clock.time(), simulation_.box()};
  const Needs needs = needs_at(step);
  if (needs.thermo) {
    const Thermo thermo = simulation_.thermo();
    sample.temperature = thermo.temperature;
    sample.pressure = thermo.pressure_tensor;
  }
  sample.particles = &simulation_.particles();
  sample.lists = simulation_.lists();
  sample.make_strain_response = [this] { return make_strain_response(simulation_.engine()); };
  const SharesByBlock shares =
      needs.shares ? simulation_.engine().shares_by_block() : SharesByBlock();
  sample.shares = &shares;
  return simulation_.watchdog().attempt_with_messages([&] {
    bool has_all = true;
    for (Measurement& measurement : measurements_) {
      try {
        if (is_due(measurement, step)) measurement.add(sample, simulation_.team());
      } catch (const Interrupted&) {
        has_all = false;  // the quick ones go on, so that only samples of positions are put off
      }
    }
    if (!has_all) throw Interrupted();
  });
}

bool Analyst::record_results() {
  if (measurements_.empty()) return true;
  std::vector<AnalysisResult> results = earlier_;
  const auto work_out = [&] {
    for (const Measurement& measurement : measurements_) {
      if (measurement.has_begun()) results.push_back(measurement.result());
    }
  };
  // The last sample may have used up one grace period already, so this allows two.
  has_old_results_ = !simulation_.watchdog().attempt_together(work_out, 2 * Watchdog::kGrace);
  if (has_old_results_) return false;
  std::size_t k = earlier_.size();
  for (const Measurement& measurement : measurements_) {
    if (measurement.has_begun()) measurement.join(results[k++]);
  }
  if (ranks::is_first()) recorder_.record_analyses(std::move(results));
  return true;
}

void Analyst::state(Archive& archive) {
  std::vector<std::string> names;
  for (const Measurement& measurement : measurements_) {
    if (measurement.has_begun()) names.push_back(measurement.plan().name);
  }
  std::uint64_t count = names.size();
  archive.value("analyses", count);
  names.resize(count);
  for (std::string& name : names) {
    archive.array("analysis", name);
    const auto found =
        std::ranges::find(measurements_, name, [](const Measurement& m) { return m.plan().name; });
    if (found == measurements_.end())
      throw InputError(
          fmt::format("the checkpoint holds an analysis {}, which this run lacks", name));
    found->state(archive);
    if (found->plan().next_from(0) > found->last_step()) *found = Measurement(found->plan());
  }
}

}  // namespace loup
