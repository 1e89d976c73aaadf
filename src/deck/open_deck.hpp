#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "deck/reader.hpp"

namespace loup::deck {

/// All that it takes to read a deck again, as it has grown, without its file or its start file.
struct Recipe {
  std::string path;
  std::string folder;
  std::string text;
  std::shared_ptr<BuiltSystem> built;
  std::vector<std::string> file_contents;  // of the tables that it reads, which must not change

  void state(Archive& archive);
};

/// A deck that has been read, and to which a program can add stages and analyses. They go through
/// the same readers as those of a file, so they have the same keys, checks and messages.
///
/// The schedule is kept by the run. This holds the table of each of its stages.
class OpenDeck {
 public:
  /// `document` says where the text is from.
  OpenDeck(std::string_view text, const std::vector<std::string>& overrides, Document document);
  OpenDeck(const Recipe& recipe, const std::vector<std::string>& overrides, bool checks_output);

  /// The deck as it was when it was read. The run takes this away.
  Plan plan;

  /// The start state, with the types and the diameters that the run has now.
  [[nodiscard]] const System& system() const { return reader_.start.system; }
  [[nodiscard]] const Physics& physics() const { return reader_.physics; }
  void set_kinds(const Topology& topology);

  /// The deck with the stages of `schedule`. The last has the table `added`, unless that is null.
  [[nodiscard]] Recipe recipe(const Schedule& schedule, const toml::table* added = nullptr) const;

  /// Empty for the stage that stands in for those of a deck that has none.
  [[nodiscard]] toml::table stage_table(std::size_t index) const;
  /// Reads a table as the stage that follows those in `schedule`. It may record the force on no
  /// other walls than those in `recorded`, unless that is null.
  Stage read_stage(const toml::table& table, const Schedule& schedule,
                   const RecordedForces* recorded);
  /// Makes this the table of the last stage, which has the place `index`.
  void keep_stage(toml::table table, std::size_t index);

  /// With `added`, that table joins the deck's own if it can be read.
  std::vector<AnalysisPlan> read_analyses(const Schedule& schedule,
                                          const toml::table* added = nullptr);
  /// An analysis of the present step alone.
  AnalysisPlan read_single_analysis(const toml::table& table, const Box& box, const Stage& stage);

  /// Shows those warnings that it has not shown yet, for this or another stage.
  void show(const std::vector<std::string>& warnings);

 private:
  void read(Document& document, const Reader::Options& options);
  [[nodiscard]] Document document_for_added() const;

  toml::table root_;
  std::filesystem::path path_;
  std::filesystem::path folder_;
  Reader reader_;
  std::set<std::string> file_contents_;
  std::set<std::string> shown_;
};

}  // namespace loup::deck
