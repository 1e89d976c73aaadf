#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/frame.hpp"
#include "io/h5md/writer.hpp"

namespace loup {

/// The series under /thermo, all of one length.
struct ThermoTable {
  std::vector<std::int64_t> step;
  std::vector<double> time;
  std::vector<std::string> names;            // in the order that they were written in
  std::vector<std::vector<double>> columns;  // one for each name
};

/// Whether this is the output of a deck or a script, which knows its stages, and not just any
/// trajectory.
bool is_run_output(const std::filesystem::path& path);

/// Reads an H5MD file, also one that is still being written. Failures throw InputError.
class H5mdReader {
 public:
  /// With kSkip, the header has no bonds and no molecules, which saves much memory.
  enum class Bonds { kRead, kSkip };

  explicit H5mdReader(const std::filesystem::path& path, Bonds bonds = Bonds::kRead);
  ~H5mdReader();

  [[nodiscard]] const TrajectoryHeader& header() const;
  [[nodiscard]] const Parameters& parameters() const;

  /// The step of each complete frame.
  [[nodiscard]] const std::vector<std::int64_t>& frame_steps() const;
  [[nodiscard]] const std::vector<double>& frame_times() const;

  /// Fills `frame`, reusing its memory.
  void read_frame(std::size_t index, Frame& frame) const;

  [[nodiscard]] ThermoTable thermo() const;
  [[nodiscard]] std::vector<AnalysisResult> analyses() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace loup
