#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "lammps/language/formula.hpp"
#include "lammps/output/log.hpp"
#include "lammps/script.hpp"

namespace loup {
class Watchdog;
}

namespace loup::lammps {

class Rehearsal;

struct Variable {
  std::string style;
  Words values;                    // of an index, string or format variable
  std::optional<Formula> formula;  // of an equal or atom variable
  std::int64_t at = 0;             // which value an index has; a loop's count
  std::int64_t last = 0;
  std::size_t digits = 0;  // of a padded loop
  bool is_guess = false;
  bool has_warned = false;
};

/// Where a rehearsal may differ from the real run. Nothing reads this in the run itself.
struct Guesses {
  bool in_system = false;  // steps have been skipped, or a guess has gone into a command
  bool in_values = false;  // the command at hand has read the system then, or a guessed variable
  bool in_words = false;   // such a value has been substituted into its line
};

/// Thrown to end the script early.
struct Exit {
  int status;
};

/// Reads commands and runs them. It holds what outlives `clear`.
class Shell {
 public:
  /// A rehearsal is handed each command in place of running it.
  explicit Shell(ScriptOptions script_options, Rehearsal* rehearsal = nullptr);
  ~Shell();

  /// Runs a script to its end, or to the end of the one that it jumps to.
  void include(std::shared_ptr<const Script> script);
  void execute(const std::string& line);
  void jump(const std::string& file, const std::string& label);
  void clear();

  /// Saves a restart file and throws Exit if a signal or the time limit asks for it.
  void stop_if_asked();

  /// The file and the line of the command at hand.
  [[nodiscard]] std::string place() const;

  std::string substituted(const std::string& text, bool quotes);
  std::string text_of(const std::string& variable);
  Value value_of(const std::string& variable);

  /// Tells a rehearsal that the command at hand depends on the atoms or on the step.
  void note_reading() { guesses.in_values = guesses.in_values || guesses.in_system; }
  /// Ends a rehearsal if the command at hand has read a guess.
  void require_no_guess() const;

  ScriptOptions options;
  Log log;
  std::unique_ptr<Watchdog> watchdog;
  Stopwatch age;
  std::map<std::string, Variable> variables;
  bool skips_next_jump = false;
  bool evaluates_atoms = false;  // inside an atom-style variable
  bool is_in_run = false;        // inside a run or minimize command
  bool has_noted_tuning = false;
  std::int64_t draws = 0;        // of random numbers in formulas
  std::int64_t noise_count = 0;  // of steps; never reset, so that no noise is replayed
  bool has_stepped = false;
  Guesses guesses;

 private:
  struct Frame {
    std::shared_ptr<const Script> script;
    std::size_t next = 0;
    std::string label;  // lines are skipped until this one
  };

  Variable& variable(const std::string& name);
  Value evaluate(const std::string& name, Variable& variable);
  /// Whether a line lies between a jump and its label.
  bool is_jumped_over(std::string_view line);

  Rehearsal* rehearsal_;
  std::shared_ptr<Session> session_;
  std::vector<Frame> frames_;
  std::string place_;
  bool has_noted_typography_ = false;
  int command_depth_ = 0;
  int variable_depth_ = 0;
};

/// Fails with a list of all that is not supported in a script and in those that it names.
/// Returns warnings about formulas that would fail if they were used.
Words scan(const Script& script, const ScriptOptions& options);

/// Gives a variable another value until the end of the scope.
template <class T>
class Scoped {
 public:
  Scoped(T& variable, T value) : variable_(variable), before_(variable) { variable = value; }
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

}  // namespace loup::lammps
