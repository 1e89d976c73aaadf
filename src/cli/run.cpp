#include <utility>

#include "cli/batch.hpp"
#include "cli/commands.hpp"

namespace loup::cli {

int run_command(const DeckArguments& arguments, RunOptions options) {
  options.stop = catch_stop_signals();
  options.report = true;
  Deck deck = Deck::load(arguments.path, arguments.overrides);
  options.walltime = walltime_left(options.walltime);
  return run(std::move(deck), options).finished ? kFinished : kStoppedEarly;
}

}  // namespace loup::cli
