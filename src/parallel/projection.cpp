#include "parallel/projection.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <thread>

#include "core/buffer.hpp"
#include "core/stopwatch.hpp"

namespace loup {
namespace {

constexpr double kSecondsOfProbe = 0.02;

/// The median of the times that `probe` returns, which is proof against a few interruptions.
template <class Probe>
double median_of(const Probe& probe) {
  std::vector<double> times;
  for (const Stopwatch watch; times.size() < 3 || watch.seconds() < kSecondsOfProbe;)
    times.push_back(probe());
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// Lets two threads take turns at `act(thread)`, and returns the seconds of one turn.
template <class Act>
double time_of_turn(Team& team, int turns, const Act& act) {
  alignas(128) std::atomic<int> turn{0};
  Stopwatch watch;
  team.for_each(2, [&](std::size_t item, int) {
    // The first two turns wait for both threads to arrive, and are not timed.
    for (auto mine = static_cast<int>(item); mine < turns + 2; mine += 2) {
      for (int spins = 1; turn.load(std::memory_order_acquire) != mine; ++spins) {
        if (spins % 100'000 == 0) std::this_thread::yield();  // the other may have no core
      }
      if (mine == 2) watch.lap();
      act(item);
      turn.store(mine + 1, std::memory_order_release);
    }
  });
  return watch.seconds() / turns;
}

/// When the last of several threads has had its turn at a counter, given when each gets there.
double after_turns(std::span<double> arrivals, double handover) {
  std::ranges::sort(arrivals);
  double free = 0;
  for (const double arrival : arrivals) free = std::max(free, arrival) + handover;
  return free;
}

/// The time of a loop in which the threads are so busy. Each group of them counts its items, and
/// then adds them to the total.
double time_of_loop(std::span<double> busy, const SharingCosts& costs) {
  std::vector<double> groups;
  for (std::size_t first = 0; busy.size() > Team::kGroup && first < busy.size();
       first += Team::kGroup) {
    groups.push_back(
        after_turns(busy.subspan(first, std::min<std::size_t>(Team::kGroup, busy.size() - first)),
                    costs.handover));
  }
  // The measured loop already includes one turn at the total.
  return after_turns(groups.empty() ? busy : groups, costs.handover) - costs.handover + costs.loop;
}

}  // namespace

SharingCosts measure_sharing_costs() {
  SharingCosts costs;
  Team team(2);
  team.lead([&] {
    costs.handover = median_of([&] { return time_of_turn(team, 200, [](std::size_t) {}); });

    // Each item waits for the other to begin, or the leader would take both.
    costs.loop = median_of([&] {
      constexpr int kLoops = 100;
      alignas(128) std::atomic<int> begun{0};
      const Stopwatch watch;
      for (int loop = 1; loop <= kLoops; ++loop) {
        team.for_each(2, [&](std::size_t item, int) {
          if (item == 1) return begun.store(loop, std::memory_order_relaxed);
          for (int spins = 1; begun.load(std::memory_order_relaxed) != loop; ++spins) {
            if (spins % 100'000 == 0) std::this_thread::yield();
          }
        });
      }
      return watch.seconds() / kLoops;
    });

    // The threads change an array in turns: first each its own, and then both the same. It is about
    // as long as the positions of a block.
    constexpr std::size_t kLines = 256, kInLine = 8;
    std::array<AlignedBuffer<double>, 2> arrays;
    for (AlignedBuffer<double>& array : arrays) grow_with_zeros(array, kLines * kInLine);
    const auto time_with = [&](std::size_t second) {
      return median_of([&] {
        return time_of_turn(team, 50, [&](std::size_t item) {
          for (double& value : arrays[item * second]) value += 1;
        });
      });
    };
    costs.line = std::max(0.0, time_with(0) - time_with(1)) / kLines;
  });
  return costs;
}

double TracedRun::serial_seconds() const {
  double serial = seconds;
  for (const std::vector<double>& loop : loops)
    serial -= std::accumulate(loop.begin(), loop.end(), 0.0);
  return serial;
}

TracedRun without_interruptions(const TracedRun& first, const TracedRun& second) {
  TracedRun best{first.loops, std::min(first.serial_seconds(), second.serial_seconds())};
  for (std::size_t n = 0; n < best.loops.size(); ++n) {
    std::vector<double>& loop = best.loops[n];
    if (n < second.loops.size() && second.loops[n].size() == loop.size())
      std::ranges::transform(loop, second.loops[n], loop.begin(), std::ranges::min);
    best.seconds += std::accumulate(loop.begin(), loop.end(), 0.0);
  }
  return best;
}

double project_seconds(const TracedRun& run, int threads, double lines, const SharingCosts& costs) {
  double projected = run.seconds + lines * costs.line;
  std::vector<double> busy;
  for (const std::vector<double>& loop : run.loops) {
    if (loop.size() < 2) continue;
    busy.assign(std::min<std::size_t>(threads, loop.size()), 0);
    for (const double item : loop) *std::ranges::min_element(busy) += item;
    projected += time_of_loop(busy, costs) - std::accumulate(loop.begin(), loop.end(), 0.0);
  }
  return projected;
}

}  // namespace loup
