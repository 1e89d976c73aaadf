#include "cli/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>

#include "cli/batch.hpp"
#include "cli/results.hpp"
#include "core/log.hpp"
#include "core/machine.hpp"
#include "io/output_file.hpp"
#include "parallel/simd.hpp"
#include "parallel/threads.hpp"

namespace loup::cli {
namespace {

namespace fs = std::filesystem;

class Sweep {
 public:
  Sweep(const DeckArguments& input, const SweepArguments& arguments)
      : grid_(arguments), folder_(arguments.folder) {
    const bool of_script = is_script(input.path);
    // Scripts are called in.lj and the like, so their extension is what tells them apart.
    if (folder_.empty())
      folder_ = (of_script ? input.path.filename() : input.path.stem()).string() + "-sweep";
    if (!of_script && !arguments.precision.empty())
      throw InputError("--precision is for scripts; give a deck --set precision=" +
                       arguments.precision);
    input_ = of_script ? sweep_script(input, grid_, folder_, arguments.precision)
                       : sweep_deck(input, grid_, folder_);

    const std::set<std::size_t> picked(arguments.points.begin(), arguments.points.end());
    points_.assign(picked.begin(), picked.end());
    for (const std::size_t point : points_) {
      if (point < 1 || point > grid_.size()) {
        throw InputError(
            fmt::format("--point {}: the points are numbered from 1 to {}", point, grid_.size()));
      }
    }
    for (std::size_t point = 1; picked.empty() && point <= grid_.size(); ++point)
      points_.push_back(point);
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }

  /// One point's failure does not stop the others.
  [[nodiscard]] int run(RunOptions options) const {
    const int threads = std::min(wanted_threads(options.threads), usable_cores());
    const int jobs = check(options, threads);
    options.threads = threads / jobs;
    std::error_code error;
    fs::create_directories(folder_, error);
    if (error)
      throw InputError(fmt::format("cannot create {}: {}", folder_.string(), error.message()));
    std::atomic<std::size_t> next{0};
    std::atomic<bool> stopped{false};
    std::atomic<int> failure{kFinished};
    const auto work = [&] {
      for (std::size_t k = next++; k < points_.size() && !stopped; k = next++) {
        try {
          const auto [status, words] = input_->run(points_[k], options, jobs == 1);
          if (status == kStoppedEarly) {
            stopped = true;
          } else if (status != kFinished) {
            failure = status;
          }
          log::info(fmt::format("point {} of {}: {}", points_[k], grid_.size(), words));
        } catch (const std::exception& problem) {
          failure = dynamic_cast<const InputError*>(&problem) != nullptr ? kBadInput : kFailed;
          log::error(fmt::format("point {}: {}", points_[k], problem.what()));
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

  /// As CSV. `results` is empty, or has more columns for the header and for each point.
  [[nodiscard]] std::string table(const std::vector<std::string>& results = {}) const {
    const auto end_of_line = [&](std::size_t line) {
      return results.empty() ? "\n" : "," + results[line] + "\n";
    };
    std::string text = "point";
    for (const std::string& key : grid_.keys()) text += "," + csv_field(key);
    text += ",file" + end_of_line(0);
    for (std::size_t row = 0; row < points_.size(); ++row) {
      text += std::to_string(points_[row]);
      for (const std::string& value : grid_.values(points_[row])) text += "," + csv_field(value);
      text += "," + csv_field(input_->output(points_[row]).string()) + end_of_line(row + 1);
    }
    return text;
  }

  /// The table with the results. If an output cannot be read, a `status` of 0 becomes one of
  /// failure.
  [[nodiscard]] std::string gather(int& status) const {
    std::vector<SweepRow> rows;
    rows.reserve(points_.size());
    for (const std::size_t point : points_) {
      try {
        rows.push_back(row_of(point));
      } catch (const InputError& problem) {
        // One file that a crash has damaged must not cost the rows of all the others.
        log::error(fmt::format("point {}: {}", point, problem.what()));
        rows.push_back({point, {}, {"cannot be read"}});
        if (status == kFinished) status = kBadInput;
      }
    }
    warn_of_equal_rows(rows);
    return table(format_results(rows, input_->columns(rows)));
  }

 private:
  /// Checks every point before any runs, and returns how many can run side by side.
  [[nodiscard]] int check(const RunOptions& options, int threads) const {
    find_simd_target(options.simd);
    double side_by_side = std::min<double>(threads, static_cast<double>(points_.size()));
    for (const std::size_t point : points_)
      side_by_side = std::min(side_by_side, input_->check(point, options));
    return std::max(1, static_cast<int>(side_by_side));
  }

  [[nodiscard]] SweepRow row_of(std::size_t point) const {
    const fs::path output = input_->output(point);
    if (!fs::exists(output)) return {point, {}, {"not run"}};
    if (const std::optional<SweepRow> row = input_->results_of(point)) return *row;
    log::warn(fmt::format("{} was run with other values, so its row is empty", output.string()));
    return {point, {}, {"run with other values"}};
  }

  SweepGrid grid_;
  fs::path folder_;
  std::unique_ptr<SweepInput> input_;
  std::vector<std::size_t> points_;  // those that this process is to deal with
};

}  // namespace

int sweep_command(const DeckArguments& input, const SweepArguments& arguments, RunOptions options) {
  const Sweep sweep(input, arguments);
  if (arguments.list) {
    fmt::print("{}", sweep.table());
    return kFinished;
  }
  int status = kFinished;
  if (!arguments.table) {
    options.stop = catch_stop_signals();
    status = sweep.run(options);
  } else if (!fs::is_directory(sweep.folder())) {
    throw InputError(fmt::format("there is no sweep in {}", sweep.folder().string()));
  }
  const std::string table = sweep.gather(status);
  fmt::print("{}", table);
  // The tasks of a job array must not all write the table.
  if (arguments.points.empty()) {
    replace_file(sweep.folder() / "averages.csv", [&](OutputFile& file) { file.append(table); });
  }
  return status;
}

}  // namespace loup::cli
