#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "core/stopwatch.hpp"
#include "loup/loup.hpp"
#include "parallel/ranks.hpp"

namespace loup {

/// Watches the clock, the stop request and the stop file. Timing decides only when to save or
/// stop, never what is computed.
class Watchdog {
 public:
  static constexpr double kFileCheckInterval = 0.25;  // shared file systems dislike more

  /// How long work may go on once the run has to stop, in case it is nearly done.
  static constexpr double kGrace = 0.25;

  /// The stop file is named after `output`, and without that there is none. With 0 minutes, no
  /// checkpoint ever falls due by the clock.
  Watchdog(const RunOptions& options, const std::filesystem::path& output,
           double checkpoint_minutes);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// How many steps to take before the next look(): about 10 ms worth.
  [[nodiscard]] std::int64_t stride() const { return stride_; }
  /// Several ranks can stop only together, and so only in look().
  [[nodiscard]] bool stop_requested() const { return is_alone_ && has_signal(); }

  /// Call it after every `steps` steps, on all ranks. They then agree on what is due.
  void look(std::int64_t steps);

  /// For steps that may cost far more than those before.
  void expect_other_steps() { stride_ = 1; }
  /// Sets how long a checkpoint is taken to last, until one has been timed.
  void expect_particles(std::size_t particles);

  /// Runs `work` under an Interruption. Returns false if it was given up because the run has to
  /// stop. On several ranks it is never given up, since others may be waiting for its messages.
  bool attempt(const std::function<void()>& work);

  /// Likewise, but collective, for work that sends no messages and checks for interruption in all
  /// its long loops. Returns false on all ranks if any gave up.
  bool attempt_together(const std::function<void()>& work, double grace = kGrace);

  /// Likewise for work that all ranks do together, with messages. Several ranks can give it up only
  /// in those parts that it passes to run_long_loop().
  bool attempt_with_messages(const std::function<void()>& work);

  /// Empty until the run has to stop.
  [[nodiscard]] const std::string& stop_reason() const { return stop_reason_; }
  [[nodiscard]] bool is_out_of_time() const;
  [[nodiscard]] bool checkpoint_is_due() const { return checkpoint_is_due_; }
  void begin_checkpoint() { is_answering_ = true; }
  void note_checkpoint(double seconds_taken);
  /// Says that there is output, and that all work up to now would go into a checkpoint.
  void note_progress();

  /// How the runs of this process stand, for a thread that might end it.
  struct Survey {
    bool has_begun = false;
    bool is_answering = false;   // one is saving, or is in work that it gives up by itself
    double unsaved_seconds = 0;  // the most that a kill would cost one of them
  };
  static Survey survey();

  static std::filesystem::path stop_file_of(const std::filesystem::path& output);
  /// One that has appeared, for a run of this process or else `other`. Only the first rank looks.
  static std::filesystem::path find_stop_file(const std::filesystem::path& other);

  /// The least time to keep in reserve before a limit.
  static double margin(double walltime);
  /// With neither a signal nor a stop file, it is the time limit.
  static std::string describe_reason(bool has_signal, const std::filesystem::path& stop_file);

 private:
  struct Tally {
    bool is_working = false;
    bool gave_up = false;
  };

  [[nodiscard]] bool has_signal() const { return stop_ != nullptr && *stop_; }
  void find_reason(double now, double next_interval);
  [[nodiscard]] bool has_time_to_spare(double now) const;
  void agree();
  void share_reason();
  Tally compare_notes(Tally own);
  bool run_interruptibly(const std::function<void()>& work, double grace);

  bool is_alone_ = ranks::count() == 1;
  const std::atomic<bool>* stop_;
  double walltime_;
  double checkpoint_interval_;
  std::filesystem::path stop_file_;
  Stopwatch clock_;
  double last_look_ = 0;
  double last_file_check_ = -1;
  double last_checkpoint_ = 0;
  double checkpoint_seconds_ = 0;
  std::int64_t stride_ = 1;
  bool checkpoint_is_due_ = false;
  std::string stop_reason_;
  std::optional<double> grace_began_;

  // Other threads read these.
  std::atomic<bool> has_taken_stop_file_{false};
  std::atomic<bool> has_begun_{false};
  std::atomic<bool> is_answering_{false};
  std::atomic<double> grace_ends_{0};
  std::atomic<double> unsaved_seconds_{0};
};

}  // namespace loup
