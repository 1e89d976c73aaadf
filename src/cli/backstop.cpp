#include "cli/backstop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <utility>

#include "cli/batch.hpp"
#include "cli/commands.hpp"
#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "parallel/launcher.hpp"
#include "parallel/threads.hpp"
#include "simulation/watchdog.hpp"

namespace loup::cli {
namespace {

constexpr std::chrono::milliseconds kTick{50};

/// How long a request to stop has gone unanswered.
class Wait {
 public:
  void tick(bool counts) {
    const std::clock_t before = std::exchange(cpu_clock_, std::clock());
    const double seconds = watch_.lap();
    if (!counts) return;
    seconds_ += seconds;
    cpu_seconds_ += static_cast<double>(cpu_clock_ - before) / CLOCKS_PER_SEC;
  }

  [[nodiscard]] bool is_too_long(double unsaved_seconds) const {
    constexpr double kLeast = 0.7;
    constexpr double kWorthwhile = 20;  // waiting must save so many times as much work
    // A run that a busy machine or a slow disk has held up may be about to answer.
    constexpr double kLeastWhenHeldUp = 5;
    const double least = cpu_seconds_ > kLeast / 2 ? kLeast : kLeastWhenHeldUp;
    const double head_start = ranks::is_first() ? 0 : 1;  // so that only one rank speaks
    return seconds_ > std::max(least, unsaved_seconds / kWorthwhile) + head_start;
  }

 private:
  Stopwatch watch_;
  std::clock_t cpu_clock_ = std::clock();
  double seconds_ = 0;
  double cpu_seconds_ = 0;
};

}  // namespace

Backstop::Backstop(Input input, double walltime, std::filesystem::path stop_file)
    : input_(input),
      walltime_(walltime),
      stop_file_(std::move(stop_file)),
      signal_(catch_stop_signals()),
      thread_([this](const std::stop_token& ends) { watch(ends); }) {}

void Backstop::watch(const std::stop_token& ends) const {
  unbind_this_thread();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  Wait wait;
  Stopwatch since_file_check;
  std::filesystem::path found;
  while (!sleeper.wait_for(lock, ends, kTick, [&] { return ends.stop_requested(); })) {
    if (since_file_check.seconds() >= Watchdog::kFileCheckInterval) {
      since_file_check.lap();
      found = Watchdog::find_stop_file(stop_file_);
    }
    const bool is_late = walltime_ > 0 && walltime_left(walltime_) <= Watchdog::margin(walltime_);
    const bool is_asked = *signal_ || is_late || !found.empty();
    const Watchdog::Survey runs = Watchdog::survey();
    if (!is_asked) wait = {};
    wait.tick(is_asked && !runs.is_answering);
    if (runs.is_answering || !wait.is_too_long(runs.unsaved_seconds)) continue;

    const bool is_deck = input_ == Input::kDeck;
    const std::string message =
        fmt::format("stopped {} because {}; {}",
                    !is_deck         ? "in the middle of a command"
                    : runs.has_begun ? "in the middle of a step or its output"
                                     : "while setting up",
                    Watchdog::describe_reason(*signal_, found),
                    is_deck ? "go on with --resume, from the last checkpoint if there is one"
                            : "there is no new restart file, and what the command writes may be "
                              "incomplete; --resume goes on from the last checkpoint");
    (ranks::is_first() ? log::info : log::error)(message);
    std::error_code ignored;
    std::filesystem::remove(found, ignored);  // so that the run can be resumed
    launcher::end_all_ranks(kStoppedEarly);
  }
}

}  // namespace loup::cli
