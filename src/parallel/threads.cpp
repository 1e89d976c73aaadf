#include "parallel/threads.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <thread>
#include <vector>

#include "core/machine.hpp"
#include "parallel/ranks.hpp"

namespace loup {

int wanted_threads(int requested) {
  if (requested > 0) return requested;
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  // Ranks that are not bound to cores of their own all see the whole node.
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / ranks::on_this_node();
  return ranks::on_this_node() > 1 ? std::clamp(share, 1, usable_cores()) : usable_cores();
}

void unbind_this_thread() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET(id, &cores);
  }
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
