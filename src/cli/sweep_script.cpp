// A script writes its files by relative names, so each of its points runs as a process of its own,
// in a folder of its own.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "cli/batch.hpp"
#include "cli/child_process.hpp"
#include "cli/json.hpp"
#include "cli/script_log.hpp"
#include "cli/sweep.hpp"
#include "core/log.hpp"
#include "core/machine.hpp"
#include "core/words.hpp"
#include "formula/spelling.hpp"
#include "io/lock_file.hpp"
#include "io/output_file.hpp"
#include "observables/average.hpp"
#include "simulation/watchdog.hpp"

namespace loup::cli {
namespace {

namespace fs = std::filesystem;

/// A log tells neither the variables nor whether the script has succeeded. So this file in a
/// point's folder has the flags that it was run with, and in the end the line kFinishedMark.
constexpr std::string_view kRecordName = "sweep-point.txt";
constexpr std::string_view kFinishedMark = "finished\n";

/// Empty if the file cannot be read.
std::string text_of_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

bool is_time_to_stop(const RunOptions& options) {
  return *options.stop || (options.walltime > 0 &&
                           walltime_left(options.walltime) <= Watchdog::margin(options.walltime));
}

/// Repeats a line of a child as a message about its point.
void pass_on(std::size_t point, std::string_view line) {
  const auto after = [&](std::string_view start) {
    return fmt::format("point {}: {}", point, line.substr(start.size()));
  };
  if (line.starts_with("error: ")) return log::error(after("error: "));
  if (line.starts_with("warning: ")) return log::warn(after("warning: "));
  log::info(after(""));
}

/// A script cannot make folders, so one that writes out/dump relies on the starting folder to have
/// an "out". This makes an empty one in `folder` for each that `text` names.
void copy_named_folders(std::string text, const fs::path& folder) {
  std::ranges::replace_if(
      text, [](char c) { return c == '"' || c == '\''; }, ' ');
  for (const std::string_view word : words_of(text)) {
    const fs::path named = fs::path(word).parent_path().lexically_normal();
    std::error_code error;
    if (named.is_relative() && fs::is_directory(named, error) && *named.begin() != "..")
      fs::create_directories(folder / named);
  }
}

/// As for a stage of a deck: the mean of all rows but the first, which is from before the run, or
/// the last row of a minimisation.
SweepRow row_of_run(std::size_t point, const LoggedRun& run) {
  SweepRow row{point};
  std::vector<std::string> drifting;
  for (std::size_t k = 0; k < run.headings.size(); ++k) {
    const std::string& name = run.headings[k];
    if (name == "Step") continue;
    const std::span rows = std::span(run.columns[k]).subspan(run.columns[k].size() > 1 ? 1 : 0);
    if (run.is_minimization) {
      row.values.push_back({.name = name, .data = {rows.back()}, .error = {0}, .settled = true});
      continue;
    }
    const auto [mean, error, settled] = average(rows);
    const bool is_drifting =
        is_among(name, "Temp PotEng E_pair E_mol Press Volume") && drifts(rows);
    if (is_drifting) drifting.push_back(name);
    row.values.push_back({.name = name,
                          .data = {mean},
                          .error = {rows.size() > 1 ? error : kUnknown},
                          .settled = settled && !is_drifting});
  }
  if (!drifting.empty())
    row.warnings.push_back(fmt::format("still drifting: {}", fmt::join(drifting, ", ")));
  if (run.headings.empty()) {
    row.warnings.emplace_back("log.lammps has no thermo table");
  } else if (!run.is_last_of_script) {
    row.warnings.emplace_back(
        "the script left log.lammps, so these values may not be from its last run");
  }
  return row;
}

class SweptScript final : public SweepInput {
 public:
  SweptScript(const DeckArguments& script, const SweepGrid& grid, fs::path folder,
              std::string precision)
      : script_(script), grid_(grid), folder_(std::move(folder)), precision_(std::move(precision)) {
    for (const auto& [name, value] : variables_of(1)) {
      if (name.empty() || !std::ranges::all_of(name, is_in_name))
        throw InputError(fmt::format(
            "\"{}\" is no name for a variable of a script; use letters, digits and _", name));
    }
  }

  [[nodiscard]] fs::path output(std::size_t point) const override {
    return folder_of(point) / "log.lammps";
  }

  [[nodiscard]] double check(std::size_t point, const RunOptions& options) const override {
    check_folder(point, options.existing);
    Child child{{"check", "-in", script_.path.string(), "--json"}, ".", false, options.stop};
    for (const std::string& flag : flags_of(point)) child.arguments.push_back(flag);
    if (is_time_to_stop(options)) return 1;  // then no point will start
    std::string said;
    const ChildEnd end = run_child(child, [&](std::string_view line) { (said += line) += '\n'; });
    if (is_time_to_stop(options)) return 1;
    if (end.status != kFinished || end.signal != 0) {
      const std::size_t error = said.find("error: ");
      throw InputError(fmt::format("point {}: {}", point,
                                   error == std::string::npos
                                       ? "its check has crashed"
                                       : trim(std::string_view(said).substr(error + 7))));
    }
    // The check builds the system, and so shows how much memory it takes, unless it is too large.
    // Its warnings come through the same pipe, before the JSON.
    const Json found = Json::parse(said.substr(("\n" + said).rfind("\n{")));
    return found.at("too_large").get<bool>() ? 1 : usable_memory() / end.peak_memory;
  }

  [[nodiscard]] Outcome run(std::size_t point, RunOptions options, bool alone) const override {
    if (is_time_to_stop(options)) return {kStoppedEarly, "stopped before it began"};
    const fs::path folder = folder_of(point);
    const LockFile lock(folder);
    check_folder(point, options.existing);
    // Files of an earlier run would be appended to, or be read in place of the inputs.
    if (options.existing == Existing::kOverwrite) fs::remove_all(folder);
    fs::create_directories(folder);
    write_record(point, "");
    copy_named_folders(text_of_file(script_.path) + "\n" + record_of(point), folder);

    Child child{
        {"-in", fs::absolute(script_.path).string(), "--inputs", fs::current_path().string(),
         "-screen", "none", "--threads", std::to_string(options.threads), "--simd", options.simd},
        folder,
        !alone,
        options.stop};
    std::vector<std::string>& words = child.arguments;
    if (options.existing == Existing::kResume) words.emplace_back("--resume");
    if (options.walltime > 0)
      words.push_back(fmt::format("--walltime={:.9f}", walltime_left(options.walltime)));
    for (const std::string& flag : flags_of(point)) words.push_back(flag);
    const ChildEnd end = run_child(child, [&](std::string_view line) { pass_on(point, line); });

    // A child that had not yet installed its handlers is ended by the signal, which counts as a
    // stop.
    if (end.status == kStoppedEarly || (end.signal != 0 && *options.stop))
      return {kStoppedEarly, "stopped"};
    if (end.signal != 0) return {kFailed, fmt::format("killed by signal {}", end.signal)};
    if (end.status != kFinished)
      return {end.status == kBadInput ? kBadInput : kFailed,
              fmt::format("failed with status {}", end.status)};
    write_record(point, kFinishedMark);
    return {kFinished, "finished"};
  }

  [[nodiscard]] std::optional<SweepRow> results_of(std::size_t point) const override {
    if (!has_own_record(point)) return {};
    if (read_record(point) == record_of(point)) return SweepRow{point, {}, {"not finished"}};
    return row_of_run(point, read_last_run(output(point)));
  }

  [[nodiscard]] std::vector<std::string> columns(const std::vector<SweepRow>& rows) const override {
    return value_names(rows);
  }

 private:
  [[nodiscard]] fs::path folder_of(std::size_t point) const {
    return folder_ / fmt::format("point-{}", point);
  }

  /// As in a deck, a varied value takes the place of a fixed one.
  [[nodiscard]] std::map<std::string, std::string> variables_of(std::size_t point) const {
    std::map<std::string, std::string> variables;
    for (const auto& assignments : {script_.overrides, grid_.assignments(point)}) {
      for (const std::string& text : assignments) {
        const std::size_t equals = text.find('=');
        if (equals == std::string::npos)
          throw InputError(fmt::format("--set {}: give NAME=VALUE", text));
        std::string value = text.substr(equals + 1);
        // Quotes only keep the commas of a value from splitting it.
        if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
          value = value.substr(1, value.size() - 2);
        variables[text.substr(0, equals)] = value;
      }
    }
    return variables;
  }

  /// Those that decide a point's results.
  [[nodiscard]] std::vector<std::string> flags_of(std::size_t point) const {
    std::vector<std::string> flags{"--precision", precision_.empty() ? "mixed" : precision_};
    for (const auto& [name, value] : variables_of(point))
      flags.insert(flags.end(), {"-var", name, value});
    return flags;
  }

  [[nodiscard]] std::string record_of(std::size_t point) const {
    return fmt::format("-in {} {}\n", script_.path.filename().string(),
                       fmt::join(flags_of(point), " "));
  }
  [[nodiscard]] std::string read_record(std::size_t point) const {
    return text_of_file(folder_of(point) / kRecordName);
  }
  [[nodiscard]] bool has_own_record(std::size_t point) const {
    return read_record(point).starts_with(record_of(point));
  }
  void write_record(std::size_t point, std::string_view ending) const {
    replace_file(folder_of(point) / kRecordName,
                 [&](OutputFile& file) { file.append(record_of(point).append(ending)); });
  }

  /// Throws unless the point may use its folder.
  void check_folder(std::size_t point, Existing existing) const {
    const fs::path folder = folder_of(point);
    if (!fs::exists(folder)) return;
    // A kill may leave a folder whose record has not got its name yet.
    const auto is_unnamed_record = [](const fs::directory_entry& file) {
      return file.path().stem() == kRecordName;
    };
    if (fs::is_directory(folder) &&
        std::all_of(fs::directory_iterator(folder), {}, is_unnamed_record))
      return;
    if (read_record(point).empty())
      throw InputError(folder.string() +
                       " exists, and no sweep has made it; choose another --folder");
    if (existing == Existing::kRefuse)
      throw InputError(folder.string() +
                       " exists; go on with --resume, or start again with --overwrite");
    if (existing == Existing::kResume && !has_own_record(point))
      throw InputError(
          folder.string() +
          " was run with other values; start again with --overwrite, or choose another --folder");
  }

  const DeckArguments& script_;
  const SweepGrid& grid_;
  fs::path folder_;
  std::string precision_;
};

}  // namespace

std::unique_ptr<SweepInput> sweep_script(const DeckArguments& script, const SweepGrid& grid,
                                         const std::filesystem::path& folder,
                                         const std::string& precision) {
  return std::make_unique<SweptScript>(script, grid, folder, precision);
}

}  // namespace loup::cli
