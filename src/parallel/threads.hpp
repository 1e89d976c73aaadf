#pragma once

#include <bitset>
#include <cstdint>
#include <limits>
#include <span>
#include <string>

namespace loup {

/// `requested`, or for 0 the value of OMP_NUM_THREADS, or else this rank's share of the cores.
int wanted_threads(int requested);

/// Where a rank may run, and how much.
struct Allocation {
  int node = 0;
  std::bitset<1024> cores;  // its affinity mask, which a cgroup's cpuset narrows
  double quota = std::numeric_limits<double>::infinity();  // in cores
  std::uint64_t quota_group = 0;                           // as in CgroupLimits
};

/// The cores that fall to `own`, at least 1, if each core and each quota is divided evenly among
/// the ranks that may use it. `all` includes `own`.
int share_of_cores(const Allocation& own, std::span<const Allocation> all);

/// Finds that share for wanted_threads(). It is collective.
void share_cores_among_ranks(int node);

/// Lets a helper thread use every core. When OpenMP binds its threads, a new one would otherwise
/// share the one core of the thread that started it.
void unbind_this_thread();

/// How OpenMP binds its threads, in words.
std::string thread_binding();

}  // namespace loup
