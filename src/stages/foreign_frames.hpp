#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/frame.hpp"
#include "io/start_file.hpp"
#include "stages/analysis_plan.hpp"

namespace loup {

/// What the user says about a trajectory, where the file does not. Each is an option of
/// `loup analyze`, and errors name it as such.
struct ForeignOptions {
  std::string units;
  std::optional<double> dt;          // the time of one step
  std::optional<double> frame_time;  // or else the time from one frame to the next
  std::vector<double> masses;
  std::optional<int> dimension;
  std::string positions;  // "wrapped" or "unwrapped", for frames without image counts
  std::int64_t first = 0;
  std::optional<std::int64_t> last;

  bool operator==(const ForeignOptions&) const = default;
};

/// A trajectory that is not the output of a deck, read in one pass. Its frames come as loup's own
/// do: wrapped into the box, with image counts, and with rising steps. Failures throw InputError.
class ForeignFrames {
 public:
  /// Stops on the first frame that the options select.
  ForeignFrames(const std::filesystem::path& path, ForeignOptions options);

  [[nodiscard]] const TrajectoryHeader& header() const { return header_; }
  [[nodiscard]] const Frame& frame() const { return frame_; }

  /// Fails if the analysis needs something that neither the file nor the options say. From now on
  /// each frame is checked for what it needs.
  void prepare_for(const AnalysisPlan& plan);

  /// Moves to the next frame. After the last it returns false, and keeps that one.
  bool advance();

 private:
  std::optional<StartFile> read();
  void choose_units(const StartFile& first);
  void choose_masses(Topology& topology);
  void choose_dimension(const StartFile& first);
  [[nodiscard]] Frame frame_of(StartFile& found) const;
  void set_clock(const StartFile& found, Frame& next);
  void follow_crossings(Frame& next);
  [[noreturn]] void fail(std::string_view message) const;
  void warn(std::string_view message) const;

  std::filesystem::path path_;
  ForeignOptions options_;
  FrameStream stream_;
  std::int64_t frames_read_ = 0;
  std::optional<StartFile> second_;  // read early, to see whether velocities are in every frame

  TrajectoryHeader header_;
  int dimension_ = 3;
  bool knows_units_ = false;
  bool knows_masses_ = false;
  std::string clock_user_;  // an analysis that needs times; empty if none does
  std::string image_user_;  // likewise for paths through the faces of the box

  Frame frame_;
  std::int64_t index_ = 0;                    // of that frame in the file
  std::int64_t frames_taken_ = 0;             // before it
  std::optional<std::int64_t> step_in_file_;  // of that frame
  bool knows_time_ = false;                   // likewise
  bool has_warned_of_steps_ = false;
  bool has_warned_of_jumps_ = false;
};

}  // namespace loup
