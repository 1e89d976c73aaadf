#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "io/gsd_layout.hpp"
#include "io/output_file.hpp"

namespace loup {

/// A named matrix in a GSD frame.
struct GsdChunk {
  std::string name;
  GsdType type;
  std::uint64_t rows;
  std::uint32_t columns;
  std::uint64_t bytes;
  bool first_frame_only;                   // readers fall back on the first frame
  std::function<void(OutputFile&)> write;  // appends the values for the frame at hand
};

/// Version 2.0 of the GSD file layer, for files whose frames all have the same chunks.
///
/// The file holds a header, the chunk names, an index and then the frames. A frame exists once
/// the index points to it. A full index is copied to the end of the file, with twice the room.
class GsdFile {
 public:
  /// `resume_at` is 0, or what sync() returned for a file with the same chunks.
  GsdFile(const std::filesystem::path& path, std::vector<GsdChunk> chunks, std::uint64_t resume_at);

  void write_frame();
  std::uint64_t sync();

 private:
  /// Follows from the chunks and the number of frames, so resuming need not trust the index.
  struct Layout {
    std::uint64_t frames = 0;
    std::uint64_t entries = 0;
    std::uint64_t index_location = 0;
    std::uint64_t index_capacity = 0;
    std::uint64_t end = 0;
  };

  [[nodiscard]] bool in_next_frame(const GsdChunk& chunk) const;
  [[nodiscard]] Layout next_layout() const;
  [[nodiscard]] std::string header(const Layout& layout) const;
  void append_index(const Layout& next);
  void append_frame(const Layout& next);
  void drop_later_frames();

  OutputFile file_;
  std::vector<GsdChunk> chunks_;
  std::string names_;
  Layout layout_;
};

}  // namespace loup
