#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

namespace loup {

/// Thread t starts on the items from shares[t] to shares[t + 1].
using Shares = std::vector<std::size_t>;

/// Splits items into one contiguous run for each thread, of about equal cost.
Shares share_out(std::span<const double> costs, int threads);

/// Likewise for workers of different speeds.
Shares share_out(std::span<const double> costs, std::span<const double> speeds);

/// The seconds that each item of each parallel loop took.
using LoopTrace = std::vector<std::vector<double>>;

/// OpenMP threads that work through the loops of one leading thread.
///
/// Each thread has the same share of a loop every time, which keeps data in its cache, and then
/// takes what is left of the others' shares. A loop ends when its items are done, not when every
/// thread has arrived, so a thread that the system has put to sleep holds nobody up.
class Team {
 public:
  explicit Team(int threads) : workers_(threads) {}

  [[nodiscard]] int size() const { return static_cast<int>(workers_.size()); }

  /// Runs `body` on the calling thread while the others wait for its loops.
  /// Loops outside of this also work, but each starts a parallel region of its own.
  void lead(const std::function<void()>& body);

  /// Calls `task(item, thread)` for all items. If any throw, the lowest item's error is rethrown.
  template <class Task>
  void for_each(const Shares& shares, const Task& task) {
    if ((size() == 1 || shares.back() <= 1) && trace_ == nullptr) {
      for (std::size_t item = 0; item < shares.back(); ++item) task(item, 0);
    } else {
      run_loop(shares, std::cref(task));
    }
  }

  template <class Task>
  void for_each(std::size_t count, const Task& task) {
    Shares shares(size() + 1);
    for (int t = 1; t <= size(); ++t) shares[t] = (count * t + size() - 1) / size();
    for_each(shares, task);
  }

  /// Calls `task(begin, end)` for pieces of [0, count) that do not depend on the thread count.
  template <class Task>
  void for_each_piece(std::size_t count, const Task& task) {
    if (count > 0 && count <= kPiece && trace_ == nullptr) return task(0, count);
    for_each((count + kPiece - 1) / kPiece, [&](std::size_t piece, int) {
      task(piece * kPiece, std::min(count, (piece + 1) * kPiece));
    });
  }

  /// The sum of `term(item, thread)`, added in the order of the items, whoever computed them.
  template <class Sum, class Items, class Term>
  Sum sum(const Items& items, const Term& term) {
    std::vector<Sum> terms(count_of(items));
    for_each(items, [&](std::size_t item, int thread) { terms[item] = term(item, thread); });
    Sum total{};
    for (const Sum& next : terms) total += next;
    return total;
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

  /// While a trace is set, loops run on the leading thread alone and are timed into it.
  void set_trace(LoopTrace* trace) { trace_ = trace; }
  [[nodiscard]] bool is_tracing() const { return trace_ != nullptr; }

 private:
  using LoopTask = std::function<void(std::size_t, int)>;
  static constexpr std::size_t kPiece = 4096;

  struct alignas(128) Worker {
    std::atomic<std::uint64_t> items{0};  // those left: the first in the low half, the end above
    std::atomic<std::uint32_t> calls{0};  // rises when there is something to do
    std::atomic<bool> asleep{false};
    std::mutex mutex;
    std::condition_variable wake;
  };

  template <class Sum, class Term>
  static Sum sum_over(std::size_t begin, std::size_t end, const Term& term) {
    Sum total{};
    for (std::size_t k = begin; k < end; ++k) total += term(k);
    return total;
  }
  static std::size_t count_of(std::size_t count) { return count; }
  static std::size_t count_of(const Shares& shares) { return shares.back(); }
  static void call(Worker& worker);
  void run_loop(const Shares& shares, const LoopTask& task);
  void follow(int thread);
  void work(int thread);

  std::vector<Worker> workers_;
  const LoopTask* task_ = nullptr;
  bool leading_ = false;
  std::atomic<bool> dismissed_{false};
  LoopTrace* trace_ = nullptr;
  std::mutex error_mutex_;
  std::exception_ptr error_;
  std::size_t error_item_ = 0;
  alignas(128) std::atomic<std::size_t> unfinished_{0};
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
