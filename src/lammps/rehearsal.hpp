#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lammps/language/usage.hpp"
#include "lammps/script.hpp"

namespace loup::lammps {

class Shell;
enum class Task;

/// Ends a rehearsal where it cannot tell how the script goes on.
struct Unforeseeable {
  std::string reason;
  bool is_too_large = false;  // the system has too many atoms to be built quickly
};

/// Executes a script's real commands, but takes no steps and writes no files, so that `loup check`
/// meets the errors that the run would meet.
///
/// Until the first step is skipped, the rehearsal is the run. After that the atoms are not where
/// the run would have them, and whatever is read from them is a guess (see Guesses). An error
/// counts only if no guess can have caused it, and a guess never chooses the path.
class Rehearsal {
 public:
  explicit Rehearsal(const ScriptOptions& options);
  ~Rehearsal();

  /// Throws InputError with the first error that the run would surely meet. Returns where and why
  /// it stopped early; empty if it reached the end.
  std::optional<Unforeseeable> play(std::shared_ptr<const Script> script);

  /// Stands in for the command of `line`.
  void perform(Session& session, const Match& found, std::string_view line);

  /// Stands in for one part of a run command.
  void skip_run(Session& session, const Args& args, std::int64_t steps, bool is_first,
                const std::function<void()>& run_without_steps);

  /// Gives up if only the run can know what a file will hold.
  void require_known_input(const std::string& path) const;

 private:
  [[nodiscard]] bool is_sure(const Error& error) const;
  void require_known_names(const Args& args, std::string_view line) const;
  void note_outputs(const Args& args);
  void spend(Session& session, const Args& args);

  void skip_minimization(Session& session, const Match& found);
  void check_forces_and_fixes(Session& session, Task task);
  void skip_steps(Session& session, std::int64_t steps, bool with_fixes);

  std::unique_ptr<Shell> shell_;
  std::vector<std::string> outputs_;  // how the paths begin that the script has written to
  bool knows_step_ = true;
  bool knows_fixes_ = true;  // their numbers, and the atoms in their groups
  double work_ = 0;
};

}  // namespace loup::lammps
