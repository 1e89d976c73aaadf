#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "loup/loup.hpp"

namespace loup {
class Simulation;
}

/// The front end for LAMMPS input scripts.
namespace loup::lammps {

struct ScriptOptions {
  std::string path;  // empty for standard input
  std::map<std::string, std::vector<std::string>> variables;
  std::string log = "log.lammps";  // or "none"
  std::string screen;              // a file, or "none"; empty for standard output
  std::string inputs;              // a second folder for the files that it reads; may be empty
  std::string echo = "log";
  bool is_unbuffered = false;
  bool writes_files = true;
  bool double_precision = false;
  bool has_accelerator_flags = false;
  std::int64_t checkpoint_every = 0;  // steps; 0 leaves checkpoints to the clock
  RunOptions run;                     // its `existing` is kResume or else has no effect

  /// What the names of the checkpoint, the stop file and the restart file begin with.
  [[nodiscard]] std::string base_name() const {
    return path.empty() ? "loup" : std::filesystem::path(path).filename().string();
  }
};

inline constexpr double kCheckpointMinutes = 5;
/// Where a script finds a file that it reads: in the working folder, or else in `options.inputs`.
/// A * in the path stands for a step.
std::string input_path(const ScriptOptions& options, const std::string& path);

/// Returns the exit status that the script ends with: 0, that of a `quit`, or 75 if it was stopped.
/// Throws InputError before the first step, and RunError after it.
int run_script(const ScriptOptions& options);

/// Executes a script, without any output, up to its `number`-th run with steps. It hands that to
/// `use`, with its file and line, and ends there. Throws InputError if there is no such run.
void with_run(ScriptOptions options, int number,
              const std::function<void(Simulation&, const std::string&)>& use);

struct ScriptCheck {
  std::string message;        // what was checked, in words
  bool is_too_large = false;  // the rehearsal has stopped short of building the whole system
};

/// Throws InputError with all that a scan finds to be unsupported, or else with the first error
/// that a rehearsal meets. It writes no file.
ScriptCheck check_script(const ScriptOptions& options);

/// The form of every supported command, one to a line.
std::string describe_commands();

}  // namespace loup::lammps
