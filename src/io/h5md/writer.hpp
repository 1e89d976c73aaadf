#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/frame.hpp"
#include "observables/result.hpp"

namespace loup {

/// Texts under /parameters, such as the resolved deck and the SIMD target.
using Parameters = std::map<std::string, std::string>;

struct H5mdLayout {
  std::vector<std::string> thermo_names;  // the series under /thermo and /observables
  Parameters parameters;
  int deflate_level = 0;       // 0 leaves frames uncompressed
  bool keeps_journal = false;  // with which h5::recover() undoes a crash of the machine
};

/// Writes an H5MD file that opens, with every committed frame and row, after a kill at any moment.
/// One thread at a time may use it. Failures throw RunError, and nothing is committed after one.
class H5mdWriter {
 public:
  /// Starts a file. It appears at `path`, replacing any other, once its first frame is committed.
  /// `header` must outlive the writer.
  static H5mdWriter create(const std::filesystem::path& path, const TrajectoryHeader& header,
                           const H5mdLayout& layout);

  /// Goes on with a file that has the same header, and brings its parameters up to date.
  /// Frames and rows after step `keep_until`, if that is given, are dropped. The rows can have a
  /// last step of their own, for a writer that was saved between the frame and the row of one step.
  static H5mdWriter resume(const std::filesystem::path& path, const TrajectoryHeader& header,
                           const H5mdLayout& layout, std::optional<std::int64_t> keep_until,
                           std::optional<std::int64_t> keep_rows_until = {});

  H5mdWriter(H5mdWriter&&) noexcept;
  H5mdWriter& operator=(H5mdWriter&&) noexcept;
  ~H5mdWriter();

  /// `values` follow the order of the layout's thermo_names.
  /// With a `feed`, the particles come from that, and not from the frame.
  void append_frame(const Frame& frame, std::span<const double> values, FrameFeed* feed = nullptr);
  void append_thermo(std::int64_t step, double time, std::span<const double> values);

  /// Commits, and then puts these in place of all that /analysis holds.
  void replace_analyses(const std::vector<AnalysisResult>& results);

  /// Commits, and then puts the layout's parameters in place of the file's.
  void replace_parameters(const H5mdLayout& layout);

  /// Publishes all that was appended. What is not committed is lost when the writer closes.
  void commit();

  /// Commits, and waits until the file is on the disk.
  void sync();

  /// Begins a journal, if the layout has not asked for one. It must come right after sync().
  void keep_journal();

  [[nodiscard]] bool has_failed() const;

  [[nodiscard]] std::optional<std::int64_t> last_frame_step() const;
  [[nodiscard]] std::optional<std::int64_t> last_thermo_step() const;

 private:
  struct State;
  explicit H5mdWriter(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace loup
