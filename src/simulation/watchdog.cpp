#include "simulation/watchdog.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "core/interruption.hpp"

namespace loup {
namespace {

constexpr double kLookInterval = 0.01;
constexpr double kSlowDiskPerParticle = 2e-6;  // seconds, until a checkpoint has been timed

std::mutex watchdogs_mutex;
std::vector<const Watchdog*> watchdogs;  // a sweep has several

bool is_there(const std::filesystem::path& stop_file) {
  std::error_code error;
  return ranks::is_first() && std::filesystem::exists(stop_file, error);
}

}  // namespace

Watchdog::Watchdog(const RunOptions& options, const std::filesystem::path& output,
                   double checkpoint_minutes)
    : stop_(options.stop),
      walltime_(options.walltime),
      checkpoint_interval_(60 * checkpoint_minutes),
      stop_file_(output.empty() ? output : stop_file_of(output)) {
  const std::lock_guard lock(watchdogs_mutex);
  watchdogs.push_back(this);
}

Watchdog::~Watchdog() {
  const std::lock_guard lock(watchdogs_mutex);
  std::erase(watchdogs, this);
}

void Watchdog::expect_particles(std::size_t particles) {
  checkpoint_seconds_ = kSlowDiskPerParticle * static_cast<double>(particles);
}

void Watchdog::look(std::int64_t steps) {
  const double now = clock_.seconds();
  const double interval = now - last_look_;
  last_look_ = now;
  if (interval > 2 * kLookInterval) {
    const double fitting = static_cast<double>(stride_) * kLookInterval / interval;
    stride_ = std::max<std::int64_t>(1, static_cast<std::int64_t>(fitting));
  }
  if (interval < kLookInterval / 2 && steps == stride_) stride_ *= 2;
  if (steps == 0) expect_other_steps();  // a script's command has run, and may have changed them

  unsaved_seconds_.store(now - last_checkpoint_, std::memory_order_relaxed);
  checkpoint_is_due_ = checkpoint_interval_ > 0 && now - last_checkpoint_ >= checkpoint_interval_;
  find_reason(now, interval);
  if (!is_alone_) agree();
}

void Watchdog::find_reason(double now, double next_interval) {
  if (now - last_file_check_ >= kFileCheckInterval) {
    last_file_check_ = now;
    if (is_there(stop_file_)) {
      stop_reason_ = describe_reason(false, stop_file_);
      has_taken_stop_file_ = true;
      std::error_code error;
      std::filesystem::remove(stop_file_, error);  // so that the run can be resumed
    }
  }
  const double reserve = margin(walltime_) + 2 * (checkpoint_seconds_ + next_interval);
  if (stop_reason_.empty() && (has_signal() || (walltime_ > 0 && now + reserve >= walltime_)))
    stop_reason_ = describe_reason(has_signal(), {});
}

void Watchdog::agree() {
  // The first rank's clock decides what is due, but any rank may have a reason to stop.
  std::array<std::int64_t, 3> votes{0, 0, stop_reason_.empty() ? 0 : 1};
  if (ranks::is_first()) votes = {stride_, checkpoint_is_due_ ? 1 : 0, votes[2]};
  ranks::sum(votes);
  stride_ = votes[0];
  checkpoint_is_due_ = votes[1] != 0;
  if (votes[2] != 0) share_reason();
}

void Watchdog::share_reason() {
  Message reasons;
  if (!stop_reason_.empty()) reasons.put_array(stop_reason_);
  ranks::gather(std::move(reasons)).take_array(stop_reason_);
}

/// Collective. It also passes on any rank's reason to stop.
Watchdog::Tally Watchdog::compare_notes(Tally own) {
  find_reason(clock_.seconds(), 0);
  std::array<std::int64_t, 3> votes{own.is_working ? 1 : 0, own.gave_up ? 1 : 0,
                                    stop_reason_.empty() ? 0 : 1};
  ranks::sum(votes);
  if (votes[2] != 0) share_reason();
  return {votes[0] != 0, votes[1] != 0};
}

/// A run stops some time before its limit, in order to save itself. Computing the results of
/// analyses for that last checkpoint may use part of this reserve.
bool Watchdog::has_time_to_spare(double now) const {
  return is_answering_ && is_out_of_time() && !has_signal() &&
         now + margin(walltime_) / 2 + checkpoint_seconds_ < walltime_;
}

bool Watchdog::run_interruptibly(const std::function<void()>& work, double grace) {
  std::optional<double> last_asked;
  Interruption interruption([&] {
    const double now = clock_.seconds();
    if (!last_asked) last_asked = now;
    if (now - *last_asked < kLookInterval) return false;
    last_asked = now;
    compare_notes({.is_working = true});
    if (stop_reason_.empty()) return false;
    if (!grace_began_) grace_began_ = now;
    grace_ends_ = *grace_began_ + grace;
    return now >= grace_ends_ && !has_time_to_spare(now);
  });
  const Interruption::Scope scope(&interruption);
  try {
    work();
    return true;
  } catch (const Interrupted&) {
    return false;
  }
}

bool Watchdog::attempt(const std::function<void()>& work) {
  if (is_alone_) return run_interruptibly(work, kGrace);
  work();
  return true;
}

bool Watchdog::attempt_together(const std::function<void()>& work, double grace) {
  const bool was_answering = is_answering_.exchange(true);
  const Tally own{.gave_up = !run_interruptibly(work, grace)};
  Tally all = own;
  // Ranks that are done keep answering those that are not, so that a signal to any one is heard.
  if (!is_alone_) {
    do all = compare_notes(own);
    while (all.is_working);
  }
  note_progress();
  is_answering_ = was_answering || all.gave_up;
  return !all.gave_up;
}

bool Watchdog::attempt_with_messages(const std::function<void()>& work) {
  if (is_alone_) return attempt_together(work);
  const auto run_loop_together = [this](const std::function<void()>& loop) {
    if (!attempt_together(loop)) throw Interrupted();
  };
  try {
    with_long_loop_runner(run_loop_together, work);
    return true;
  } catch (const Interrupted&) {
    return false;
  }
}

bool Watchdog::is_out_of_time() const { return stop_reason_ == describe_reason(false, {}); }

void Watchdog::note_checkpoint(double seconds_taken) {
  checkpoint_seconds_ = seconds_taken;
  last_look_ = last_checkpoint_ = clock_.seconds();
  checkpoint_is_due_ = false;
  unsaved_seconds_ = 0;
  is_answering_ = !stop_reason_.empty();
}

void Watchdog::note_progress() {
  has_begun_ = true;
  unsaved_seconds_ = clock_.seconds() - last_checkpoint_;
}

Watchdog::Survey Watchdog::survey() {
  const std::lock_guard lock(watchdogs_mutex);
  Survey all;
  for (const Watchdog* run : watchdogs) {
    // Work that has heard the request goes on by choice until its grace ends, and is not stuck.
    const bool is_answering = run->is_answering_ || run->clock_.seconds() < run->grace_ends_;
    all = {all.has_begun || run->has_begun_, all.is_answering || is_answering,
           std::max<double>(all.unsaved_seconds, run->unsaved_seconds_)};
  }
  return all;
}

std::filesystem::path Watchdog::stop_file_of(const std::filesystem::path& output) {
  return output.string() + ".stop";
}

std::filesystem::path Watchdog::find_stop_file(const std::filesystem::path& other) {
  const std::lock_guard lock(watchdogs_mutex);
  for (const Watchdog* run : watchdogs) {
    if (run->has_taken_stop_file_ || is_there(run->stop_file_)) return run->stop_file_;
  }
  return watchdogs.empty() && is_there(other) ? other : std::filesystem::path();
}

double Watchdog::margin(double walltime) { return std::clamp(walltime / 50, 0.1, 60.0); }

std::string Watchdog::describe_reason(bool has_signal, const std::filesystem::path& stop_file) {
  if (!stop_file.empty()) return stop_file.string() + " appeared";
  return has_signal ? "a signal asked it to" : "the time limit is near";
}

}  // namespace loup
