#include "parallel/launcher.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "parallel/ranks.hpp"
#include "parallel/transport.hpp"

namespace loup::launcher {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// The value of the first of these environment variables that is set, or 0.
int first_number(const char* name, const char* other) {
  return std::atoi(variable(variable(name).empty() ? other : name).c_str());
}

std::optional<Task> task_in(const char* number, const char* launch) {
  if (variable(number).empty()) return {};
  if (variable(launch).empty()) return Task{variable(number)};
  // Steps are numbered within a job, and a job that is requeued keeps its id.
  return Task{variable(number), fmt::format("{} {} {}", variable("SLURM_JOB_ID"),
                                            variable("SLURM_RESTART_COUNT"), variable(launch))};
}

}  // namespace

int announced_ranks() { return first_number("OMPI_COMM_WORLD_SIZE", "PMI_SIZE"); }
int announced_rank() { return first_number("OMPI_COMM_WORLD_RANK", "PMI_RANK"); }
bool offers_mpi() { return announced_ranks() > 1 || !variable("PMIX_RANK").empty(); }

std::optional<Task> own_task() {
  // These come first, because mpirun's ranks may inherit Slurm's variables from its daemons.
  if (announced_ranks() > 1) {
    const auto task = task_in("OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE");
    return task ? task : task_in("PMI_RANK", "PMI_JOBID");
  }
  // A batch script has SLURM_NTASKS and SLURM_PROCID too, but only srun's tasks are in a step.
  const bool is_in_step = !(variable("SLURM_STEP_ID") + variable("SLURM_STEP_NUM_TASKS")).empty();
  if (is_in_step && first_number("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS") > 1)
    return task_in("SLURM_PROCID", "SLURM_STEP_ID");
  // PMIx and Cray's PALS do not say how many tasks there are, unless one of the above does.
  if (announced_ranks() == 1 || (is_in_step && variable("PMIX_NAMESPACE").starts_with("slurm.")))
    return {};
  const auto task = task_in("PMIX_RANK", "PMIX_NAMESPACE");
  return task ? task : task_in("PALS_RANKID", "PALS_APID");
}

std::string why_tasks_are_apart() {
  return transport::has_mpi()
             ? "This loup's MPI library has not joined the tasks into one run: start it with that "
               "library's mpirun, or choose srun's --mpi to suit it"
             : "This loup was built without MPI: build it with -DLOUP_MPI=ON, or start one task "
               "and use --threads";
}

void end_all_ranks(int status) {
  if (ranks::count() > 1) transport::abort_all(status);
  std::_Exit(status);
}

}  // namespace loup::launcher
