#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/state.hpp"
#include "io/background.hpp"
#include "io/frame_writer.hpp"
#include "io/h5md/writer.hpp"
#include "simulation/engine.hpp"
#include "simulation/plan.hpp"
#include "simulation/resume.hpp"

namespace loup {

class Gatherer;

/// Decides which steps get a thermo row or a frame, and has the first rank write them in the
/// background.
class Recorder : public Stateful {
 public:
  Recorder(Engine& engine, const Schedule& schedule, const OutputPlan& plan);

  /// Follows the loading of a checkpoint, if there is one.
  void open(const Beginning& beginning, const Parameters& parameters);

  [[nodiscard]] bool has_row_at(std::int64_t step) const;
  [[nodiscard]] bool has_frame_at(std::int64_t step) const;

  /// The first step after this one with a log-spaced frame; the largest number if there is none.
  [[nodiscard]] std::int64_t next_log_frame(std::int64_t step) const;

  void record_analyses(std::vector<AnalysisResult> results);

  /// Writes what is due at this step, unless the files have it from before a restart.
  void record(std::int64_t step, const Thermo& thermo);

  /// Waits until everything is on the disk, as it must be before a checkpoint refers to it.
  void sync();

  void throw_if_failed() {
    if (background_) background_->throw_if_failed();
  }

  [[nodiscard]] const std::vector<std::string>& thermo_names() const { return thermo_names_; }

  /// The last steps that were due. A resumed run may find later ones in the file.
  [[nodiscard]] std::int64_t last_frame() const { return last_frame_; }
  [[nodiscard]] std::int64_t last_row() const { return last_row_; }

  void state(Archive& archive) override;

 private:
  struct Slot {
    Frame frame;
    std::uint64_t job = 0;  // the frame is free once this is done
  };

  void open_files(const Beginning& beginning, const Parameters& parameters);
  void open_others();
  void record_frame(std::int64_t step, const std::vector<double>& values);
  void gather(Gatherer& gatherer, Frame& frame) const;
  void write_later(Slot& slot, const std::vector<double>& values, bool is_new, bool is_repeat);

  Engine& engine_;
  const Schedule& schedule_;
  const OutputPlan& plan_;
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
