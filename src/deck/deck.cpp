#include "deck/deck.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <sstream>

#include "core/machine.hpp"
#include "core/suggest.hpp"
#include "deck/overrides.hpp"
#include "deck/tables.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

using deck::Section;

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

NeighborSettings read_neighbors(Section table, const Plan& plan) {
  table.allow({"skin", "block_size"});
  if (!plan.physics.has_pair_forces()) return {};
  const double sigma = plan.physics.pair->smallest().sigma;
  NeighborSettings settings =
      default_neighbor_settings(plan.system, plan.physics.pair->largest().cutoff, sigma);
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

const std::vector<std::string>& deck::top_level_keys() {
  static const std::vector<std::string> keys{
      "units", "precision", "seed",   "start_step", "variables",   "system", "group",
      "pair",  "bonds",     "angles", "dihedrals",  "constraints", "field",  "wall",
      "move",  "neighbors", "stage",  "analysis",   "output"};
  return keys;
}

toml::table deck::parse_toml(std::string_view text, const std::filesystem::path& path) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError(path.string() + ": the text is in UTF-16; save it as UTF-8");
  }
  try {
    return toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    std::istringstream lines{std::string(text)};
    std::string line;
    for (std::size_t k = 0; k < error.source().begin.line; ++k) std::getline(lines, line);
    std::erase_if(line, [](unsigned char c) { return c < ' ' || c > '~'; });
    throw InputError(fmt::format("{}:{}: not valid TOML: {}\n    {:.100}", path.string(),
                                 error.source().begin.line, error.description(), line));
  }
}

Plan parse_deck(std::string_view text, const std::filesystem::path& path,
                const std::vector<std::string>& overrides) {
  toml::table root = deck::parse_toml(text, path);
  for (const std::string& assignment : overrides) deck::apply_override(root, assignment);
  deck::Document document{path};
  Section top(root, document);
  top.allow(deck::top_level_keys());

  Plan plan;
  plan.name = path.string();
  Physics& physics = plan.physics;
  physics.units = kUnitSystems[top.choose("units", names_of(kUnitSystems))];
  physics.double_precision = top.choose("precision", std::array{"mixed", "double"}) == 1;
  physics.seed = top.get("seed", kDefaultSeed);
  plan.schedule = Schedule(top.get<std::int64_t>("start_step", 0, deck::kStepCount));

  if (!top.has("system"))
    top.fail("system", "is missing; add [system] with a lattice, a file or positions");
  Section system = top.table("system");
  StartFile start = deck::read_system(system, physics.units, physics.seed);
  plan.temperature = system.peek<double>("temperature");
  if (top.has("pair")) {
    physics.pair = deck::read_pair(top.table("pair"), start, physics.units.name,
                                   {.step = plan.schedule.first_step()});
    refuse_unstated_2d(system, start, physics.pair->largest().cutoff);
  } else if (!start.pairs.empty() || start.earlier_pair) {
    system.warn("file",
                "has pair coefficients, but without a [pair] table there are no pair forces");
  }
  deck::read_bonds(top, start, physics);
  deck::read_angular_forces(top, start, physics);
  const deck::Groups groups(top, start.system);
  const std::vector<Move> moves = deck::read_pinned(top, system, groups, start.system, physics);
  deck::read_stages(top, start, groups, physics, moves, plan.schedule);
  physics.records_shape = std::ranges::any_of(plan.schedule.stages(), [](const Stage& stage) {
    return stage.method.deformation || stage.method.frees_tilts();
  });
  deck::warn_of_undone_overrides(system, plan.schedule);
  plan.system = std::move(start.system);
  deck::settle_file_diameters(system, start, plan);
  physics.recorded_forces = deck::find_recorded_forces(top, plan, groups);
  if (top.has("neighbors") || physics.has_pair_forces())
    physics.neighbors = read_neighbors(top.table("neighbors"), plan);

  plan.analyses = deck::read_analyses(top, plan, groups);
  const Section output = top.table("output");
  plan.output =
      deck::read_output(output, plan.system.topology, groups, deck::start_file_of(system));
  deck::warn_of_format_losses(output, plan);
  if (plan.output.stress && !physics.constraints.list.empty())
    top.table("output").fail("frame_fields", "constraints give no stress for each particle");
  require_memory(estimate_memory(plan),
                 fmt::format("{}: {} particles{}", plan.name, plan.system.size(),
                             !plan.analyses.empty() ? " with these analyses"
                             : physics.pair         ? " with this cutoff"
                                                    : ""));

  deck::warn_of_unused_overrides(document);
  plan.resolved_deck = document.resolved();
  plan.settings = std::move(document.settings);
  plan.warnings = std::move(document.warnings);
  return plan;
}

std::string deck::read_deck_text(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) errno = EISDIR;
  if (!file || std::filesystem::is_directory(path, error)) {
    throw InputError(
        fmt::format("cannot read the deck {}: {}", path.string(), std::strerror(errno)));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

Plan load_deck(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  return parse_deck(deck::read_deck_text(path), path, overrides);
}

}  // namespace loup
