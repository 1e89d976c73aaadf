#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/sweep_grid.hpp"
#include "cli/sweep_table.hpp"

namespace loup::cli {

/// The deck or script that a sweep runs at each point of its grid. Bad input throws InputError.
class SweepInput {
 public:
  virtual ~SweepInput() = default;

  /// The file that a point's row comes from.
  [[nodiscard]] virtual std::filesystem::path output(std::size_t point) const = 0;

  /// Finds what can be found without a step or a new file. Returns how many runs like this one
  /// should go side by side at most.
  [[nodiscard]] virtual double check(std::size_t point, const RunOptions& options) const = 0;

  struct Outcome {
    ExitStatus status = kFinished;
    std::string words;  // as in "finished at step 100"
  };

  /// Several threads call this at once, unless the point runs `alone`. The time limit counts from
  /// the start of the program.
  [[nodiscard]] virtual Outcome run(std::size_t point, RunOptions options, bool alone) const = 0;

  /// For a point whose output exists. Empty if that was run with other values.
  [[nodiscard]] virtual std::optional<SweepRow> results_of(std::size_t point) const = 0;

  /// The names of the values in these rows, in the order of the table's columns.
  [[nodiscard]] virtual std::vector<std::string> columns(
      const std::vector<SweepRow>& rows) const = 0;
};

// Both keep references to the first two arguments.
std::unique_ptr<SweepInput> sweep_deck(const DeckArguments& deck, const SweepGrid& grid,
                                       const std::filesystem::path& folder);
std::unique_ptr<SweepInput> sweep_script(const DeckArguments& script, const SweepGrid& grid,
                                         const std::filesystem::path& folder,
                                         const std::string& precision);

}  // namespace loup::cli
