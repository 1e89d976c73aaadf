#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/h5md/reader.hpp"
#include "io/h5md/rows.hpp"

namespace loup::h5 {

/// An open file that loup wrote. Among the frames, and among the thermo rows, it shows only those
/// that every series has completed.
class Contents {
 public:
  explicit Contents(const std::filesystem::path& path,
                    H5mdReader::Bonds bonds = H5mdReader::Bonds::kRead);

  /// Forgets what HDF5 has cached of a file that has grown since. The rows shown stay the same.
  void reopen(const std::filesystem::path& path);

  void read_frame(std::size_t index, Frame& frame) const;
  [[nodiscard]] std::vector<std::int64_t> thermo_steps() const;
  [[nodiscard]] ThermoTable thermo() const;
  [[nodiscard]] const std::vector<double>& frame_times() const { return frame_times_; }
  [[nodiscard]] hid_t file() const { return file_; }

  TrajectoryHeader header;
  Parameters parameters;
  std::vector<std::string> thermo_names;
  std::vector<std::int64_t> frame_steps;

 private:
  void open_frames();
  [[nodiscard]] std::vector<std::int32_t> types_in_frame(std::size_t index) const;
  void read_box_attributes();

  Handle file_;
  std::map<std::string, Rows> fields_;  // by path in the trajectory group
  std::vector<double> frame_times_;
  Box box_;  // what all frames share
  std::size_t thermo_rows_ = 0;
};

}  // namespace loup::h5
