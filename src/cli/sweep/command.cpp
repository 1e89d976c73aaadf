// loup sweep: joins a command line with what its folder remembers, runs the points, and gathers
// their results.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/backstop.hpp"
#include "cli/batch.hpp"
#include "cli/commands.hpp"
#include "cli/sweep/csv.hpp"
#include "cli/sweep/figures.hpp"
#include "cli/sweep/numbering.hpp"
#include "cli/sweep/runner.hpp"
#include "cli/sweep/summary.hpp"
#include "core/log.hpp"
#include "io/task_claim.hpp"
#include "stages/deck_changes.hpp"

namespace loup::cli {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// Whether the command gives a deck or a script, rather than only a folder.
bool names_input(const DeckArguments& input) {
  return !input.path.empty() && !is_folder(input.path);
}

fs::path folder_of_sweep(const fs::path& input, const SweepArguments& arguments) {
  if (is_folder(input) && !arguments.folder.empty())
    throw InputError(input.string() + " is a folder already, so leave out --folder");
  if (is_folder(input)) return input;
  if (!arguments.folder.empty()) return arguments.folder;
  if (input.empty()) throw InputError("give a deck, a script or a sweep's folder; see --help");
  // Scripts are called in.lj and the like, so their extension is what tells them apart.
  fs::path of_script = input.filename().string() + "-sweep";
  if (is_present(input) ? is_script(input) : is_folder(of_script)) return of_script;
  return input.stem().string() + "-sweep";
}

class Sweep {
 public:
  Sweep(const DeckArguments& input, const SweepArguments& arguments, Existing existing)
      : folder_(folder_of_sweep(input.path, arguments)), record_(read_record(folder_)) {
    Grid grid = make_grid(arguments);
    const bool names_points = !grid.points.empty();
    if (names_points && !names_input(input)) grid = fill_in_keys(grid, record_.points);
    const bool runs = !arguments.list && !arguments.table;
    const bool starts_afresh = runs && names_points && existing == Existing::kOverwrite;
    if (arguments.table && !is_folder(folder_))
      throw InputError(fmt::format("there is no sweep in {}", folder_.string()));
    choose_source(input, arguments, names_points, starts_afresh);
    const SweepSource& source = record_.source;
    input_ = source.is_script ? sweep_script(source, folder_) : sweep_deck(source, folder_);

    // Only a command that gives both the input and the points says what their files should hold.
    reads_source_ =
        runs || (names_points && (arguments.list || is_present(source.path_from_here())));
    if (reads_source_ && source.path.empty()) {
      throw InputError(fmt::format(
          "{0} does not say what it has run, so give the deck or the script, and --folder {0}",
          folder_.string()));
    }
    for (const auto& [number, point] : record_.points) remembered_.insert(number);
    const bool remembers_new_points = runs || remembered_.empty();
    const std::vector<std::size_t> numbers =
        starts_afresh ? replace_points(record_, std::move(grid))
                      : add_points(record_, std::move(grid), *input_, folder_, reads_source_);
    if (record_.points.empty()) {
      throw InputError(runs || !is_folder(folder_)
                           ? "a sweep needs --vary, --points or --seeds"
                           : fmt::format("there is no sweep in {}", folder_.string()));
    }
    named_.insert(numbers.begin(), numbers.end());
    for (const auto& [number, point] : record_.points) {
      if (!names_points) named_.insert(number);
      if (remembers_new_points || !named_.contains(number) || is_present(input_->output(number)))
        remembered_.insert(number);
    }
    pick(arguments.points);
  }

  void list() const {
    if (reads_source_) {
      const std::vector<std::string> problems = input_->unknown_keys(picked_[0]);
      if (!problems.empty()) throw InputError(problems[0]);
    }
    std::string text = csv_line(first_headings());
    for (const Point& point : picked_) text += csv_line(first_cells(point));
    fmt::print("{}", text);
  }

  void check_figures_of(const std::vector<std::string>& wanted) const {
    std::vector<std::string> names;
    if (reads_source_) names = input_->result_names(picked_[0]);
    if (!names.empty()) names.insert(names.end(), record_.keys.begin(), record_.keys.end());
    check_figures(wanted, names);
  }

  /// Returns the exit status. Empty, and nothing has run, if another process has added points since
  /// these got their numbers.
  [[nodiscard]] std::optional<int> run(const RunOptions& options) const {
    const int jobs = check_points(*input_, picked_, options);
    if (!save_record(folder_, record_)) return {};
    for (const std::string& problem : input_->unknown_keys(picked_[0])) log::warn(problem);
    return run_points(*input_, picked_, record_.points.rbegin()->first, options, jobs);
  }

  /// Prints the rows of this command's points. If an output cannot be read, a `status` of 0 becomes
  /// one of failure.
  void print_table(int& status) {
    for (const Point& point : picked_) rows_[point.number] = row_of(point, status);
    std::vector<SweepRow> rows;
    rows.reserve(rows_.size());
    for (const auto& [number, row] : rows_) rows.push_back(row);
    warn_of_equal_rows(rows);
    fmt::print("{}", averages_table(rows));
    std::fflush(stdout);
  }

  /// These hold all points of the folder, also those that other commands have added meanwhile.
  void save_tables(int& status) {
    const Record latest = read_record(folder_);
    if (latest.keys == record_.keys) {
      for (const auto& [number, point] : latest.points) {
        if (record_.points.emplace(number, point).second) remembered_.insert(number);
      }
    }
    std::vector<SweepRow> rows;
    for (const auto& [number, point] : record_.points) {
      if (!remembered_.contains(number)) continue;
      rows.push_back(rows_.contains(number) ? std::move(rows_[number]) : row_of(point, status));
    }
    save_sweep_file(folder_ / "averages.csv", averages_table(rows));
    save_summary(folder_, record_.keys, rows, input_->columns(rows));
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] bool is_of_script() const { return record_.source.is_script; }

 private:
  /// A command that names no input, or no points, goes on with the sweep as it is remembered.
  void choose_source(const DeckArguments& input, const SweepArguments& arguments, bool names_points,
                     bool starts_afresh) {
    SweepSource& source = record_.source;
    const bool is_remembered = !record_.text_read.empty();
    if (!is_remembered) {
      source.is_script =
          numbers_in_folder(folder_, false).empty() && !numbers_in_folder(folder_, true).empty();
    }
    if (names_input(input)) {
      const bool of_script = is_present(input.path) ? is_script(input.path) : source.is_script;
      if (is_remembered && of_script != source.is_script && !starts_afresh) {
        throw InputError(fmt::format("{} holds a sweep of {}; choose another --folder",
                                     folder_.string(), source.path.string()));
      }
      source.path = input.path;
      source.is_script = of_script;
      source.start_folder = fs::current_path();
    }
    if (names_input(input) && names_points) {
      source.overrides.clear();
      source.precision.clear();
    }
    for (const std::string& assignment : input.overrides) {
      std::erase(source.overrides, assignment);
      source.overrides.push_back(assignment);
    }
    if (arguments.precision.empty()) return;
    if (!source.is_script) {
      throw InputError("--precision is for scripts; give a deck --set precision=" +
                       arguments.precision);
    }
    source.precision = arguments.precision;
  }

  void pick(const std::vector<std::size_t>& wanted) {
    const std::set<std::size_t> numbers(wanted.begin(), wanted.end());
    for (const std::size_t number : numbers.empty() ? named_ : numbers) {
      if (!named_.contains(number)) {
        const std::size_t first = *named_.begin(), last = *named_.rbegin();
        throw InputError(
            fmt::format("--point {}: the points are numbered from {} to {}{}", number, first, last,
                        last - first + 1 == named_.size() ? "" : ", with gaps that --list shows"));
      }
      picked_.push_back(record_.points.at(number));
    }
  }

  [[nodiscard]] Cells first_headings() const {
    Cells cells = record_.keys;
    cells.insert(cells.begin(), "point");
    cells.emplace_back("file");
    return cells;
  }

  [[nodiscard]] Cells first_cells(const Point& point) const {
    Cells cells = key_cells(point, record_.keys);
    cells.insert(cells.begin(), std::to_string(point.number));
    cells.push_back(input_->output(point.number).string());
    return cells;
  }

  [[nodiscard]] std::string averages_table(const std::vector<SweepRow>& rows) const {
    const std::vector<std::string> names = input_->columns(rows);
    Cells header = first_headings();
    add_result_headings(header, names);
    std::string text = csv_line(header);
    for (const SweepRow& row : rows) {
      Cells cells = first_cells(row.point);
      add_results(cells, row, names);
      text += csv_line(cells);
    }
    return text;
  }

  /// How a point's file differs from what the input now gives; empty if it does not.
  [[nodiscard]] std::string difference(const Setup& stored, const Point& point) const {
    if (!reads_source_) return {};
    try {
      const std::vector<Change> changes =
          changes_between(stored.settings, input_->wanted_setup(point).settings);
      return changes.empty() ? "" : changes[0].text();
    } catch (const InputError& problem) {
      // The results need only the folder, so a start file that is gone must not cost them.
      log::warn(fmt::format("{}; its file is listed without that check", problem.what()));
      return {};
    }
  }

  /// A point that this command does not name keeps its results, with a warning if the input has
  /// changed. So one point can be given more steps than the others.
  [[nodiscard]] SweepRow read_row(const Point& point) const {
    const std::string output = input_->output(point.number).string();
    const Setup stored = input_->stored_setup(point.number);
    const std::string change = difference(stored, point);
    if (contradicts(stored, point) || (!change.empty() && named_.contains(point.number))) {
      log::warn(fmt::format("{} was run with other values, so its row is empty{}{}", output,
                            change.empty() ? "" : ": ", change));
      return {point, {"run with other values"}};
    }
    SweepRow row = input_->results_of(point);
    row.settings = stored.settings;
    if (!change.empty()) {
      row.warnings.push_back("run with other settings than the latest points: " + change);
      log::warn(fmt::format("{} was {}", output, row.warnings.back()));
    }
    return row;
  }

  [[nodiscard]] SweepRow row_of(const Point& point, int& status) const {
    if (!is_present(input_->output(point.number))) return {point, {"not run"}};
    try {
      return read_row(point);
    } catch (const InputError& problem) {
      // One file that a crash has damaged must not cost the rows of all the others.
      log::error(fmt::format("point {}: {}", point.number, problem.what()));
      if (status == kFinished && named_.contains(point.number)) status = kBadInput;
      return {point, {"cannot be read"}};
    }
  }

  fs::path folder_;
  Record record_;  // with this command's points added
  std::unique_ptr<SweepInput> input_;
  bool reads_source_ = false;
  std::set<std::size_t> named_;       // by the command, or all if it names none
  std::set<std::size_t> remembered_;  // all but the new ones that only --list or --table names
  std::vector<Point> picked_;         // those that this process is to deal with
  std::map<std::size_t, SweepRow> rows_;
};

}  // namespace

int sweep_command(const DeckArguments& input, const SweepArguments& arguments, RunOptions options) {
  if (arguments.list) {
    Sweep(input, arguments, options.existing).list();
    return kFinished;
  }
  const TaskClaim claim(".",
                        fmt::format("{} {} {} {} {} {} {} {}", input.path.string(), input.overrides,
                                    arguments.vary, arguments.seeds, arguments.points_file.string(),
                                    arguments.points, arguments.folder.string(), arguments.table),
                        arguments.table || options.existing == Existing::kResume);
  std::optional<Sweep> sweep(std::in_place, input, arguments, options.existing);
  // The tasks of a job array must not all write the tables and the figures.
  const bool is_whole = arguments.points.empty();
  const bool draws = is_whole && !arguments.plots.empty();

  std::optional<Backstop> backstop;
  if (!arguments.table) {
    options.stop = catch_stop_signals();
    // The points of a script are processes with backstops of their own, which this one waits for.
    if (!sweep->is_of_script()) backstop.emplace(Backstop::Input::kDeck, options.walltime);
  }
  if (draws) sweep->check_figures_of(arguments.plots);
  std::optional<int> outcome = arguments.table ? kFinished : sweep->run(options);
  while (!outcome) outcome = sweep.emplace(input, arguments, options.existing).run(options);

  int status = *outcome;
  sweep->print_table(status);
  if (is_whole) sweep->save_tables(status);
  if (!draws || status == kStoppedEarly) return status;
  const ExitStatus drawn = draw_figures(arguments.plots, sweep->folder());
  return status == kFinished ? drawn : status;
}

}  // namespace loup::cli
