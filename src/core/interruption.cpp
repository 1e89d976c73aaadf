#include "core/interruption.hpp"

#include <utility>

#include "core/scoped.hpp"

namespace loup {
namespace {

thread_local Interruption* interruption_in_force = nullptr;
thread_local std::size_t unchecked_work = 0;
thread_local const LongLoopRunner* runner_in_force = nullptr;

}  // namespace

Interruption::Scope::Scope(Interruption* interruption)
    : outer_(std::exchange(interruption_in_force, interruption)) {}

Interruption::Scope::~Scope() { interruption_in_force = outer_; }

Interruption* Interruption::current() { return interruption_in_force; }

void Interruption::poll() {
  if (is_due_ || std::this_thread::get_id() != owner_) return;
  try {
    if (ask_()) is_due_ = true;
  } catch (...) {
    error_ = std::current_exception();
    is_due_ = true;
  }
}

void Interruption::check() {
  poll();
  if (!is_due_) return;
  if (error_) std::rethrow_exception(error_);
  throw Interrupted();
}

void check_interruption(std::size_t work) {
  if (interruption_in_force == nullptr || (unchecked_work += work) < kWorkBetweenChecks) return;
  // If this throws, the count stays high, so the remaining items of a parallel loop end at once.
  interruption_in_force->check();
  unchecked_work = 0;
}

void run_long_loop(const std::function<void()>& loop) {
  runner_in_force != nullptr ? (*runner_in_force)(loop) : loop();
}

void with_long_loop_runner(const LongLoopRunner& runner, const std::function<void()>& work) {
  const Scoped scope(runner_in_force, &runner);
  work();
}

}  // namespace loup
