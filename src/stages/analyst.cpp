#include "stages/analyst.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/interruption.hpp"
#include "core/log.hpp"
#include "io/h5md/reader.hpp"
#include "loup/error.hpp"
#include "simulation/minimized_copy.hpp"
#include "simulation/strained_copies.hpp"

namespace loup {
namespace {

bool is_due(const Measurement& measurement, std::int64_t step) {
  return step > measurement.last_step() && measurement.plan().next_from(step) == step;
}

}  // namespace

Analyst::Analyst(Simulation& simulation, const std::vector<AnalysisPlan>& plans,
                 const Schedule& schedule, Recorder* recorder)
    : Stateful(simulation.registry(), "analyses"),
      simulation_(simulation),
      schedule_(schedule),
      recorder_(recorder),
      measurements_(plans.begin(), plans.end()) {
  next = simulation.clock.step;
}

void Analyst::replan(std::vector<AnalysisPlan> plans, bool may_keep_samples) {
  std::vector<Measurement> before = std::exchange(measurements_, {});
  for (AnalysisPlan& plan : plans) {
    const auto earlier = std::ranges::find_if(before, [&](const Measurement& one) {
      return one.plan().name == plan.name && plan.next_from(0) <= one.first_step();
    });
    if (earlier == before.end() || !may_keep_samples) {
      measurements_.emplace_back(std::move(plan));
    } else {
      measurements_.emplace_back(std::move(*earlier)).plan() = std::move(plan);
    }
  }
  next = simulation_.clock.step;
}

void Analyst::resize_last() {
  for (Measurement& measurement : measurements_)
    measurement.plan().resize_last(schedule_.last_step());
  next = simulation_.clock.step;
}

void Analyst::spare(std::int64_t old_end, std::int64_t steps) {
  for (Measurement& measurement : measurements_) measurement.plan().spare(old_end, steps);
  next = simulation_.clock.step;
}

const Measurement& Analyst::measurement(std::string_view name) const {
  for (const Measurement& one : measurements_) {
    if (one.plan().name == name) return one;
  }
  throw RunError(fmt::format("there is no analysis {}", name));
}

std::vector<AnalysisResult> Analyst::results() const {
  std::vector<AnalysisResult> results;
  for (const Measurement& measurement : measurements_) {
    if (measurement.has_begun()) results.push_back(measurement.result());
  }
  return results;
}

AnalysisResult Analyst::measure_once(const AnalysisPlan& plan) {
  Measurement measurement(plan);
  SharesByBlock shares;
  measurement.add(make_sample(measurement.needs(), shares), simulation_.team());
  return measurement.result();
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
  if (!take_samples(step) || (schedule_.ends_at(step) && !record_results())) return false;
  next = step < schedule_.last_step() ? schedule_.last_step() : kNever;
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

/// The sample refers to `shares`, which this fills if they are needed.
Sample Analyst::make_sample(const Needs& needs, SharesByBlock& shares) {
  const Clock& clock = simulation_.clock;
  Sample sample{simulation_.topology(), clock.step, clock.time(), simulation_.box()};
  if (needs.thermo) {
    const Thermo thermo = simulation_.thermo();
    sample.temperature = thermo.temperature;
    sample.pressure = thermo.pressure_tensor;
  }
  sample.particles = &simulation_.particles();
  sample.lists = simulation_.lists();
  sample.make_strain_response = [this] { return make_strain_response(simulation_.engine()); };
  sample.find_inherent_structure = [this](const Quench& quench) {
    return find_inherent_structure(simulation_.engine(), quench);
  };
  const Engine& engine = simulation_.engine();
  if (engine.pair_forces() != nullptr) sample.pair = &engine.pair_forces()->model();
  if (const Setpoint* bath = engine.method().bath_temperature())
    sample.bath_temperature = bath->at(engine.tick());
  sample.seed = engine.physics().seed;
  if (needs.shares) shares = simulation_.engine().shares_by_block();
  sample.shares = &shares;
  return sample;
}

/// Returns false if the run has to stop before it has them all.
bool Analyst::take_samples(std::int64_t step) {
  if (first_due(step).empty()) return true;
  SharesByBlock shares;
  const Sample sample = make_sample(needs_at(step), shares);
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
  if (measurements_.empty() || recorder_ == nullptr) return true;
  std::vector<AnalysisResult> all = earlier_;
  const auto work_out = [&] { std::ranges::move(results(), std::back_inserter(all)); };
  // The last sample may have used up one grace period already, so this allows two.
  has_old_results_ = !simulation_.watchdog().attempt_together(work_out, 2 * Watchdog::kGrace);
  if (has_old_results_) return false;
  std::size_t k = earlier_.size();
  for (const Measurement& measurement : measurements_) {
    if (measurement.has_begun()) measurement.join(all[k++]);
  }
  if (ranks::is_first()) recorder_->record_analyses(std::move(all));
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
