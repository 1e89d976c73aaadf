#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/checkpoint.hpp"
#include "loup/loup.hpp"
#include "stages/plan.hpp"

namespace loup {

/// Where a run begins, given what an earlier one left.
struct Beginning {
  std::int64_t step = 0;
  std::optional<std::filesystem::path> checkpoint;  // none: from the start state
  bool keeps_output = false;
  std::vector<std::string>
      thermo_names;        // of output that is kept, which may be older than some series
  ChangingKinds changing;  // likewise
  std::optional<std::filesystem::path> backup;  // where output that cannot be continued goes
  std::optional<std::int64_t> keep_until;       // later frames and rows are dropped
  std::vector<std::filesystem::path> stale;   // checkpoints to remove once the run is sure to go on
  std::optional<RunResult> already_finished;  // then there is nothing to do
};

/// For each stage of the plan, the steps that it has not needed in the run that wrote the output.
/// It is empty if no stage has a goal, or if there is no output.
std::vector<std::int64_t> find_spared_steps(const Plan& plan);

/// Looks at the output and its checkpoints, and changes nothing. Throws InputError if the output
/// may not be touched, or if the deck has changed the physics of the steps that were already run.
Beginning find_beginning(const Plan& plan, Existing existing, const std::string& platform);

/// Likewise for a live simulation that is restored from a checkpoint of its own. With kResume it
/// goes on with the output, which loses all that came after that checkpoint.
Beginning find_beginning(const Plan& plan, Existing existing, const CheckpointHeader& checkpoint);

}  // namespace loup
