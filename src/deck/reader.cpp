#include "deck/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/machine.hpp"
#include "core/suggest.hpp"
#include "deck/analysis_table.hpp"
#include "deck/tables.hpp"

namespace loup::deck {
namespace {

constexpr std::int64_t kDefaultSeed = 1967;

/// Few formats record the dimension. Run in three, a flat system would feel its own images along z.
void refuse_unstated_2d(const Section& table, const StartFile& start, double cutoff) {
  const System& system = start.system;
  if (!table.has("file") || table.has("dimension") || start.states_dimension) return;
  const auto in_plane = [&](const Vec3& position) { return position[2] == 0; };
  if (system.box.periodic[2] && system.box.edges[2] < cutoff &&
      !ranks::any(!std::ranges::all_of(system.position, in_plane))) {
    table.fail("file",
               "every z is 0 and the box is thinner than the cutoff; say dimension = 2, or "
               "dimension = 3 if that is meant");
  }
}

NeighborSettings read_neighbors(Section table, const System& system, const Physics& physics) {
  table.allow({"skin", "block_size"});
  if (!physics.has_pair_forces()) return {};
  const double sigma = physics.pair->smallest().sigma;
  NeighborSettings settings =
      default_neighbor_settings(system, physics.pair->largest().cutoff, sigma);
  // A later release may have other defaults, and must still resume this run.
  std::vector<std::string> defaults{"skin", "block_size"};
  std::erase_if(defaults, [&](const std::string& key) { return table.has(key); });
  table.let_change(defaults);
  settings.adapts_skin = !table.has("skin");
  // A deck that is printed with its defaults must not fix the skin.
  if (!settings.adapts_skin)
    settings.skin = table.get("skin", settings.skin, {sigma / 1000, 100 * sigma});
  settings.block_size = static_cast<double>(
      table.get<std::int64_t>("block_size", std::llround(settings.block_size), {16, 1e6}));
  return settings;
}

}  // namespace

/// It must come right after `system` has been opened, so that its record is the document's last.
void Reader::read_start(Section& system, bool keeps_system) {
  Document& document = system.document();
  Settings& settings = document.settings;
  if (built) {
    start = built->start;
    document.top.tables.back() = built->record;
    settings.insert(settings.end(), built->settings.begin(), built->settings.end());
    document.ids_per_copy = built->ids_per_copy;
    return;
  }
  const std::ptrdiff_t earlier = std::ssize(settings);
  start = read_system(system, physics.units, physics.seed);
  if (!keeps_system) return;
  built = std::make_shared<BuiltSystem>(BuiltSystem{start,
                                                    document.top.tables.back(),
                                                    {settings.begin() + earlier, settings.end()},
                                                    document.ids_per_copy});
}

void Reader::read_forces(Section& top, const Section& system, std::int64_t first_step) {
  if (top.has("pair")) {
    physics.pair = read_pair(top.table("pair"), start, physics.units.name, {.step = first_step});
    refuse_unstated_2d(system, start, physics.pair->largest().cutoff);
  } else if (!start.pairs.empty() || start.earlier_pair) {
    system.warn("file",
                "has pair coefficients, but without a [pair] table there are no pair forces");
  }
  read_bonds(top, start, physics);
  read_angular_forces(top, start, physics);
}

Plan Reader::read(const toml::table& root, Document& document, const Options& options) {
  Section top(root, document);
  top.allow(top_level_keys());

  Plan plan;
  plan.name = document.origin.empty() ? document.path.string() : document.origin;
  physics.units = kUnitSystems[top.choose("units", names_of(kUnitSystems))];
  physics.double_precision = top.choose("precision", std::array{"mixed", "double"}) == 1;
  physics.seed = top.get("seed", kDefaultSeed);
  plan.schedule = Schedule(top.get<std::int64_t>("start_step", 0, kStepCount));

  if (!top.has("system"))
    top.fail("system", "is missing; add [system] with a lattice, a file or positions");
  Section system = top.table("system");
  read_start(system, options.keeps_system);
  plan.temperature = system.peek<double>("temperature");
  read_forces(top, system, plan.schedule.first_step());
  groups.emplace(top, start.system);
  std::vector<Move> moves = read_pinned(top, system, *groups, start.system, physics);
  stages.emplace(top, start, *groups, physics, std::move(moves));
  stages->read_all(top, plan.schedule, !options.is_repeat);
  physics.records_shape = std::ranges::any_of(
      plan.schedule.stages(), [](const Stage& stage) { return stage.method.shows_shape(); });
  physics.records_swaps = std::ranges::any_of(
      plan.schedule.stages(), [](const Stage& stage) { return stage.method.swaps.has_value(); });
  warn_of_undone_overrides(system, plan.schedule);
  settle_file_diameters(system, start, physics, plan.schedule);
  physics.recorded_forces =
      find_recorded_forces(top, physics, start.system.box.dimension, plan.schedule, *groups);
  if (top.has("neighbors") || physics.has_pair_forces())
    physics.neighbors = read_neighbors(top.table("neighbors"), start.system, physics);
  const bool may_wait = options.is_repeat || plan.schedule.stages()[0].method.only_measures;
  plan.analyses = read_analyses(top, start.system, physics, plan.schedule, *groups, may_wait);

  plan.physics = physics;
  plan.system = options.keeps_system ? System(start.system) : std::move(start.system);
  const Section output = top.table("output");
  plan.output = read_output(output, plan, *groups, start_file_of(system), options.checks_output);
  warn_of_format_losses(output, plan);
  if (plan.output.stress && !physics.constraints.list.empty())
    output.fail("frame_fields", "constraints give no stress for each particle");
  require_memory(estimate_memory(plan),
                 fmt::format("{}: {} particles{}", plan.name, plan.system.size(),
                             !plan.analyses.empty() ? " with these analyses"
                             : physics.pair         ? " with this cutoff"
                                                    : ""));

  warn_of_unused_overrides(document);
  plan.resolved_deck = document.resolved();
  plan.settings = std::move(document.settings);
  plan.warnings = std::move(document.warnings);
  return plan;
}

}  // namespace loup::deck
