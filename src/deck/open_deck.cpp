#include "deck/open_deck.hpp"

#include <algorithm>
#include <sstream>

#include "core/archive_items.hpp"
#include "core/log.hpp"
#include "deck/analysis_table.hpp"
#include "deck/overrides.hpp"
#include "deck/tables.hpp"
#include "loup/error.hpp"
#include "potentials/pair_reduction.hpp"

namespace loup::deck {
namespace {

toml::array& list_in(toml::table& root, std::string_view key) {
  return *root.emplace<toml::array>(key).first->second.as_array();
}

}  // namespace

void Recipe::state(Archive& archive) {
  if (archive.loading()) built = std::make_shared<BuiltSystem>();
  archive_items(archive, path, folder, text, *built, file_contents);
}

OpenDeck::OpenDeck(std::string_view text, const std::vector<std::string>& overrides,
                   Document document)
    : root_(parse_toml(text, document.path)) {
  for (const std::string& assignment : overrides) apply_override(root_, assignment);
  toml::table* system = root_["system"].as_table();
  for (const auto& [key, rows] : document.arrays) {
    if (system != nullptr) system->insert_or_assign(key, toml::array());
  }
  read(document, {.keeps_system = true});
  // These can be long, and the system that has been built holds all that they say.
  for (const char* key :
       {"positions", "velocities", "types", "diameters", "bonds", "angles", "dihedrals"})
    root_["system"].as_table()->erase(key);
}

OpenDeck::OpenDeck(const Recipe& recipe, const std::vector<std::string>& overrides,
                   bool checks_output)
    : root_(parse_toml(recipe.text, recipe.path)), path_(recipe.path), folder_(recipe.folder) {
  for (const std::string& assignment : overrides) apply_override(root_, assignment);
  Document document = document_for_added();
  reader_.built = recipe.built;
  read(document, {.keeps_system = true, .is_repeat = true, .checks_output = checks_output});
  for (const std::string& content : file_contents_) {
    if (std::ranges::count(recipe.file_contents, content) == 0)
      throw InputError("a table file that the deck reads has changed since the simulation began");
  }
}

void OpenDeck::read(Document& document, const Reader::Options& options) {
  plan = reader_.read(root_, document, options);
  path_ = document.path;
  folder_ = std::filesystem::absolute(document.folder / ".").lexically_normal();
  file_contents_ = std::move(document.file_contents);
}

Document OpenDeck::document_for_added() const {
  return {.path = path_, .folder = folder_, .origin = "deck", .is_open = true};
}

void OpenDeck::set_kinds(const Topology& topology) {
  if (reader_.physics.pair) note_diameters(*reader_.physics.pair, topology);
  reader_.start.system.topology.type = topology.type;
  reader_.start.system.topology.diameter = topology.diameter;
}

Recipe OpenDeck::recipe(const Schedule& schedule, const toml::table* added) const {
  toml::array tables;
  for (const Stage& stage : schedule.stages()) {
    if (stage.method.only_measures) continue;
    const bool is_added = added != nullptr && &stage == &schedule.stages().back();
    toml::table table = is_added ? *added : stage_table(tables.size());
    table.insert_or_assign("steps", stage.steps + stage.spared_steps);
    tables.push_back(std::move(table));
  }
  toml::table root = root_;
  root.insert_or_assign("stage", std::move(tables));
  std::ostringstream text;
  text << root;
  return {
      path_, folder_, text.str(), reader_.built, {file_contents_.begin(), file_contents_.end()}};
}

toml::table OpenDeck::stage_table(std::size_t index) const {
  const toml::table* table = root_["stage"][index].as_table();
  return table != nullptr ? *table : toml::table();
}

Stage OpenDeck::read_stage(const toml::table& table, const Schedule& schedule,
                           const RecordedForces* recorded) {
  Document document = document_for_added();
  Section top(root_, document);
  const std::vector<Stage>& stages = schedule.stages();
  std::optional<Section> earlier;
  if (schedule.last_step() > schedule.first_step()) {
    const std::size_t index = &schedule.stage_before(schedule.last_step()) - stages.data();
    earlier.emplace(top.as_item(*root_["stage"][index].as_table(), "stage", index + 1));
  }
  Section section = top.as_item(table, "stage", stages.size() + 1);
  Stage stage =
      reader_.stages.value().read(section, schedule, earlier ? &*earlier : nullptr, nullptr);
  if (stage.reverse && stage.steps == 0) section.fail("reverse", "needs a stage with steps");
  RecordedForces own;
  add_recorded_walls(top, stage, stages.size(), own);
  if (recorded != nullptr && !std::ranges::includes(recorded->walls, own.walls)) {
    section.fail("wall",
                 "the walls with record_force are fixed once the simulation has taken a "
                 "step or been edited; put this one in the deck, or in the first stage");
  }
  show(document.warnings);
  file_contents_.merge(document.file_contents);
  return stage;
}

void OpenDeck::keep_stage(toml::table table, std::size_t index) {
  toml::array& tables = list_in(root_, "stage");
  tables.truncate(index);
  tables.push_back(std::move(table));
}

std::vector<AnalysisPlan> OpenDeck::read_analyses(const Schedule& schedule,
                                                  const toml::table* added) {
  if (added != nullptr) list_in(root_, "analysis").push_back(*added);
  try {
    Document document = document_for_added();
    Section top(root_, document);
    std::vector<AnalysisPlan> plans =
        deck::read_analyses(top, system(), physics(), schedule, reader_.groups.value(), true);
    show(document.warnings);
    return plans;
  } catch (...) {
    if (added != nullptr) list_in(root_, "analysis").pop_back();
    throw;
  }
}

AnalysisPlan OpenDeck::read_single_analysis(const toml::table& table, const Box& box,
                                            const Stage& stage) {
  Document document = document_for_added();
  Section top(root_, document);
  Section section = top.as_item(table, "analysis", 0);
  AnalysisPlan single = deck::read_single_analysis(section, system().topology, box, physics(),
                                                   stage, reader_.groups.value());
  show(document.warnings);
  return single;
}

void OpenDeck::show(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    // A warning reads "file: key: text", and the key holds the number of the stage.
    const std::size_t key = warning.find(": ") + 1;
    if (shown_.insert(warning.substr(warning.find(": ", key) + 1)).second) log::warn(warning);
  }
}

}  // namespace loup::deck
