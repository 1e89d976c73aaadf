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
  if (box.is_tilted()) text += fmt::format("# tilts:     {:.10g}\n", fmt::join(box.tilt, ", "));
  const auto& model = plan.physics.pair;
  for_each_type_pair(
      model && model->types <= kMostTypesListed ? model->types : 0, [&](int a, int b) {
        for (const PairLayer& layer : model->potential->layers) {
          if (!layer.acts_on(a, b)) continue;
          const PairStyle& style = *layer.style;
          std::vector<std::string> values;
          for (std::size_t k = 0; k < style.value_count() - (style.has_cutoff() ? 0 : 1); ++k)
            values.push_back(fmt::format("{} {:.10g}", style.value(k).name, layer.of(a, b)[k]));
          text += fmt::format("# pair {}-{}:  {}\n", a + 1, b + 1, fmt::join(values, ", "));
        }
      });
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
