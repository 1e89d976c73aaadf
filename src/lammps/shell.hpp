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

struct Variable {
  std::string style;
  Words values;                    // of an index, string or format variable
  std::optional<Formula> formula;  // of an equal or atom variable
  std::int64_t at = 0;             // which value an index has; a loop's count
  std::int64_t last = 0;
  std::size_t digits = 0;  // of a padded loop
};

/// Thrown to end the script early.
struct Exit {
  int status;
};

/// Reads commands and runs them. It holds what outlives `clear`.
class Shell {
 public:
  explicit Shell(ScriptOptions script_options);
  ~Shell();

  /// Runs a script to its end, or to the end of the one that it jumps to.
  void include(std::shared_ptr<const Script> script);
  void execute(const std::string& line);
  void jump(const std::string& file, const std::string& label);
  [[nodiscard]] std::int64_t jumps() const { return jumps_; }
  void clear();

  /// Saves a restart file and throws Exit if a signal or the time limit asks for it.
  void stop_if_asked();

  /// The file and the line of the command at hand.
  [[nodiscard]] std::string place() const;

  std::string substituted(const std::string& text, bool quotes);
  std::string text_of(const std::string& variable);
  Value value_of(const std::string& variable);

  ScriptOptions options;
  Log log;
  std::unique_ptr<Watchdog> watchdog;
  Stopwatch age;
  std::map<std::string, Variable> variables;
  bool skips_next_jump = false;
  bool evaluates_atoms = false;  // inside an atom-style variable
  bool has_noted_tuning = false;
  std::int64_t draws = 0;        // of random numbers in formulas
  std::int64_t noise_count = 0;  // of steps; never reset, so that no noise is replayed
  bool has_stepped = false;

 private:
  struct Frame {
    std::shared_ptr<const Script> script;
    std::size_t next = 0;
    std::string label;  // lines are skipped until this one
  };

  Variable& variable(const std::string& name);

  std::shared_ptr<Session> session_;
  std::vector<Frame> frames_;
  std::string place_;
  std::int64_t jumps_ = 0;
  int command_depth_ = 0;
  int variable_depth_ = 0;
};

/// Fails with a list of all that is not supported in a script and in those that it names.
void scan(const Script& script, const ScriptOptions& options);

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
