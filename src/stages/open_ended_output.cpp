#include "stages/open_ended_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/archive_items.hpp"
#include "core/log.hpp"
#include "io/h5md/journal.hpp"
#include "io/h5md/recovery.hpp"
#include "loup/error.hpp"
#include "stages/provenance.hpp"

namespace loup {
namespace {

constexpr double kSecondsBetweenCommits = 0.25;

// Each change to the list of stages writes the whole list into new space in the file. To keep the
// file from growing as the square of its stages, a longer list is written only after more changes
// or a longer wait.
constexpr std::size_t kStagesForEachChange = 8;
constexpr double kSecondsForEachStage = 0.1;

}  // namespace

OpenEndedOutput::~OpenEndedOutput() {
  try {
    close();
  } catch (const Error& error) {
    log::warn(error.what());
  }
}

void OpenEndedOutput::begin_stage(Stage stage, const Physics& physics, bool is_plain) {
  if (stage.first_step < last_row_ && last_frame_ < 0) {
    // The steps have begun anew before anything was written, so the file can begin anew too.
    stages_.clear();
    waiting_rows_.clear();
    layout.parameters.erase("models");
    last_row_ = -1;
  }
  if (stage.last_step() <= last_row_) return;
  add_model(layout.parameters["models"], stage, physics);
  const bool has_ensemble = is_plain || stage.method.minimizer;
  std::string ensemble = has_ensemble ? ensemble_line(stage.method, {}) : "other 0 0\n";
  stages_.push_back({std::max(stage.first_step, last_row_), stage.last_step(), stage.tolerance(),
                     std::move(stage.name), std::move(ensemble)});
  ++unwritten_changes_;
}

void OpenEndedOutput::end_stage_at(std::int64_t step) {
  // A stage that has not got beyond the earlier rows has none of its own.
  if (stages_.empty() || stages_.back().last_step <= std::max(step, last_row_)) return;
  stages_.back().last_step = step;
  if (step <= last_row_) stages_.pop_back();
  ++unwritten_changes_;
}

void OpenEndedOutput::add_row(std::int64_t step, double time, const std::vector<double>& values) {
  if (step <= last_row_) return;
  last_row_ = step;
  if (last_frame_ < 0) waiting_rows_.push_back({step, time, values});
  if (writer_) writer_->append_thermo(step, time, values);
}

void OpenEndedOutput::add_frame(const Frame& frame, const std::vector<double>& values) {
  const bool is_first = std::exchange(last_frame_, frame.step) < 0;
  const std::vector<Row> rows = std::exchange(waiting_rows_, {});
  if (!writer_) return;
  for (const Row& row : rows) writer_->append_thermo(row.step, row.time, row.values);
  writer_->append_frame(frame, values);
  is_first ? writer_->commit() : commit_if_due();
}

void OpenEndedOutput::create(const std::filesystem::path& path, const TrajectoryHeader& header) {
  describe_stages();
  writer_ = H5mdWriter::create(path, header, layout);
  std::error_code ignored;
  std::filesystem::remove(h5::journal_path(path), ignored);  // a killed run may have left one
}

void OpenEndedOutput::resume(const std::filesystem::path& path, const TrajectoryHeader& header) {
  h5::recover(path);
  describe_stages();
  layout.keeps_journal = true;
  writer_ = H5mdWriter::resume(path, header, layout, last_frame_, last_row_);
  const auto require = [&](const char* what, std::int64_t found, std::int64_t step) {
    if (found == step) return;
    throw InputError(fmt::format("{} had a {} of step {} at the checkpoint, and has none now",
                                 path.string(), what, step));
  };
  require("frame", writer_->last_frame_step().value_or(-1), last_frame_);
  require("thermo row", writer_->last_thermo_step().value_or(-1), last_row_);
}

void OpenEndedOutput::describe_stages() {
  unwritten_changes_ = 0;
  since_stages_.lap();
  if (stages_.empty()) return;
  std::string stages, ensembles, tolerances;
  for (const StageEntry& stage : stages_) {
    stages +=
        fmt::format("{} {} {}\n", stage.first_step, stage.last_step - stage.first_step, stage.name);
    ensembles += stage.ensemble;
    tolerances += fmt::format("{}\n", stage.tolerance);
  }
  layout.parameters["stages"] = std::move(stages);
  layout.parameters["ensembles"] = std::move(ensembles);
  layout.parameters["tolerances"] = std::move(tolerances);
}

void OpenEndedOutput::write_stages() {
  if (!writer_ || unwritten_changes_ == 0) return;
  describe_stages();
  writer_->replace_parameters(layout);
}

void OpenEndedOutput::commit_if_due() {
  if (!writer_ || since_commit_.seconds() < kSecondsBetweenCommits) return;
  writer_->commit();
  if (unwritten_changes_ * kStagesForEachChange >= stages_.size() ||
      since_stages_.seconds() >= kSecondsForEachStage * static_cast<double>(stages_.size()))
    write_stages();
  since_commit_.lap();
}

void OpenEndedOutput::sync() {
  if (!writer_) return;
  writer_->sync();
  // Until now a crash would have begun the file anew, so a short run never waits for a journal.
  writer_->keep_journal();
}

void OpenEndedOutput::close() {
  if (writer_ && !writer_->has_failed()) {
    writer_->commit();
    write_stages();
  }
  writer_.reset();
}

void OpenEndedOutput::StageEntry::state(Archive& archive) {
  archive_items(archive, first_step, last_step, tolerance, name, ensemble);
}

void OpenEndedOutput::Row::state(Archive& archive) { archive_items(archive, step, time, values); }

void OpenEndedOutput::state(Archive& archive) {
  // The parameters hold the stages as they were last written, which depends on timing.
  Parameters others = layout.parameters;
  for (const char* name : {"stages", "ensembles", "tolerances"}) others.erase(name);
  archive_items(archive, layout.thermo_names, others, stages_, waiting_rows_, last_row_,
                last_frame_);
  if (archive.loading()) layout.parameters = std::move(others);
}

}  // namespace loup
