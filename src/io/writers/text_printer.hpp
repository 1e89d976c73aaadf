#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "io/frame.hpp"
#include "io/output_file.hpp"

namespace loup {

/// Prints the lines of a text format. Numbers get the fewest digits that read back exactly.
class TextPrinter {
 public:
  TextPrinter(OutputFile& file, bool double_precision)
      : file_(file), double_precision_(double_precision) {}

  /// For headings. Rows of particles use the faster functions below.
  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    file_.append(fmt::format(format, std::forward<Args>(args)...));
  }

  template <class Value>
  void column(const Value& value) {
    fmt::format_to(fmt::appender(row_), FMT_COMPILE("{} "), value);
  }

  void columns(const Image& image) {
    for (const std::int32_t crossings : image) column(crossings);
  }

  void columns(const Vec3& vector) {
    for (const double component : vector) real_column(component, double_precision_);
  }

  /// Those of a particle's fields that the frames hold, after its position.
  void field_columns(const TrajectoryHeader& header, const Frame& frame, std::size_t i) {
    if (header.has_velocity) columns(frame.velocity[i]);
    if (header.has_force) columns(frame.force[i]);
    if (header.has_energy) real_column(frame.energy[i], double_precision_);
    for (std::size_t k = 0; header.has_stress && k < 6; ++k)
      real_column(frame.stress[i][k], double_precision_);
  }

  /// A coordinate that has crossed the box keeps all its digits: as a float it would lose one
  /// for every tenfold in distance.
  void unwrapped_columns(const Frame& frame, std::size_t i) {
    const Vec3 position = frame.box.unwrapped(frame.position[i], frame.image[i]);
    for (int k = 0; k < 3; ++k)
      real_column(position[k], double_precision_ || frame.image[i][k] != 0);
  }

  void end_row() {
    row_[row_.size() - 1] = '\n';
    file_.append({row_.data(), row_.size()});
    row_.clear();
  }

 private:
  void real_column(double value, bool all_digits) {
    if (all_digits) {
      column(value);
    } else {
      column(static_cast<float>(value));
    }
  }

  OutputFile& file_;
  bool double_precision_;
  fmt::memory_buffer row_;
};

}  // namespace loup
