#include "deck/analysis_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/log.hpp"
#include "core/machine.hpp"
#include "deck/overrides.hpp"
#include "deck/table_options.hpp"
#include "deck/tables.hpp"
#include "dynamics/thermostats/thermostat.hpp"
#include "loup/error.hpp"
#include "potentials/pair_reduction.hpp"
#include "stages/provenance.hpp"
#include "stages/replay.hpp"

namespace loup::deck {
namespace {

/// What all [[analysis]] tables of a deck share.
struct Context {
  AnalysisSetup setup;
  const Groups& groups;
  const std::vector<Stage>& stages;
  bool on_frames = false;
  std::set<std::string> names;
};

std::string read_name(Section& table, const AnalysisStyle& style, std::set<std::string>& taken) {
  std::string name = style.name;
  for (int number = 2; taken.contains(name); ++number)
    name = fmt::format("{}-{}", style.name, number);
  name = table.get("name", name);
  if (!is_plain_name(name)) table.fail("name", "may hold only letters, digits, - and _");
  if (name == "averages" || name == "values") table.fail("name", "is that of a table of loup info");
  if (!taken.insert(name).second)
    table.fail("name", fmt::format("another analysis is called {} too", name));
  return name;
}

/// Numbers from 1, rising. The default is the last stage in which time passes, or else the last.
std::vector<std::int64_t> read_stage_numbers(Section& table, const std::vector<Stage>& stages) {
  std::set<std::int64_t> numbers;
  const auto add = [&](const toml::node& node) {
    if (!node.is_string() && !node.is_integer())
      table.fail("stage", "needs names or numbers of stages");
    std::vector<std::string> choices;
    const std::string word = node.value_or(std::to_string(node.value_or(std::int64_t{0})));
    for (std::int64_t number = 1; number <= std::ssize(stages); ++number) {
      const std::string& name = stages[number - 1].name;
      choices.push_back(name.empty() ? std::to_string(number) : name);
      if (word != name && word != std::to_string(number)) continue;
      numbers.insert(number);
      return;
    }

    table.fail("stage", fmt::format("there is no stage {}: {}", word, suggest(word, choices)));
  };
  if (table.has_list("stage")) {
    for (const toml::node& node : *table.node("stage")->as_array()) add(node);
    if (numbers.empty()) table.fail("stage", "names no stage");
  } else if (table.has("stage")) {
    add(*table.node("stage"));
  } else {
    const auto last =
        std::find_if(stages.rbegin(), stages.rend(), std::mem_fn(&Stage::moves_in_time));
    numbers.insert(last == stages.rend() ? std::ssize(stages) : stages.rend() - last);
  }
  return {numbers.begin(), numbers.end()};
}

/// Stages that follow each other share one span. One in which no time passes is sampled at its end.
std::vector<StepSpan> read_spans(Section& table, const AnalysisPlan& plan, const Context& context) {
  if (context.stages.empty()) {  // as in another program's trajectory
    if (table.has("stage"))
      table.warn("stage", "the file has no stages; choose its frames with --first and --last");
    return {{0, std::numeric_limits<std::int64_t>::max()}};
  }
  const std::vector<std::int64_t> numbers = read_stage_numbers(table, context.stages);
  if (table.has("stage")) table.record("stage", numbers);
  const Stage& first = context.stages[numbers.front() - 1];
  if (!table.has("stage") && first.moves_in_time() &&
      first.first_step == context.stages[0].first_step) {
    table.warn("stage", fmt::format("no stage equilibrates before {} measures; if none is needed, "
                                    "say stage = {}",
                                    plan.name, numbers.front()));
  }
  std::vector<StepSpan> spans;
  for (const std::int64_t number : numbers) {
    const Stage& stage = context.stages[number - 1];
    const bool follows = !spans.empty() && spans.back().last == stage.first_step;
    if (plan.style->spacing != Spacing::kAny) {
      if (!stage.moves_in_time())
        table.fail("stage", fmt::format("{} needs time to pass, and none does in stage {}",
                                        plan.name, number));
      if (!spans.empty() && (!follows || stage.reverse || stage.method.dt != first.method.dt))
        table.fail("stage", fmt::format("{} needs stages that follow on, with one dt", plan.name));
    }
    if (follows && stage.moves_in_time() && spans.back().first != spans.back().last) {
      spans.back().last = stage.last_step();
    } else {
      spans.push_back({stage.moves_in_time() ? stage.first_step + plan.every : stage.last_step(),
                       stage.last_step()});
    }
  }
  std::erase_if(spans, [](const StepSpan& span) { return span.first > span.last; });
  if (spans.empty())
    table.warn("every", "is more than its stages have steps, so nothing is measured");
  return spans;
}

AnalysisPlan read_one(Section& table, Context& context) {
  Settings& settings = table.document().settings;
  const std::size_t first_setting = settings.size();
  table.let_change({"name", "stage"});
  const AnalysisStyle& style =
      table.choose_style("style", analysis_styles(), {"name", "every", "stage"});
  AnalysisPlan plan{read_name(table, style, context.names), &style};
  plan.every =
      table.get<std::int64_t>("every", context.on_frames ? 1 : style.every, {1, kStepCount.high});
  plan.spans = read_spans(table, plan, context);
  context.setup.group = context.groups.find(table);
  TableOptions options(table);
  plan.make = style.read(options, context.setup);

  // A resumed run knows an analysis by its name, wherever the deck has it.
  const std::string prefix = fmt::format("analysis.{}.", plan.name);
  for (std::size_t k = first_setting; k < settings.size(); ++k)
    settings[k].first = prefix + settings[k].first.substr(settings[k].first.rfind('.') + 1);
  settings.emplace_back(prefix + "steps", format_spans(plan.spans));
  return plan;
}

void check_physics(const Section& table, const AnalysisPlan& analysis, const Plan& plan) {
  const Needs needs = analysis.make()->needs();
  if (needs.shares && !plan.physics.constraints.list.empty())
    table.fail("style", "needs each particle's share of the virial, which constraints do not give");
  if (!needs.thermo || analysis.style->spacing == Spacing::kAny) return;
  for (const Stage& stage : plan.schedule.stages()) {
    if (analysis.next_from(stage.first_step + 1) > stage.last_step()) continue;
    if (stage.is_driven) {
      table.warn("style", fmt::format("the formula for the {} holds in equilibrium, and a field "
                                      "drives a flow",
                                      analysis.style->name));
      return;
    }
    if (!std::ranges::all_of(stage.method.thermostats, &Thermostat::only_rescales)) {
      table.warn("style",
                 fmt::format("the friction of a Langevin thermostat changes the {}; measure "
                             "at constant energy, or with bussi",
                             analysis.style->name));
      return;
    }
  }
}

double largest_sigma(const TrajectoryHeader& header) {
  if (!header.pair) return 0;
  const bool has_sizes = header.pair->diameters && !header.topology.diameter.empty();
  PairPotential plain{header.pair->layers};
  return reduce(std::move(plain)).largest().sigma *
         (has_sizes ? std::ranges::max(header.topology.diameter) : 1);
}

/// The [[analysis]] and [[group]] tables that a request stands for.
toml::table gather_tables(const FrameRequest& request, const FrameSurvey& file,
                          const std::filesystem::path& path) {
  const bool needs_own =
      request.styles.empty() || std::ranges::any_of(request.overrides, [](const std::string& text) {
        return text.find("group") != std::string::npos;
      });
  toml::table root;
  if (!request.deck.empty()) {
    root = parse_toml(read_deck_text(path), path);
  } else if (needs_own && file.parameters.contains("deck")) {
    root = parse_toml(file.parameters.at("deck"), path);
    if (!request.styles.empty()) root.erase("analysis");
  }
  toml::array* list = root.emplace<toml::array>("analysis").first->second.as_array();
  if (list == nullptr) return root;  // Section will say what is wrong
  for (const std::string& style : request.styles) list->push_back(toml::table{{"style", style}});
  if (list->empty() && request.deck.empty()) list->push_back(toml::table{{"style", "rdf"}});
  for (const std::string& assignment : request.overrides) {
    // The deck in a run's file holds numbers in place of formulas, so its variables change nothing.
    const bool is_variable =
        !request.deck.empty() && (assignment.starts_with("variables.") ||
                                  root["variables"][assignment.substr(0, assignment.find('='))]);
    if (!is_variable && !assignment.starts_with("analysis.") && !assignment.starts_with("group.")) {
      throw InputError(
          fmt::format("--set {}: only analysis and group keys count here, and the variables of a "
                      "deck that is named",
                      assignment));
    }
    apply_override(root, assignment);
  }
  // In frames of a subset, a group that nothing here uses may well be empty.
  const auto has_group = [](const toml::node& table) {
    return table.is_table() && table.as_table()->contains("group");
  };
  list = root["analysis"].as_array();
  if (list != nullptr && std::none_of(list->begin(), list->end(), has_group)) root.erase("group");
  return root;
}

}  // namespace

std::vector<AnalysisPlan> read_analyses(Section& top, const Plan& plan, const Groups& groups) {
  const Physics& physics = plan.physics;
  Context context{{plan.system.topology,
                   plan.system.box,
                   physics.units,
                   {},
                   physics.has_pair_forces() ? physics.pair->largest().sigma : 0},
                  groups,
                  plan.schedule.stages()};
  std::vector<AnalysisPlan> plans;
  for (Section& table : top.tables("analysis"))
    check_physics(table, plans.emplace_back(read_one(table, context)), plan);
  return plans;
}

}  // namespace loup::deck

namespace loup {

std::vector<AnalysisPlan> load_frame_analyses(const FrameRequest& request,
                                              const FrameSurvey& file) {
  const TrajectoryHeader& header = file.header;
  deck::Document document{!request.deck.empty()    ? request.deck
                          : request.styles.empty() ? "the run's deck"
                                                   : "the command line"};
  const toml::table root = deck::gather_tables(request, file, document.path);
  deck::Section top(root, document);

  const Frame& first = file.first;
  const deck::Groups groups(top, {header.topology, first.box, first.position});
  deck::Context context{{header.topology,
                         first.box,
                         units_of(header),
                         {},
                         deck::largest_sigma(header),
                         header.has_velocity},
                        groups,
                        file.stages,
                        true};

  std::vector<AnalysisPlan> plans;
  for (deck::Section& table : top.tables("analysis")) {
    AnalysisPlan plan = deck::read_one(table, context);
    const std::unique_ptr<Analysis> analysis = plan.make();
    const std::string missing = missing_from_frames(analysis->needs(), header);
    if (missing.empty()) {
      require_memory(analysis->memory(file.frames), table.place("style"));
      plans.push_back(std::move(plan));
    } else if (request.deck.empty() && request.styles.empty()) {
      table.warn("style", fmt::format("{} is left out, because it {}", plan.name, missing));
    } else {
      table.fail("style", fmt::format("{} {}", plan.style->name, missing));
    }
  }
  deck::warn_of_unused_overrides(document);
  for (const std::string& warning : document.warnings) log::warn(warning);
  if (plans.empty()) top.fail("analysis", "there is none to apply to frames");
  return plans;
}

}  // namespace loup
