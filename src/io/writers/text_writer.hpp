#pragma once

#include "io/frame_writer.hpp"
#include "io/output_file.hpp"
#include "io/writers/text_printer.hpp"

namespace loup {

/// A text trajectory, which is one frame after another. Its mark is the length of the file.
class TextWriter final : public FrameWriter {
 public:
  using PrintFrame = void(TextPrinter& out, const TrajectoryHeader& header, const Frame& frame,
                          bool unwrapped);

  TextWriter(const std::filesystem::path& path, const TrajectoryHeader& header,
             const FrameWriterOptions& options, PrintFrame* print_frame)
      : file_(path, options.resume_at),
        header_(header),
        unwrapped_(options.unwrapped),
        print_frame_(print_frame) {}

  void write(const Frame& frame) override {
    const std::uint64_t whole_frames = file_.size();
    try {
      TextPrinter out(file_, header_.double_precision);
      print_frame_(out, header_, frame, unwrapped_);
      file_.flush();
    } catch (...) {
      file_.truncate(whole_frames);
      throw;
    }
  }

  std::uint64_t sync() override {
    file_.sync();
    return file_.size();
  }

 private:
  OutputFile file_;
  const TrajectoryHeader& header_;
  bool unwrapped_;
  PrintFrame* print_frame_;
};

}  // namespace loup
