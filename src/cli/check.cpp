#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "cli/commands.hpp"
#include "core/log.hpp"
#include "core/machine.hpp"
#include "deck/deck.hpp"
#include "stages/staged_run.hpp"

namespace loup::cli {
namespace {

constexpr std::size_t kMostTypesListed = 8;

/// As comments, so that the whole output is a valid deck.
std::string describe(const Plan& plan) {
  const Box& box = plan.system.box;
  std::string text =
      fmt::format("# particles: {}\n# box:       {:.10g}\n# steps:     {}\n", plan.system.size(),
                  fmt::join(box.edges.begin(), box.edges.begin() + box.dimension, " x "),
                  plan.schedule.last_step() - plan.schedule.first_step());
  const auto& model = plan.physics.pair;
  for (std::size_t a = 0; model && model->types <= kMostTypesListed && a < model->types; ++a) {
    for (std::size_t b = a; b < model->types; ++b) {
      const PairParameters& pair = model->of(a, b);
      text += fmt::format("# pair {}-{}:  epsilon {:.10g}, sigma {:.10g}, cutoff {:.10g}\n", a + 1,
                          b + 1, pair.epsilon, pair.sigma, pair.cutoff);
    }
  }
  return text + fmt::format("# memory:    about {}\n# disk:      about {}, with checkpoints\n",
                            format_bytes(estimate_memory(plan)), format_bytes(estimate_disk(plan)));
}

}  // namespace

int check_command(const DeckArguments& deck) {
  Plan plan = load_deck(deck.path, deck.overrides);
  for (const std::string& warning : plan.warnings) log::warn(warning);
  std::error_code error;
  const auto space =
      std::filesystem::space(std::filesystem::absolute(plan.output.file).parent_path(), error);
  if (!error && estimate_disk(plan) > static_cast<double>(space.available)) {
    log::warn("the disk has only " + format_bytes(static_cast<double>(space.available)) + " free");
  }
  const std::string text = plan.resolved_deck + "\n" + describe(plan);
  check_start(std::move(plan));
  fmt::print("{}", text);
  return kFinished;
}

}  // namespace loup::cli
