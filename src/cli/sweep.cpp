#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>
#include <utility>

#include "cli/batch.hpp"
#include "cli/commands.hpp"
#include "cli/results.hpp"
#include "cli/sweep_table.hpp"
#include "core/log.hpp"
#include "core/machine.hpp"
#include "deck/deck.hpp"
#include "io/output_file.hpp"
#include "parallel/threads.hpp"
#include "simulation/provenance.hpp"
#include "simulation/staged_run.hpp"

namespace loup::cli {
namespace {

namespace fs = std::filesystem;

/// Up to this size, one run on each core does more than all cores on one run.
constexpr std::size_t kSmallSystem = 100'000;
constexpr std::size_t kMostPoints = 1'000'000;

struct Axis {
  std::string key;
  std::vector<std::string> values;
};

/// From "key=a,b,c". Commas inside brackets or quotes belong to a value.
Axis parse_axis(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("--vary {}: give KEY=V1,V2, as in system.density=0.7,0.8", text));
  }
  Axis axis{text.substr(0, equals), {""}};
  int depth = 0;
  bool quoted = false;
  for (const char c : text.substr(equals + 1)) {
    quoted = quoted != (c == '"');
    if (!quoted)
      depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    if (c == ',' && depth == 0 && !quoted) {
      axis.values.emplace_back();
    } else {
      axis.values.back() += c;
    }
  }
  return axis;
}

/// All combinations of the values, numbered from 1, with the last axis changing fastest.
class Sweep {
 public:
  Sweep(const DeckArguments& deck, const SweepArguments& arguments)
      : deck_(deck),
        folder_(arguments.folder.empty() ? fs::path(deck.path.stem().string() + "-sweep")
                                         : arguments.folder) {
    for (const std::string& text : arguments.vary) axes_.push_back(parse_axis(text));
    if (!arguments.seeds.empty())
      axes_.push_back(parse_axis(fmt::format("seed={}", fmt::join(arguments.seeds, ","))));
    if (axes_.empty()) throw InputError("a sweep needs --vary or --seeds");
    std::set<std::string> keys;
    for (const Axis& axis : axes_) {
      if (!keys.insert(axis.key).second) throw InputError(axis.key + " is varied twice");
      size_ *= axis.values.size();
      if (size_ > kMostPoints)
        throw InputError(fmt::format("a sweep has at most {} points", kMostPoints));
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] fs::path output(std::size_t point) const {
    return folder_ / fmt::format("point-{}.h5md", point);
  }

  [[nodiscard]] Plan plan(std::size_t point) const {
    std::vector<std::string> overrides = deck_.overrides;
    for (std::size_t k = 0; k < axes_.size(); ++k)
      overrides.push_back(axes_[k].key + "=" + value(point, k));
    try {
      Plan plan = load_deck(deck_.path, overrides);
      plan.output.file = output(point);
      for (fs::path& other : plan.output.also)
        other = folder_ / fmt::format("point-{}-{}", point, other.filename().string());
      return plan;
    } catch (const InputError& error) {
      throw InputError(fmt::format("point {}: {}", point, error.what()));
    }
  }

  /// As CSV. `results` is empty, or has more columns for the header and for each point.
  [[nodiscard]] std::string table(const std::vector<std::size_t>& points,
                                  const std::vector<std::string>& results) const {
    const auto end_of_line = [&](std::size_t line) {
      return results.empty() ? "\n" : "," + results[line] + "\n";
    };
    std::string text = "point";
    for (const Axis& axis : axes_) text += "," + csv_field(axis.key);
    text += ",file" + end_of_line(0);
    for (std::size_t row = 0; row < points.size(); ++row) {
      text += std::to_string(points[row]);
      for (std::size_t k = 0; k < axes_.size(); ++k) text += "," + csv_field(value(points[row], k));
      text += "," + csv_field(output(points[row]).string()) + end_of_line(row + 1);
    }
    return text;
  }

  [[nodiscard]] SweepRow results_of(std::size_t point) const {
    if (!fs::exists(output(point))) return {point, {}, {"not run"}};
    const Findings found(output(point));
    if (found.parameter("settings") == format_settings(plan(point).settings))
      return sweep_row(point, found);
    log::warn(
        fmt::format("{} was run with other values, so its row is empty", output(point).string()));
    return {point, {}, {"run with other values"}};
  }

 private:
  [[nodiscard]] const std::string& value(std::size_t point, std::size_t axis) const {
    std::size_t rest = point - 1;
    for (std::size_t k = axes_.size() - 1; k > axis; --k) rest /= axes_[k].values.size();
    return axes_[axis].values[rest % axes_[axis].values.size()];
  }

  const DeckArguments& deck_;
  fs::path folder_;
  std::vector<Axis> axes_;
  std::size_t size_ = 1;
};

/// Checks every point before any runs, and returns how many can run side by side.
int check_points(const Sweep& sweep, const std::vector<std::size_t>& points,
                 const RunOptions& options, int threads) {
  find_simd_target(options.simd);
  double side_by_side = std::min<double>(threads, static_cast<double>(points.size()));
  for (const std::size_t point : points) {
    Plan plan = sweep.plan(point);
    if (options.existing == Existing::kRefuse && fs::exists(plan.output.file)) {
      throw InputError(plan.output.file.string() +
                       " exists; go on with --resume, or start again with --overwrite");
    }
    if (plan.system.size() > kSmallSystem) side_by_side = 1;
    side_by_side = std::min(side_by_side, usable_memory() / estimate_memory(plan));
    plan.name += fmt::format(", point {}", point);
    check_start(std::move(plan));
  }
  return std::max(1, static_cast<int>(side_by_side));
}

/// One point's failure does not stop the others.
int run_points(const Sweep& sweep, const std::vector<std::size_t>& points,
               const RunOptions& options) {
  const int threads = std::min(wanted_threads(options.threads), usable_cores());
  const int jobs = check_points(sweep, points, options, threads);
  std::error_code error;
  fs::create_directories(sweep.folder(), error);
  if (error)
    throw InputError(fmt::format("cannot create {}: {}", sweep.folder().string(), error.message()));
  std::atomic<std::size_t> next{0};
  std::atomic<bool> stopped{false};
  std::atomic<int> failure{kFinished};
  const auto work = [&] {
    for (std::size_t k = next++; k < points.size() && !stopped; k = next++) {
      RunOptions own = options;
      own.threads = threads / jobs;
      try {
        Plan plan = sweep.plan(points[k]);
        own.walltime = walltime_left(options.walltime);
        const RunResult result = simulate(std::move(plan), own);
        if (!result.finished) stopped = true;
        log::info(fmt::format("point {} of {}: {} at step {}", points[k], sweep.size(),
                              result.finished ? "finished" : "stopped", result.step));
      } catch (const std::exception& problem) {
        failure = dynamic_cast<const InputError*>(&problem) != nullptr ? kBadInput : kFailed;
        log::error(fmt::format("point {}: {}", points[k], problem.what()));
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (int job = 1; job < jobs; ++job) {
      others.emplace_back([&] {
        unbind_this_thread();
        work();
      });
    }
    work();
  }
  return stopped ? kStoppedEarly : failure.load();
}

}  // namespace

int sweep_command(const DeckArguments& deck, const SweepArguments& arguments, RunOptions options) {
  const Sweep sweep(deck, arguments);
  const std::set<std::size_t> picked(arguments.points.begin(), arguments.points.end());
  std::vector<std::size_t> points(picked.begin(), picked.end());
  for (const std::size_t point : points) {
    if (point < 1 || point > sweep.size()) {
      throw InputError(
          fmt::format("--point {}: the points are numbered from 1 to {}", point, sweep.size()));
    }
  }
  for (std::size_t point = 1; picked.empty() && point <= sweep.size(); ++point)
    points.push_back(point);

  if (arguments.table && !fs::is_directory(sweep.folder()))
    throw InputError(fmt::format("there is no sweep in {}", sweep.folder().string()));
  int status = kFinished;
  if (!arguments.list && !arguments.table) {
    options.stop = catch_stop_signals();
    status = run_points(sweep, points, options);
  }
  if (arguments.list) {
    fmt::print("{}", sweep.table(points, {}));
    return status;
  }
  std::vector<SweepRow> rows;
  rows.reserve(points.size());
  for (const std::size_t point : points) {
    try {
      rows.push_back(sweep.results_of(point));
    } catch (const InputError& problem) {
      // One file that a crash has damaged must not cost the rows of all the others.
      log::error(fmt::format("point {}: {}", point, problem.what()));
      rows.push_back({point, {}, {"cannot be read"}});
      if (status == kFinished) status = kBadInput;
    }
  }
  warn_of_equal_rows(rows);
  const std::string table = sweep.table(points, format_results(rows));
  fmt::print("{}", table);
  // The tasks of a job array must not all write the table.
  if (picked.empty()) {
    replace_file(sweep.folder() / "averages.csv", [&](OutputFile& file) { file.append(table); });
  }
  return status;
}

}  // namespace loup::cli
