#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "core/stopwatch.hpp"
#include "loup/loup.hpp"
#include "simulation/plan.hpp"

namespace loup {

/// Watches the clock, the stop request and the stop file. Timing decides only when to save or
/// stop, never what is computed.
class Watchdog {
 public:
  Watchdog(const RunOptions& options, const OutputPlan& output, std::size_t particles);

  /// How many steps to take before the next look(): about 10 ms worth.
  [[nodiscard]] std::int64_t stride() const { return stride_; }
  /// Several ranks can stop only together, and so only in look().
  [[nodiscard]] bool stop_requested() const { return is_alone_ && has_signal(); }

  /// Call it after every `steps` steps, on all ranks. They then agree on what is due.
  void look(std::int64_t steps);

  /// Empty until the run has to stop.
  [[nodiscard]] const std::string& stop_reason() const { return stop_reason_; }
  [[nodiscard]] bool checkpoint_is_due() const { return checkpoint_is_due_; }
  void note_checkpoint(double seconds_taken);
  /// For a system that has changed its size.
  void expect_particles(std::size_t particles);

 private:
  [[nodiscard]] bool has_signal() const { return stop_ != nullptr && *stop_; }
  void agree();

  bool is_alone_ = ranks::count() == 1;
  const std::atomic<bool>* stop_;
  double walltime_;
  double checkpoint_interval_;
  std::filesystem::path stop_file_;
  Stopwatch clock_;
  double last_look_ = 0;
  double last_file_check_ = -1;
  double last_checkpoint_ = 0;
  double checkpoint_seconds_;
  std::int64_t stride_ = 1;
  bool checkpoint_is_due_ = false;
  std::string stop_reason_;
};

}  // namespace loup
