#include "parallel/team.hpp"

#include <hwy/cache_control.h>
#include <omp.h>

#include <numeric>
#include <optional>
#include <thread>
#include <utility>

#include "core/interruption.hpp"
#include "core/stopwatch.hpp"

namespace loup {
namespace {

constexpr std::uint64_t kLowHalf = 0xFFFFFFFF;
constexpr std::uint64_t kHighOne = kLowHalf + 1;

/// Owners take from the front and helpers from the back, so the same few items change hands.
std::optional<std::size_t> take(std::atomic<std::uint64_t>& items, bool from_front) {
  std::uint64_t left = items.load(std::memory_order_relaxed);
  while ((left & kLowHalf) < left / kHighOne) {
    if (items.compare_exchange_weak(left, from_front ? left + 1 : left - kHighOne)) {
      return from_front ? left & kLowHalf : left / kHighOne - 1;
    }
  }
  return {};
}

/// Spins briefly, then offers the core to other threads. Gives up after `patience` seconds.
template <class Condition>
bool spin_until(const Condition& condition, double patience) {
  for (int spin = 0; spin < 400; ++spin) {
    if (condition()) return true;
    hwy::Pause();
  }
  for (const Stopwatch waited; waited.seconds() < patience; std::this_thread::yield()) {
    if (condition()) return true;
  }
  return false;
}

}  // namespace

Shares share_out(std::span<const double> costs, int threads) {
  return share_out(costs, std::vector(threads, 1.0));
}

Shares share_out(std::span<const double> costs, std::span<const double> speeds) {
  const double per_speed = std::accumulate(costs.begin(), costs.end(), 0.0) /
                           std::accumulate(speeds.begin(), speeds.end(), 0.0);
  Shares shares(speeds.size() + 1, costs.size());
  std::size_t item = 0;
  double before = 0;
  double due = 0;
  for (std::size_t worker = 0; worker < speeds.size(); due += per_speed * speeds[worker++]) {
    while (item < costs.size() && before + costs[item] / 2 < due) before += costs[item++];
    shares[worker] = item;
  }
  return shares;
}

void Team::lead(const std::function<void()>& body) {
  if (leading_ || size() == 1) return body();
  leading_ = true;
  dismissed_ = false;
  std::exception_ptr error;
#pragma omp parallel num_threads(size())
  if (omp_get_thread_num() == 0) {
    try {
      body();
    } catch (...) {
      error = std::current_exception();
    }
    dismissed_ = true;
    for (Worker& worker : workers_) call(worker);
  } else {
    follow(omp_get_thread_num());
  }
  leading_ = false;
  if (error) std::rethrow_exception(error);
}

void Team::run_loop(const Shares& shares, const LoopTask& task) {
  if (trace_ != nullptr) {
    std::vector<double>& times = trace_->emplace_back(shares.back());
    Stopwatch watch;
    for (std::size_t item = 0; item < times.size(); ++item) {
      task(item, 0);
      times[item] = watch.lap();
    }
    return;
  }
  if (!leading_) return lead([&] { run_loop(shares, task); });
  Interruption* const interruption = Interruption::current();
  const auto interruptible = [&](std::size_t item, int thread) {
    const Interruption::Scope scope(interruption);
    task(item, thread);
  };
  const LoopTask wrapped = std::cref(interruptible);
  // A thread reads task_ only after it has taken an item, so a late one never sees an old loop.
  task_ = interruption != nullptr ? &wrapped : &task;
  unfinished_.store(shares.back(), std::memory_order_relaxed);
  for (int t = 0; t < size(); ++t) {
    workers_[t].items.store(shares[t] + shares[t + 1] * kHighOne, std::memory_order_release);
  }
  for (int t = 1; t < size(); ++t) {
    if (shares[t] < shares[t + 1]) call(workers_[t]);
  }
  work(0);
  while (!spin_until([&] { return unfinished_.load(std::memory_order_acquire) == 0; }, 0.01)) {
    if (interruption != nullptr) interruption->poll();
  }
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void Team::call(Worker& worker) {
  ++worker.calls;
  if (worker.asleep) {
    const std::lock_guard lock(worker.mutex);
    worker.wake.notify_one();
  }
}

void Team::follow(int thread) {
  Worker& self = workers_[thread];
  for (std::uint32_t answered = self.calls; !dismissed_; answered = self.calls) {
    work(thread);
    const auto called = [&] { return self.calls != answered; };
    if (spin_until(called, 0.005)) continue;
    std::unique_lock lock(self.mutex);
    self.asleep = true;
    self.wake.wait(lock, called);
    self.asleep = false;
  }
}

void Team::work(int thread) {
  for (int ahead = 0; ahead < size(); ++ahead) {
    std::size_t done = 0;
    while (const auto item = take(workers_[(thread + ahead) % size()].items, ahead == 0)) {
      try {
        (*task_)(*item, thread);
      } catch (...) {
        const std::lock_guard lock(error_mutex_);
        if (!error_ || *item < error_item_) {
          error_ = std::current_exception();
          error_item_ = *item;
        }
      }
      ++done;
    }
    if (done > 0 && unfinished_.fetch_sub(done, std::memory_order_release) == done) return;
  }
}

}  // namespace loup
