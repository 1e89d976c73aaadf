#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/state.hpp"
#include "core/stopwatch.hpp"
#include "io/h5md/writer.hpp"
#include "stages/schedule.hpp"

namespace loup {

/// The H5MD file of a run whose stages become known only as they begin, as those of a script do.
///
/// Every rank makes the same calls, so that all hold the same state, but only one opens the file.
/// Rows that come before the first frame wait in memory, since a file needs a frame to be opened.
class OpenEndedOutput {
 public:
  OpenEndedOutput() = default;
  OpenEndedOutput(const OpenEndedOutput&) = delete;
  OpenEndedOutput& operator=(const OpenEndedOutput&) = delete;
  /// It closes the file, but can only warn of a failure.
  ~OpenEndedOutput();

  /// Its thermo_names must not change once there is a row or a frame.
  H5mdLayout layout;

  /// Adds the stage, or the part of it that lies after all earlier rows. Unless it `is_plain`,
  /// more acts on the particles than its method shows, so no ensemble is claimed for it.
  void begin_stage(Stage stage, const Physics& physics, bool is_plain);
  /// For a stage that ends before its last step, as a minimisation may.
  void end_stage_at(std::int64_t step);

  /// The steps of a file must rise, so a row is left out unless it lies after all earlier ones.
  void add_row(std::int64_t step, double time, const std::vector<double>& values);
  /// The file must have been created by now, if this rank is to write it.
  void add_frame(const Frame& frame, const std::vector<double>& values);

  /// `header` must outlive this object.
  void create(const std::filesystem::path& path, const TrajectoryHeader& header);
  /// Follows the loading of the state, and takes all out of the file that has come since.
  void resume(const std::filesystem::path& path, const TrajectoryHeader& header);

  /// Publishes what has been added, unless it has done so a moment ago.
  void commit_if_due();
  /// For a checkpoint. From then on the file has a journal against a crash of the machine.
  void sync();
  void close();

  void state(Archive& archive);

 private:
  struct StageEntry {
    std::int64_t first_step = 0;
    std::int64_t last_step = 0;
    double tolerance = 0;
    std::string name;
    std::string ensemble;  // its line of the parameter "ensembles"

    void state(Archive& archive);
  };
  struct Row {
    std::int64_t step = 0;
    double time = 0;
    std::vector<double> values;

    void state(Archive& archive);
  };

  /// Puts the stages among the layout's parameters.
  void describe_stages();
  void write_stages();

  std::vector<StageEntry> stages_;
  std::vector<Row> waiting_rows_;
  std::int64_t last_row_ = -1;  // these two are steps
  std::int64_t last_frame_ = -1;

  std::optional<H5mdWriter> writer_;
  std::size_t unwritten_changes_ = 0;  // of the stages
  Stopwatch since_stages_;
  Stopwatch since_commit_;
};

}  // namespace loup
