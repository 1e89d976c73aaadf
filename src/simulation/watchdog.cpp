#include "simulation/watchdog.hpp"

#include <algorithm>
#include <array>

namespace loup {
namespace {

constexpr double kLookInterval = 0.01;
constexpr double kFileCheckInterval = 0.25;    // shared file systems dislike more
constexpr double kSlowDiskPerParticle = 2e-6;  // seconds, until a checkpoint has been timed

}  // namespace

Watchdog::Watchdog(const RunOptions& options, const OutputPlan& output, std::size_t particles)
    : stop_(options.stop),
      walltime_(options.walltime),
      checkpoint_interval_(60 * output.checkpoint_minutes),
      stop_file_(output.file.string() + ".stop"),
      checkpoint_seconds_(kSlowDiskPerParticle * static_cast<double>(particles)) {}

void Watchdog::expect_particles(std::size_t particles) {
  checkpoint_seconds_ = kSlowDiskPerParticle * static_cast<double>(particles);
}

void Watchdog::look(std::int64_t steps) {
  const double now = clock_.seconds();
  const double interval = now - last_look_;
  last_look_ = now;
  if (interval > 2 * kLookInterval) stride_ = std::max<std::int64_t>(1, stride_ / 2);
  if (interval < kLookInterval / 2 && steps == stride_) stride_ *= 2;

  checkpoint_is_due_ = checkpoint_interval_ > 0 && now - last_checkpoint_ >= checkpoint_interval_;
  const double reserve =
      std::clamp(walltime_ / 50, 0.1, 60.0) + 2 * (checkpoint_seconds_ + interval);
  if (walltime_ > 0 && now + reserve >= walltime_) stop_reason_ = "the time limit is near";
  if (has_signal()) stop_reason_ = "a signal asked it to";
  if (ranks::is_first() && now - last_file_check_ >= kFileCheckInterval) {
    last_file_check_ = now;
    std::error_code error;
    if (std::filesystem::exists(stop_file_, error)) {
      stop_reason_ = stop_file_.string() + " appeared";
      std::filesystem::remove(stop_file_, error);  // so that the run can be resumed
    }
  }
  if (!is_alone_) agree();
}

void Watchdog::agree() {
  // Timing is the first rank's, and any rank may have a reason to stop.
  std::array<std::int64_t, 3> votes{0, 0, stop_reason_.empty() ? 0 : 1};
  if (ranks::is_first()) votes = {stride_, checkpoint_is_due_ ? 1 : 0, votes[2]};
  ranks::sum(votes);
  stride_ = votes[0];
  checkpoint_is_due_ = votes[1] != 0;
  if (votes[2] == 0) return;
  Message reasons;
  if (!stop_reason_.empty()) reasons.put_array(stop_reason_);
  ranks::gather(std::move(reasons)).take_array(stop_reason_);
}

void Watchdog::note_checkpoint(double seconds_taken) {
  checkpoint_seconds_ = seconds_taken;
  last_look_ = last_checkpoint_ = clock_.seconds();
  checkpoint_is_due_ = false;
}

}  // namespace loup
