#include "parallel/team.hpp"

#include <hwy/cache_control.h>
#include <omp.h>

#include <numeric>
#include <thread>
#include <utility>

#include "core/interruption.hpp"
#include "core/stopwatch.hpp"

namespace loup {
namespace {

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
  call_.dismissed = false;
  std::exception_ptr error;
#pragma omp parallel num_threads(size())
  if (omp_get_thread_num() == 0) {
    try {
      body();
    } catch (...) {
      error = std::current_exception();
    }
    call_.dismissed = true;
    wake_sleepers();
  } else {
    follow(omp_get_thread_num());
  }
  leading_ = false;
  if (error) std::rethrow_exception(error);
}

void Team::run_traced(std::size_t count, const LoopTask& task) {
  std::vector<double>& times = trace_->emplace_back(count);
  Stopwatch watch;
  for (std::size_t item = 0; item < count; ++item) {
    task(item, 0);
    times[item] = watch.lap();
  }
}

void Team::run_loop(const LoopShares& shares, const LoopTask& task) {
  if (trace_ != nullptr) return run_traced(shares.count, task);
  if (!leading_) return lead([&] { run_loop(shares, task); });
  const Loop loop = announce(shares, task);
  work(loop, 0);
  const auto is_done = [&] { return finished_.value.load(std::memory_order_acquire) == started_; };
  // Only if a thread is very late, perhaps because it has no core, are all queues searched.
  if (!spin_until(is_done, 0)) {
    for (std::size_t queue = 1; queue < loop.threads; ++queue) drain(loop, queue, 0);
  }
  while (!spin_until(is_done, 0.01)) {
    if (call_.interruption != nullptr) call_.interruption->poll();
  }
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

Team::Loop Team::announce(const LoopShares& shares, const LoopTask& task) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const bool is_even = shares.bounds.empty();
  const Loop loop{started_ + 1, shares.count, std::min<std::size_t>(size(), shares.count), is_even};
  started_ += loop.count;
  call_.base.store(0, kRelaxed);
  std::atomic_thread_fence(std::memory_order_release);
  if (!is_even && std::exchange(serial_of_bounds_, shares.serial) != shares.serial) {
    for (std::size_t t = 0; t <= loop.threads; ++t) bounds_[t].store(shares.bounds[t], kRelaxed);
  }
  call_.count.store(loop.count, kRelaxed);
  call_.threads.store(loop.threads, kRelaxed);
  call_.is_even.store(is_even, kRelaxed);
  call_.task = &task;
  call_.interruption = Interruption::current();
  call_.base = loop.base;
  if (lowest_asleep_ < loop.threads) wake_sleepers();
  return loop;
}

void Team::wake_sleepers() {
  const std::lock_guard lock(mutex_);
  lowest_asleep_ = std::numeric_limits<std::uint64_t>::max();
  wake_.notify_all();
}

void Team::follow(int thread) {
  Loop loop{0};
  const auto is_called = [&] {
    const std::uint64_t base = call_.base;
    if (base == 0 || base == loop.base) return call_.dismissed.load();
    loop = {base, call_.count, call_.threads, call_.is_even};
    return std::cmp_less(thread, loop.threads) || call_.dismissed;
  };
  const auto is_called_or_asleep = [&] {
    lowest_asleep_ = std::min<std::uint64_t>(lowest_asleep_, thread);
    return is_called();
  };
  while (true) {
    if (!spin_until(is_called, 0.005)) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, is_called_or_asleep);
    }
    if (call_.dismissed) return;
    work(loop, thread);
  }
}

/// After its own share, a thread helps those that are 1, 2, 4 and so on further.
void Team::work(const Loop& loop, int thread) {
  for (std::size_t ahead = 0; ahead < loop.threads; ahead = std::max<std::size_t>(1, 2 * ahead))
    drain(loop, (thread + ahead) % loop.threads, thread);
}

std::uint64_t Team::first_item(const Loop& loop, std::size_t queue) const {
  return loop.is_even ? loop.count * queue / loop.threads
                      : bounds_[queue].load(std::memory_order_relaxed);
}

void Team::drain(const Loop& loop, std::size_t queue, int thread) {
  const std::uint64_t first = first_item(loop, queue);
  const std::uint64_t length = first_item(loop, queue + 1) - first;
  std::atomic_thread_fence(std::memory_order_acquire);
  if (call_.base.load(std::memory_order_relaxed) != loop.base) return;
  std::atomic<std::uint64_t>& ticket = queues_[queue].value;
  std::uint64_t done = 0;
  for (std::uint64_t seen = ticket.load(std::memory_order_relaxed);;) {
    const std::uint64_t next = std::max(seen, loop.base);
    if (next - loop.base >= length) break;
    if (!ticket.compare_exchange_weak(seen, next + 1)) continue;
    run_item(first + next - loop.base, thread);
    seen = next + 1;
    ++done;
  }
  if (done > 0) count_finished(loop, queue, done);
}

void Team::run_item(std::size_t item, int thread) {
  try {
    const Interruption::Scope scope(call_.interruption);
    (*call_.task)(item, thread);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!error_ || item < error_item_) {
      error_ = std::current_exception();
      error_item_ = item;
    }
  }
}

void Team::count_finished(const Loop& loop, std::size_t queue, std::uint64_t items) {
  if (loop.threads > kGroup) {
    const std::size_t first = queue / kGroup * kGroup;
    const std::uint64_t of_group =
        first_item(loop, std::min<std::size_t>(first + kGroup, loop.threads)) -
        first_item(loop, first);
    std::atomic<std::uint64_t>& counter = groups_[queue / kGroup].value;
    if (counter.fetch_add(items) + items < of_group) return;
    counter.store(0, std::memory_order_relaxed);
    items = of_group;
  }
  finished_.value.fetch_add(items, std::memory_order_release);
}

}  // namespace loup
