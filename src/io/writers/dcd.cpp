// CHARMM's DCD: Fortran records of floats, with the box in each frame.

#include <array>
#include <cstring>

#include "io/output_file.hpp"
#include "io/writers/enclosing_box.hpp"
#include "io/writers/formats.hpp"

namespace loup {
namespace {

/// The first record. The format has 32 bits for a step, so larger ones wrap.
struct Head {
  std::array<char, 4> magic{'C', 'O', 'R', 'D'};
  std::uint32_t frames = 0;
  std::uint32_t first_step = 0;
  std::uint32_t interval = 1;
  std::uint32_t last_step = 0;
  std::array<std::uint32_t, 5> unused{};
  float dt = 1;
  std::uint32_t has_box = 1;
  std::array<std::uint32_t, 7> also_unused{};
  float first_time = 0;  // in a word that readers pass over, so that a resumed run can find dt
  std::uint32_t charmm_version = 24;
};
static_assert(sizeof(Head) == 84);
constexpr std::uint64_t kHeadAt = sizeof(std::uint32_t);

class DcdWriter final : public FrameWriter {
 public:
  DcdWriter(const std::filesystem::path& path, std::size_t particles,
            const FrameWriterOptions& options)
      : file_(path, options.resume_at), unwrapped_(options.unwrapped) {
    const std::string opening =
        record(bytes_of(&head_)) + title() +
        record(bytes_of(std::array{static_cast<std::uint32_t>(particles)}.data()));
    if (options.resume_at == 0) {
      file_.append(opening);
      file_.flush();
      return;
    }
    std::memcpy(static_cast<void*>(&head_), file_.read_at(kHeadAt, sizeof head_).data(),
                sizeof head_);
    const std::size_t frame_bytes =
        6 * sizeof(double) + 3 * particles * sizeof(float) + 8 * kHeadAt;
    head_.frames = (options.resume_at - opening.size()) / frame_bytes;
    file_.write_at(kHeadAt, bytes_of(&head_));
  }

  void write(const Frame& frame) override {
    const std::uint64_t whole_frames = file_.size();
    try {
      append(frame);
    } catch (...) {
      file_.truncate(whole_frames);
      throw;
    }
    count(frame);
  }

  std::uint64_t sync() override {
    file_.sync();
    return file_.size();
  }

 private:
  void append(const Frame& frame) {
    const Vec3 edges = enclosing_box(frame).edges;
    const std::array<double, 6> cell{edges[0], 0, edges[1], 0, 0, edges[2]};  // with cosines
    file_.append(record(bytes_of(&cell)));
    std::vector<float> along(frame.position.size());
    for (int k = 0; k < 3; ++k) {
      for (std::size_t p = 0; p < along.size(); ++p) {
        along[p] = static_cast<float>(frame.position[p][k] +
                                      (unwrapped_ ? frame.image[p][k] * frame.box.edges[k] : 0));
      }
      file_.append(record(bytes_of(along.data(), along.size())));
    }
    file_.flush();
  }

  void count(const Frame& frame) {
    head_.last_step = static_cast<std::uint32_t>(frame.step);
    if (++head_.frames == 1) {
      head_.first_step = head_.last_step;
      head_.first_time = static_cast<float>(frame.time);
    } else if (head_.frames == 2 && head_.last_step != head_.first_step) {
      head_.interval = head_.last_step - head_.first_step;
      head_.dt = static_cast<float>((frame.time - head_.first_time) / head_.interval);
    }
    file_.write_at(kHeadAt, bytes_of(&head_));
  }

  static std::string record(std::string_view bytes) {
    const auto size = static_cast<std::uint32_t>(bytes.size());
    return std::string(bytes_of(&size)).append(bytes).append(bytes_of(&size));
  }

  static std::string title() {
    constexpr std::uint32_t kLines = 2;
    std::string text = std::string(bytes_of(&kLines)).append("Written by loup");
    text.resize(sizeof kLines + 80 * kLines, ' ');
    return record(text);
  }

  OutputFile file_;
  bool unwrapped_;
  Head head_;
};

}  // namespace

std::unique_ptr<FrameWriter> open_dcd(const std::filesystem::path& path,
                                      const TrajectoryHeader& header,
                                      const FrameWriterOptions& options) {
  return std::make_unique<DcdWriter>(path, header.topology.size(), options);
}

}  // namespace loup
