#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/state.hpp"
#include "io/background.hpp"
#include "io/frame_writer.hpp"
#include "io/h5md/writer.hpp"
#include "stages/drift_watch.hpp"
#include "stages/plan.hpp"
#include "stages/reporter.hpp"
#include "stages/resume.hpp"

namespace loup {

class Gatherer;

/// Decides which steps get a thermo row or a frame, and has the first rank write them in the
/// background.
class Recorder : public Observer, public Stateful {
 public:
  Recorder(Simulation& simulation, const Schedule& schedule, const OutputPlan& plan,
           Reporter& reporter);

  /// Follows the loading of a checkpoint, if there is one.
  void open(const Beginning& beginning, const Parameters& parameters);

  /// Writes what is due at this step, unless the files have it from before a restart.
  bool observe() override;
  [[nodiscard]] bool needs_energy() const override {
    return has_row_at(next) || has_frame_at(next);
  }
  void after_steps() override;

  void record_analyses(std::vector<AnalysisResult> results);

  // These are for an open schedule.
  /// Follows a change to the stages that are still to come.
  void replan();
  /// Comes once a stage has been added at the present step, before it begins.
  void record_end_of_stage();
  /// Comes once it has begun.
  void note_new_last_stage();
  void replace_parameters(Parameters parameters);
  /// Writes at the present step what a run has at its last.
  void record_end();
  /// Whether the frames can show what a stage with this method changes.
  [[nodiscard]] bool suits(const Method& method) const {
    return header_.changing.includes(kinds_changed_by(method, simulation_.topology()));
  }
  /// Whether a resumed file holds steps that are yet to be run again.
  [[nodiscard]] bool is_ahead() const {
    return std::max(frames_in_file_until_, rows_in_file_until_) > simulation_.clock.step;
  }

  /// Warns if a stage that should be steady has just ended, and has drifted.
  void warn_of_drift();

  /// Waits until everything is on the disk, as it must be before a checkpoint refers to it.
  void sync();

  /// The last thermo row, by name.
  [[nodiscard]] std::map<std::string, double> last_values() const;

  /// The last steps that were due. A resumed run may find later ones in the file.
  [[nodiscard]] std::int64_t last_frame() const { return last_frame_; }
  [[nodiscard]] std::int64_t last_row() const { return last_row_; }

  void state(Archive& archive) override;

 private:
  struct Slot {
    Frame frame;
    std::uint64_t job = 0;  // the frame is free once this is done
  };

  [[nodiscard]] bool ends_at(std::int64_t step) const {
    return schedule_.ends_at(step) || step == end_step_;
  }
  [[nodiscard]] bool has_row_at(std::int64_t step) const;
  [[nodiscard]] bool has_frame_at(std::int64_t step) const;
  /// The first step after this one with a log-spaced frame, or kNever.
  [[nodiscard]] std::int64_t next_log_frame(std::int64_t step) const;
  [[nodiscard]] std::int64_t next_after(std::int64_t step) const;
  void record_row(std::int64_t step, const Thermo& thermo);
  void open_files(const Beginning& beginning, const Parameters& parameters);
  void open_others();
  void record_frame(std::int64_t step, std::vector<double> values);
  void gather(Gatherer& gatherer, Frame& frame) const;
  void write_later(Slot& slot, const std::vector<double>& values, bool is_new, bool is_repeat);

  Simulation& simulation_;
  const Schedule& schedule_;
  const OutputPlan& plan_;
  Reporter& reporter_;
  DriftWatch drift_watch_;
  std::int64_t first_step_;     // of the file, which may begin later than the schedule
  std::int64_t end_step_ = -1;  // of an open schedule, once record_end() has said so
  std::int64_t judged_step_;    // the last at which it has looked for a drift
  Thermo last_thermo_;
  TrajectoryHeader header_;
  std::optional<TrajectoryHeader> last_header_;  // if the last stage has pair forces of its own
  std::vector<std::string> thermo_names_;

  std::int64_t last_frame_ = -1;
  std::int64_t last_row_ = -1;
  std::int64_t frames_in_file_until_ = -1;
  std::int64_t rows_in_file_until_ = -1;
  std::vector<std::uint64_t> marks_;  // where each of the other files stood at the last sync

  std::optional<H5mdWriter> file_;
  std::vector<std::unique_ptr<FrameWriter>> others_;
  std::vector<Slot> slots_;
  std::size_t frames_ = 0;
  std::optional<Background> background_;  // last, so that it ends before what it uses
};

}  // namespace loup
