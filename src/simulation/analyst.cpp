#include "simulation/analyst.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/interruption.hpp"
#include "core/log.hpp"
#include "io/h5md/reader.hpp"
#include "loup/error.hpp"
#include "simulation/gatherer.hpp"

namespace loup {
namespace {

bool is_due(const Measurement& measurement, std::int64_t step) {
  return step > measurement.last_step() && measurement.plan().next_from(step) == step;
}

}  // namespace

Analyst::Analyst(Engine& engine, Team& team, const std::vector<AnalysisPlan>& plans)
    : Stateful(engine.registry(), "analyses"),
      engine_(engine),
      team_(team),
      measurements_(plans.begin(), plans.end()) {}

void Analyst::keep_earlier_results(const std::filesystem::path& file) {
  if (!has_analyses() || !ranks::is_first()) return;
  constexpr std::string_view kMark = ".until-";
  for (AnalysisResult& result : H5mdReader(file).analyses()) {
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

std::int64_t Analyst::next_after(std::int64_t step) const {
  std::int64_t next = std::numeric_limits<std::int64_t>::max();
  for (const Measurement& measurement : measurements_)
    next = std::min(next, measurement.plan().next_from(step + 1));
  return next;
}

Needs Analyst::needs_at(std::int64_t step) const {
  Needs all;
  for (const Measurement& measurement : measurements_) {
    if (!is_due(measurement, step)) continue;
    const Needs needs = measurement.needs();
    all = {all.positions || needs.positions, all.velocities || needs.velocities,
           all.thermo || needs.thermo, all.shares || needs.shares};
  }
  return all;
}

std::string Analyst::first_due(std::int64_t step) const {
  for (const Measurement& measurement : measurements_) {
    if (is_due(measurement, step)) return measurement.plan().name;
  }
  return {};
}

bool Analyst::observe(std::int64_t step, double time, Watchdog& watchdog) {
  if (first_due(step).empty()) return true;
  Sample sample{engine_.domain().topology(), step, time, engine_.domain().box()};
  const Needs needs = needs_at(step);
  if (needs.thermo) {
    const Thermo thermo = engine_.thermo();
    sample.temperature = thermo.temperature;
    sample.pressure = thermo.pressure_tensor;
  }
  if (needs.positions || needs.velocities || needs.shares) gather(needs, sample);
  return watchdog.attempt_together([&] {
    bool has_all = true;
    for (Measurement& measurement : measurements_) {
      try {
        if (is_due(measurement, step)) measurement.add(sample, team_);
      } catch (const Interrupted&) {
        has_all = false;  // the quick ones go on, so that only samples of positions are put off
      }
    }
    if (!has_all) throw Interrupted();
  });
}

void Analyst::gather(const Needs& needs, Sample& sample) {
  Gatherer::run(engine_, {}, [&](Gatherer& gatherer) {
    if (needs.positions) gatherer.fill(ParticleField::kPosition, position_);
    if (needs.positions) gatherer.fill(ParticleField::kImage, image_);
    if (needs.velocities) gatherer.fill(ParticleField::kVelocity, velocity_);
    if (needs.shares) gatherer.fill(ParticleField::kShare, share_);
  });
  sample.position = position_;
  sample.image = image_;
  sample.velocity = velocity_;
  sample.share = share_;
}

std::vector<AnalysisResult> Analyst::results() const {
  std::vector<AnalysisResult> results = earlier_;
  for (const Measurement& measurement : measurements_) {
    if (measurement.has_begun()) results.push_back(measurement.result());
  }
  return results;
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
