#pragma once

#include <optional>
#include <string>

/// What srun, mpirun and their like tell a process through its environment.
namespace loup::launcher {

/// The ranks that Open MPI's launcher or one with PMI has started; 0 under any other.
int announced_ranks();
int announced_rank();

/// Whether the launcher offers an MPI library a way to find the other ranks.
bool offers_mpi();

/// One of several processes that were started together.
struct Task {
  std::string number;
  std::string launch;  // the same for all of them, and for no others; empty if it is not known
};

/// Empty if this process was started alone, as by a batch script or in a job array.
std::optional<Task> own_task();

/// Why such tasks are not the ranks of one run, and what to do about it.
std::string why_tasks_are_apart();

/// Ends this process and any other ranks at once, from any thread. No destructor runs.
[[noreturn]] void end_all_ranks(int status);

}  // namespace loup::launcher
