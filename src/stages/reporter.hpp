#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/stopwatch.hpp"
#include "observables/thermo.hpp"
#include "simulation/simulation.hpp"
#include "stages/schedule.hpp"

namespace loup {

/// What a run prints: the thermo table on standard output; progress and a summary on standard
/// error. Progress is a bar on a terminal, and a line now and then in a log.
class Reporter {
 public:
  /// If it is `quiet`, it prints only warnings.
  Reporter(bool enabled, bool quiet, Simulation& simulation, const Schedule& schedule);
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  ~Reporter() { clear_bar(); }

  void note(std::string_view message);
  void warn(std::string_view message);  // unless it is empty
  void start_timing() { clock_.lap(); }

  // These are about the simulation's present step.
  void row(const Thermo& thermo);
  void minimized(const Stage& stage);
  void progress();
  void summary();

 private:
  struct Energy {
    double time;
    double total;
  };
  void clear_bar();
  void warn_unless_relaxed(const Thermo& thermo);

  bool enabled_;
  bool warns_;
  const Stage* unrelaxed_ = nullptr;  // the last stage that warn_unless_relaxed() has named
  bool on_terminal_;
  Simulation& simulation_;
  const Schedule& schedule_;
  std::int64_t first_step_;
  Stopwatch clock_;
  double next_progress_;
  double next_flush_ = 0;
  std::int64_t skipped_ = 0;  // steps that a minimiser did not need
  bool bar_is_shown_ = false;
  std::optional<Energy> first_;
  Energy last_{};
};

}  // namespace loup
