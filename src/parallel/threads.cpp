#include "parallel/threads.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <vector>

#include "core/cgroup.hpp"
#include "core/machine.hpp"
#include "parallel/ranks.hpp"

namespace loup {
namespace {

std::optional<int> cores_of_this_rank;

/// The cores that OpenMP binds its threads to; none if it does not bind them.
cpu_set_t cores_of_places() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET(id, &cores);
  }
  return cores;
}

}  // namespace

int wanted_threads(int requested) {
  if (requested > 0) return requested;
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  return cores_of_this_rank.value_or(usable_cores());
}

int share_of_cores(const Allocation& own, std::span<const Allocation> all) {
  std::vector<int> users(own.cores.size());
  int in_quota = 0;
  for (const Allocation& other : all) {
    if (other.node != own.node) continue;
    if (other.quota_group == own.quota_group) ++in_quota;
    for (std::size_t core = 0; core < users.size(); ++core)
      users[core] += other.cores[core] ? 1 : 0;
  }
  double cores = 1e-6;  // so that three thirds make a whole
  for (std::size_t core = 0; core < users.size(); ++core) {
    if (own.cores[core]) cores += 1.0 / users[core];
  }
  return std::max(1, static_cast<int>(std::min(cores, std::ceil(own.quota) / in_quota)));
}

void share_cores_among_ranks(int node) {
  const CgroupLimits limits = cgroup_limits();
  Allocation own{.node = node, .quota = limits.cores, .quota_group = limits.cores_group};
  cpu_set_t cores = cores_of_places();  // if there are any, this thread is bound to one already
  const bool has_mask = CPU_COUNT(&cores) > 0 || sched_getaffinity(0, sizeof cores, &cores) == 0;
  for (int core = 0; core < std::ssize(own.cores); ++core)
    own.cores[core] = has_mask ? CPU_ISSET(core, &cores) : core < usable_cores();
  const int share = share_of_cores(own, ranks::gather(std::vector{own}));
  if (ranks::on_this_node() > 1) cores_of_this_rank = std::min(share, usable_cores());
}

void unbind_this_thread() {
  const cpu_set_t cores = cores_of_places();
  if (CPU_COUNT(&cores) > 0) sched_setaffinity(0, sizeof cores, &cores);
}

std::string thread_binding() {
  const omp_proc_bind_t binding = omp_get_proc_bind();
  if (binding == omp_proc_bind_false) return "none";
  const char* policy = binding == omp_proc_bind_spread  ? "spread"
                       : binding == omp_proc_bind_close ? "close"
                                                        : "bound";
  return fmt::format("{}, on {} places", policy, omp_get_num_places());
}

}  // namespace loup
