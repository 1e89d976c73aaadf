#include <optional>
#include <utility>

#include "cli/backstop.hpp"
#include "cli/batch.hpp"
#include "cli/commands.hpp"
#include "deck/deck.hpp"
#include "deck/output_name.hpp"
#include "deck/tables.hpp"
#include "io/task_claim.hpp"
#include "simulation/watchdog.hpp"
#include "stages/staged_run.hpp"

namespace loup::cli {

int run_command(const DeckArguments& arguments, RunOptions options) {
  options.stop = catch_stop_signals();
  options.report = true;
  // The stop file has a name only once the deck has been read.
  std::optional<Backstop> backstop(std::in_place, Backstop::Input::kDeck, options.walltime);
  const std::string text = deck::read_deck_text(arguments.path);
  const auto output = deck::peek_output(text, arguments.path, arguments.overrides);
  backstop.emplace(Backstop::Input::kDeck, options.walltime, Watchdog::stop_file_of(output));

  Plan plan = parse_deck(text, arguments.path, arguments.overrides);
  const TaskClaim claim(output.parent_path(), plan.resolved_deck,
                        options.existing == Existing::kResume);
  options.walltime = walltime_left(options.walltime);
  return simulate(std::move(plan), options).finished ? kFinished : kStoppedEarly;
}

}  // namespace loup::cli
