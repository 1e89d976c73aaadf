#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <mutex>
#include <span>
#include <vector>

namespace loup {

class Interruption;

/// Worker t has the items from shares[t] to shares[t + 1].
using Shares = std::vector<std::size_t>;

/// Splits items into one contiguous run for each thread, of about equal cost.
Shares share_out(std::span<const double> costs, int threads);

/// Likewise for workers of different speeds.
Shares share_out(std::span<const double> costs, std::span<const double> speeds);

/// The seconds that each item of each parallel loop took.
using LoopTrace = std::vector<std::vector<double>>;

/// How the items of a loop are shared among the threads of one Team.
struct LoopShares {
  std::size_t count = 0;
  Shares bounds;             // empty for even shares
  std::uint64_t serial = 0;  // tells the team whether it has seen these bounds before
};

/// OpenMP threads that work through the loops of one leading thread.
///
/// Each thread has the same share of a loop every time, which keeps data in its cache, and then
/// takes what is left of a few others' shares. A loop ends when its items are done, not when every
/// thread has arrived, so a thread that the system has put to sleep holds nobody up.
///
/// The leader's work for a loop does not grow with the team. It starts one by writing one cache
/// line that all watch. The threads count finished items in groups, and it watches the total.
class Team {
 public:
  /// So many threads share a counter of finished items.
  static constexpr int kGroup = 8;

  explicit Team(int threads)
      : queues_(threads), groups_((threads + kGroup - 1) / kGroup), bounds_(threads + 1) {}

  [[nodiscard]] int size() const { return static_cast<int>(queues_.size()); }

  /// Runs `body` on the calling thread while the others wait for its loops.
  /// Loops outside of this also work, but each starts a parallel region of its own.
  void lead(const std::function<void()>& body);

  /// Shares of about equal cost, for many loops over the same items.
  LoopShares share(std::span<const double> costs) {
    const auto threads = static_cast<int>(std::clamp<std::size_t>(costs.size(), 1, size()));
    return {costs.size(), share_out(costs, threads), ++serials_};
  }

  /// Calls `task(item, thread)` for all items. If any throw, the lowest item's error is rethrown.
  template <class Task>
  void for_each(const LoopShares& shares, const Task& task) {
    if ((is_solo() || shares.count <= 1) && trace_ == nullptr) {
      for (std::size_t item = 0; item < shares.count; ++item) task(item, 0);
    } else {
      run_loop(shares, std::cref(task));
    }
  }

  template <class Task>
  void for_each(std::size_t count, const Task& task) {
    for_each(LoopShares{count}, task);
  }

  /// Calls `task(begin, end)` for pieces of [0, count) that do not depend on the thread count.
  template <class Task>
  void for_each_piece(std::size_t count, const Task& task) {
    if (count > 0 && count <= kPiece && trace_ == nullptr) return task(0, count);
    for_each((count + kPiece - 1) / kPiece, [&](std::size_t piece, int) {
      task(piece * kPiece, std::min(count, (piece + 1) * kPiece));
    });
  }

  /// The sums of `term(k)` over the pieces of [0, count).
  template <class Sum, class Term>
  std::vector<Sum> sums_of_pieces(std::size_t count, const Term& term) {
    std::vector<Sum> sums((count + kPiece - 1) / kPiece);
    for_each_piece(count, [&](std::size_t begin, std::size_t end) {
      sums[begin / kPiece] = sum_over<Sum>(begin, end, term);
    });
    return sums;
  }

  /// The ordered sum of `term(k)` over [0, count).
  template <class Sum, class Term>
  Sum sum_pieces(std::size_t count, const Term& term) {
    if (count <= kPiece) return sum_over<Sum>(0, count, term);
    const std::vector<Sum> sums = sums_of_pieces<Sum>(count, term);
    return sum_over<Sum>(0, sums.size(), [&](std::size_t piece) { return sums[piece]; });
  }

  /// While this is set, the leading thread runs all loops alone.
  void set_solo(bool is_solo) { is_solo_ = is_solo; }
  [[nodiscard]] bool is_solo() const { return is_solo_ || size() == 1; }

  /// While a trace is set, loops run on the leading thread alone and are timed into it.
  void set_trace(LoopTrace* trace) { trace_ = trace; }
  [[nodiscard]] bool is_tracing() const { return trace_ != nullptr; }

 private:
  using LoopTask = std::function<void(std::size_t, int)>;
  static constexpr std::size_t kPiece = 4096;

  /// A loop as a thread has read it. Its base is 1 more than the items of all earlier loops.
  struct Loop {
    std::uint64_t base;
    std::uint64_t count;
    std::uint64_t threads;  // those that have a share
    bool is_even;
  };

  /// The loop that is under way. The base is 0 while the leader changes the rest, and a thread
  /// trusts what it has read only if the base is still the same afterwards.
  struct alignas(128) Call {
    std::atomic<std::uint64_t> base{0};
    std::atomic<std::uint64_t> count{0};
    std::atomic<std::uint64_t> threads{0};
    std::atomic<bool> is_even{true};
    std::atomic<bool> dismissed{false};
    // A thread reads these only once it has taken an item, so a late one never sees an old loop's.
    const LoopTask* task = nullptr;
    Interruption* interruption = nullptr;
  };

  struct alignas(128) Counter {
    std::atomic<std::uint64_t> value{0};
  };

  template <class Sum, class Term>
  static Sum sum_over(std::size_t begin, std::size_t end, const Term& term) {
    Sum total{};
    for (std::size_t k = begin; k < end; ++k) total += term(k);
    return total;
  }
  void run_loop(const LoopShares& shares, const LoopTask& task);
  void run_traced(std::size_t count, const LoopTask& task);
  Loop announce(const LoopShares& shares, const LoopTask& task);
  void wake_sleepers();
  void follow(int thread);
  void work(const Loop& loop, int thread);
  void drain(const Loop& loop, std::size_t queue, int thread);
  void run_item(std::size_t item, int thread);
  void count_finished(const Loop& loop, std::size_t queue, std::uint64_t items);
  [[nodiscard]] std::uint64_t first_item(const Loop& loop, std::size_t queue) const;

  Call call_;
  // For each share: a loop's base plus the items taken. It only rises, so nobody has to reset it.
  std::vector<Counter> queues_;
  std::vector<Counter> groups_;  // the finished items of each, until they are all
  Counter finished_;             // the items of all loops
  std::vector<std::atomic<std::uint64_t>> bounds_;  // of the last shares that were not even

  // Only the leader uses these.
  alignas(128) std::uint64_t started_ = 0;  // the items of all loops
  std::uint64_t serials_ = 0;
  std::uint64_t serial_of_bounds_ = 0;
  bool leading_ = false;
  bool is_solo_ = false;
  LoopTrace* trace_ = nullptr;

  alignas(128) std::atomic<std::uint64_t> lowest_asleep_{std::numeric_limits<std::uint64_t>::max()};
  std::mutex mutex_;  // for sleeping, and for the error
  std::condition_variable wake_;
  std::exception_ptr error_;
  std::size_t error_item_ = 0;
};

/// One T for each thread, on cache lines of its own.
template <class T>
class PerThread {
 public:
  explicit PerThread(const Team& team) : slots_(team.size()) {}
  T& operator[](int thread) { return slots_[thread].value; }

 private:
  struct alignas(128) Slot {
    T value{};
  };
  std::vector<Slot> slots_;
};

}  // namespace loup
