#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/sweep/record.hpp"
#include "cli/sweep/table.hpp"

namespace loup::cli {

/// How a point has been run, or would be.
struct Setup {
  Settings settings;  // all that decides its results

  /// Each key that can be varied and has a plain value, under every name that --vary takes for it.
  std::map<std::string, std::string, std::less<>> values;

  /// Empty if it is not known.
  [[nodiscard]] std::string value_of(std::string_view key) const {
    const auto found = values.find(plain_key(key));
    return found == values.end() ? "" : found->second;
  }
};

/// The deck or script that a sweep runs at each point. Bad input throws InputError.
class SweepInput {
 public:
  virtual ~SweepInput() = default;

  // These need only the sweep's folder.

  /// The file that a point's row comes from.
  [[nodiscard]] virtual std::filesystem::path output(std::size_t point) const = 0;

  /// For a point whose output exists.
  [[nodiscard]] virtual Setup stored_setup(std::size_t point) const = 0;
  [[nodiscard]] virtual SweepRow results_of(const Point& point) const = 0;

  /// The names of the values in these rows, in the order of the table's columns.
  [[nodiscard]] virtual std::vector<std::string> columns(
      const std::vector<SweepRow>& rows) const = 0;

  // These need the deck or the script.

  [[nodiscard]] virtual Setup wanted_setup(const Point& point) const = 0;

  /// A message for each key of the point that is not one of the input's. It may throw instead.
  [[nodiscard]] virtual std::vector<std::string> unknown_keys(const Point& point) const = 0;

  /// The thermo values and the analyses that the point will have, if that can be told beforehand.
  [[nodiscard]] virtual std::vector<std::string> result_names(const Point& point) const = 0;

  /// Finds what can be found without a step or a new file. Returns how many runs like this one
  /// should go side by side at most.
  [[nodiscard]] virtual double check(const Point& point, const RunOptions& options) const = 0;

  struct Outcome {
    ExitStatus status = kFinished;
    std::string words;  // as in "finished at step 100"
  };

  /// Several threads call this at once, unless the point runs `alone`. The time limit counts from
  /// the start of the program.
  [[nodiscard]] virtual Outcome run(const Point& point, RunOptions options, bool alone) const = 0;
};

std::unique_ptr<SweepInput> sweep_deck(const SweepSource& deck,
                                       const std::filesystem::path& folder);
std::unique_ptr<SweepInput> sweep_script(const SweepSource& script,
                                         const std::filesystem::path& folder);

}  // namespace loup::cli
