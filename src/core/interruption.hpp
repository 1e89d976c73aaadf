#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <thread>

namespace loup {

/// It does not derive from std::exception, so that no handler for errors catches it by mistake.
struct Interrupted {};

/// Lets loops that may run for hours be left early, by an exception from check_interruption().
/// It holds for the threads that are in its Scope, so runs side by side do not disturb each other.
class Interruption {
 public:
  /// `is_due` is asked often, and only on the thread that constructs this.
  explicit Interruption(std::function<bool()> is_due) : ask_(std::move(is_due)) {}

  /// Makes an Interruption apply to this thread while the Scope lives. With null, none applies.
  class Scope {
   public:
    explicit Scope(Interruption* interruption);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Interruption* outer_;
  };

  /// The Interruption that applies to this thread, or null.
  static Interruption* current();

  /// Asks whether it is due, and throws nothing. For a thread that only waits for others.
  void poll();

  /// Throws Interrupted if `is_due` has returned true. If `is_due` itself threw, this throws that.
  void check();

 private:
  std::function<bool()> ask_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::exception_ptr error_;
  std::atomic<bool> is_due_{false};
};

/// Some tenths of a millisecond, in turns of an inner loop.
inline constexpr std::size_t kWorkBetweenChecks = 1 << 16;

/// Throws Interrupted if this thread's work is to be given up. `work` is roughly the turns of inner
/// loops since the last call. Call it only before anything that a checkpoint holds has changed.
void check_interruption(std::size_t work = kWorkBetweenChecks);

/// Runs a loop that may take long, checks for interruption, and sends no messages. All ranks must
/// call it together: these loops are the only places where several ranks can give up a measurement.
void run_long_loop(const std::function<void()>& loop);

/// Runs `work`, and hands each of its long loops to `runner`.
using LongLoopRunner = std::function<void(const std::function<void()>& loop)>;
void with_long_loop_runner(const LongLoopRunner& runner, const std::function<void()>& work);

}  // namespace loup
