#include "stages/reporter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

#include "core/log.hpp"
#include "core/machine.hpp"
#include "stages/plan.hpp"

namespace loup {
namespace {

constexpr double kBarInterval = 0.1;
constexpr double kFirstLogLine = 5;
constexpr double kLongestLogInterval = 600;
constexpr int kBarWidth = 28;

std::string format_duration(double seconds) {
  const std::int64_t whole = std::llround(std::min(seconds, 1e15));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

bool conserves_energy(const Schedule& schedule, const Physics& physics) {
  return !physics.constraints.projects &&
         std::ranges::all_of(schedule.stages(), [&](const Stage& stage) {
           const Method& method = stage.method;
           return !method.minimizer && !method.pair && method.solvents.empty() &&
                  !method.max_move && !method.frozen && !method.has_paths() &&
                  (!method.deformation || physics.constraints.list.empty()) &&
                  method.fields == schedule.stages()[0].method.fields &&
                  std::ranges::all_of(method.fields, &Field::conserves_energy);
         });
}

/// A closed pipe must not end the run, so failures are ignored.
void print(std::FILE* stream, const std::string& text) { std::fputs(text.c_str(), stream); }

}  // namespace

Reporter::Reporter(bool enabled, bool quiet, Simulation& simulation, const Schedule& schedule)
    : enabled_(enabled && !quiet),
      warns_(enabled),
      on_terminal_(isatty(STDERR_FILENO) == 1),
      simulation_(simulation),
      schedule_(schedule),
      first_step_(simulation.clock.step),
      next_progress_(on_terminal_ ? kBarInterval : kFirstLogLine) {}

void Reporter::clear_bar() {
  if (bar_is_shown_) print(stderr, "\r\033[K");
  bar_is_shown_ = false;
}

void Reporter::note(std::string_view message) {
  if (!enabled_) return;
  clear_bar();
  std::fflush(stdout);
  log::info(message);
}

void Reporter::warn(std::string_view message) {
  if (!warns_ || message.empty()) return;
  clear_bar();
  std::fflush(stdout);
  log::warn(message);
}

/// The last step of a stage is judged by minimized().
void Reporter::warn_unless_relaxed(const Thermo& thermo) {
  const std::int64_t step = simulation_.clock.step;
  const Stage& stage = schedule_.stage_before(step);
  if (!stage.method.is_quasistatic() || step == stage.first_step || step == stage.last_step() ||
      thermo.residual_force <= stage.tolerance() || std::exchange(unrelaxed_, &stage) == &stage)
    return;
  clear_bar();
  log::warn(fmt::format(
      "{}: step {} has not reached a minimum, since a force of {:.3g} is left. Raise "
      "minimize.max_steps; the series residual_force shows all such steps",
      stage_title(stage, &stage - schedule_.stages().data()), step, thermo.residual_force));
}

void Reporter::row(const Thermo& thermo) {
  warn_unless_relaxed(thermo);
  if (!enabled_) return;
  const bool had_bar = bar_is_shown_;
  clear_bar();
  last_ = {simulation_.clock.time(), thermo.conserved_energy};
  if (!first_) {
    first_ = last_;
    print(stdout, fmt::format("{:>11} {:>11} {:>13} {:>13} {:>13} {:>13}\n", "step", "time",
                              "temperature", "potential", "total_energy", "pressure"));
  }
  print(stdout, fmt::format("{:11} {:11.8g} {:13.8g} {:13.8g} {:13.8g} {:13.8g}\n",
                            simulation_.clock.step, last_.time, thermo.temperature,
                            thermo.potential_energy, thermo.total_energy, thermo.pressure));
  if (had_bar) next_progress_ = 0;
}

void Reporter::minimized(const Stage& stage) {
  const std::int64_t step = simulation_.clock.step;
  const Thermo thermo = simulation_.thermo();
  const std::int64_t steps = step - stage.first_step;
  const double tolerance = stage.tolerance();
  skipped_ += stage.last_step() - step;
  clear_bar();
  if (thermo.residual_force <= tolerance && stage.method.is_quasistatic()) return;
  if (thermo.residual_force <= tolerance) {
    return note(
        fmt::format("minimised in {} steps, to forces below {:g} and a potential energy of {:.10g} "
                    "per particle",
                    steps, tolerance, thermo.potential_energy));
  }
  log::warn(
      fmt::format("{} has not converged: after {} steps of minimising, some forces are still above "
                  "the tolerance of {:g}. The largest is {:.3g}, at a potential energy of {:.10g} "
                  "per particle",
                  stage_title(stage, &stage - schedule_.stages().data()), steps, tolerance,
                  thermo.residual_force, thermo.potential_energy));
}

void Reporter::progress() {
  if (!enabled_) return;
  const std::int64_t step = simulation_.clock.step;
  const double now = clock_.seconds();
  if (now >= next_flush_) {
    std::fflush(stdout);
    next_flush_ = now + kBarInterval;
  }
  if (now < next_progress_ || step == first_step_) return;
  const std::int64_t last = schedule_.last_step();
  const double done = static_cast<double>(step - schedule_.first_step()) /
                      static_cast<double>(last - schedule_.first_step());
  const double left =
      now * static_cast<double>(last - step) / static_cast<double>(step - first_step_);
  const std::string text = fmt::format("{:3.0f}%  step {} of {}, {} left", std::floor(100 * done),
                                       step, last, format_duration(left));
  if (on_terminal_) {
    const std::string filled(static_cast<std::size_t>(done * kBarWidth), '#');
    print(stderr, fmt::format("\r[{:-<{}}] {}\033[K", filled, kBarWidth, text));
    bar_is_shown_ = true;
    next_progress_ = now + kBarInterval;
  } else {
    note("progress: " + text);
    next_progress_ = now + std::min(now, kLongestLogInterval);
  }
}

void Reporter::summary() {
  const std::int64_t step = simulation_.clock.step;
  const Engine& engine = simulation_.engine();
  if (!enabled_ || step == first_step_) return;
  const double seconds = clock_.seconds();
  const auto steps = static_cast<double>(step - first_step_ - skipped_);
  const auto particles = static_cast<double>(engine.domain().topology().size());
  const Profile& profile = engine.profile();
  note(fmt::format("speed:        {:.4g} million particle-steps/s ({} steps in {:.3g} s)",
                   particles * steps / seconds / 1e6, step - first_step_ - skipped_, seconds));
  std::string phases;
  for (std::size_t k = 0; k < phases_in_use().size(); ++k) {
    phases += fmt::format("{}{} {:.1f}%", k > 0 ? ", " : "", kPhaseNames[k],
                          100 * profile.seconds[k] / profile.total());
  }
  note("time:         " + phases);
  note(profile.builds == 0
           ? "list builds:  0"
           : fmt::format("list builds:  {}, one in {:.1f} steps, in {} blocks", profile.builds,
                         steps / static_cast<double>(profile.builds),
                         engine.domain().directory().cells.size()));
  if (first_ && last_.time > first_->time && conserves_energy(schedule_, engine.physics())) {
    const auto& pair = engine.physics().pair;
    bool jumps = false;
    for_each_type_pair(pair && pair->truncation == Truncation::kCut ? pair->types : 0, [&](int a,
                                                                                           int b) {
      const PairParameters& one = pair->of(a, b);
      jumps = jumps || (one.interacts() &&
                        std::abs(pair->plain_value(a, b, one.cutoff).energy) > 1e-9 * one.epsilon);
    });
    note(fmt::format(
        "energy drift: {:.2g} per particle and unit time{}",
        (last_.total - first_->total) / (last_.time - first_->time),
        jumps ? " (a cut potential does not conserve energy; a shifted one does)" : ""));
  }
  note("peak memory:  " + format_bytes(peak_memory()) +
       (ranks::count() > 1 ? " on the first rank" : ""));
}

}  // namespace loup
