#include "io/frame_writer.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "io/writers/enclosing_box.hpp"
#include "loup/error.hpp"
#include "support/file_size_limit.hpp"
#include "support/scratch.hpp"

namespace loup::test {
namespace {

using testing::HasSubstr;

TrajectoryHeader two_particles(const std::string& first = "", const std::string& second = "") {
  return {.topology = {.types = {{first, 1.0}, {second, 2.5}}, .id = {1, 7}, .type = {0, 1}},
          .system_size = 2,
          .units = "lj",
          .has_velocity = true};
}

Frame frame_at(std::int64_t step) {
  const auto time = static_cast<double>(step);
  return {.step = step,
          .time = time,
          .box = {.origin = {-1, 0, 2}, .edges = {4, 5, 6}},
          .position = {{1.0 / 3, 0.1, 3}, {std::sin(time), 1, 4}},
          .image = {{0, 0, 0}, {0, 100'000'000, -1}},
          .velocity = {{0.5, 0, 0}, {0, 0, std::cos(time)}}};
}

/// Writes the frames of steps `first` up to but not `end`, and returns the mark after them.
std::uint64_t write_steps(const std::filesystem::path& path, int first, int end,
                          std::uint64_t resume_at = 0) {
  const TrajectoryHeader header = two_particles();
  const auto writer = open_frame_writer(path, header, {.resume_at = resume_at});
  for (int step = first; step < end; ++step) writer->write(frame_at(step));
  return writer->sync();
}

std::string text_of(const std::string& name, const TrajectoryHeader& header,
                    const Frame& frame = frame_at(0), bool unwrapped = false) {
  const Scratch scratch;
  open_frame_writer(scratch / name, header, {.unwrapped = unwrapped})->write(frame);
  return read_text(scratch / name);
}

class TrajectoryFormat : public testing::TestWithParam<std::string> {
 protected:
  static constexpr int kFrames = 45;  // enough to move a GSD index twice
  Scratch scratch;
  std::filesystem::path path = scratch / ("run." + GetParam());

  std::string unbroken(int frames) {
    const auto other = scratch / ("unbroken." + GetParam());
    write_steps(other, 0, frames);
    return read_text(other);
  }
};

INSTANTIATE_TEST_SUITE_P(All, TrajectoryFormat, testing::Values("lammpstrj", "extxyz", "gsd"),
                         [](const auto& test) { return test.param; });

TEST_P(TrajectoryFormat, ResumingFromAnyMarkGivesTheBytesOfAnUnbrokenRun) {
  const std::string whole = unbroken(kFrames);
  for (int kept = 0; kept <= kFrames; ++kept) {
    const std::uint64_t mark = write_steps(path, 0, kept);
    const std::string at_mark = read_text(path);
    write_steps(path, 100, 130, mark);  // frames after the checkpoint, and then half of one
    std::ofstream(path, std::ios::app) << "torn";
    write_steps(path, kept, kept, mark);
    ASSERT_TRUE(read_text(path) == at_mark) << kept;
    write_steps(path, kept, kFrames, mark);
    ASSERT_TRUE(read_text(path) == whole) << kept;
  }
}

TEST_P(TrajectoryFormat, AFailedWriteLeavesWholeFramesAndCanBeRepeated) {
  const TrajectoryHeader header = two_particles();
  const auto writer = open_frame_writer(path, header);
  for (int step = 0; step < kFrames; ++step) {
    const std::string before = read_text(path);
    const std::string after = unbroken(step + 1);
    for (const std::size_t room : {before.size(), before.size() + 50, after.size() - 1}) {
      const std::string message = message_of<RunError>([&] {
        const FileSizeLimit limit(room);
        writer->write(frame_at(step));
      });
      ASSERT_THAT(message, HasSubstr(path.string() + ": File too large"));
      ASSERT_TRUE(read_text(path) == before) << step;
    }
    writer->write(frame_at(step));
    ASSERT_TRUE(read_text(path) == after) << step;
  }
}

TEST_P(TrajectoryFormat, RefusesToResumeAFileThatLostFrames) {
  const std::uint64_t mark = write_steps(path, 0, 3);
  write_steps(path, 0, 2);
  EXPECT_THAT(message_of<RunError>([&] { write_steps(path, 3, 4, mark); }),
              HasSubstr("cannot continue " + path.string()));
}

TEST(FrameWriter, RefusesToResumeAGsdFileWithOtherFields) {
  const Scratch scratch;
  const std::uint64_t mark = write_steps(scratch / "a.gsd", 0, 3);
  TrajectoryHeader header = two_particles();
  header.has_velocity = false;
  header.has_force = true;
  EXPECT_THAT(message_of<RunError>(
                  [&] { open_frame_writer(scratch / "a.gsd", header, {.resume_at = mark}); }),
              HasSubstr("other particles or fields"));
}

TEST(FrameWriter, ADataFileHoldsTheLastFrameThatWasWrittenWhole) {
  const Scratch scratch;
  const auto path = scratch / "a.data";
  const std::uint64_t mark = write_steps(path, 0, 3);
  {
    const FileSizeLimit limit(100);
    EXPECT_THROW(write_steps(path, 3, 4, mark), RunError);
  }
  EXPECT_EQ(read_text(path), text_of("b.data", two_particles(), frame_at(2)));
}

TEST(FrameWriter, KnowsFormatsByTheirExtension) {
  EXPECT_TRUE(check_frame_format("some.gsd/a.data"));
  EXPECT_FALSE(check_frame_format("a.data.gsd"));
  EXPECT_THAT(message_of<InputError>([] { check_frame_format("a.pdb"); }),
              HasSubstr(".lammpstrj, .extxyz, .gsd, .data"));
  EXPECT_THAT(message_of<InputError>([] { check_frame_format("a.lammpstraj"); }),
              HasSubstr("did you mean .lammpstrj?"));
}

TEST(FrameWriter, PrintsTheDigitsThatThePrecisionNeeds) {
  TrajectoryHeader header = two_particles();
  EXPECT_THAT(text_of("a.lammpstrj", header), HasSubstr("\n1 1 0.33333334 0.1 3 0 0 0 0.5 0 0\n"));
  EXPECT_THAT(text_of("a.lammpstrj", header, frame_at(0), true),
              HasSubstr("\n7 2 0 500000001 -2 0 0 1\n"));
  header.double_precision = true;
  EXPECT_THAT(text_of("a.lammpstrj", header), HasSubstr("\n1 1 0.3333333333333333 0.1 3 "));
}

TEST(FrameWriter, StepsHave64Bits) {
  const std::int64_t step = 5'000'000'000;
  const auto text = [&](const char* name) {
    return text_of(name, two_particles(), frame_at(step));
  };
  for (const char* name : {"a.lammpstrj", "a.extxyz", "a.data"}) {
    EXPECT_THAT(text(name), testing::ContainsRegex("(TIMESTEP.|step ?= ?)5000000000"));
  }
  EXPECT_THAT(text("a.gsd"), HasSubstr(std::string(reinterpret_cast<const char*>(&step), 8)));
}

TEST(FrameWriter, OnlyElementsAreCalledElements) {
  EXPECT_THAT(text_of("a.lammpstrj", two_particles("Ar", "Kr")), HasSubstr("type element x"));
  EXPECT_THAT(text_of("a.lammpstrj", two_particles("A", "B")), HasSubstr("type x"));
  EXPECT_THAT(text_of("a.lammpstrj", two_particles("Ar", "")), HasSubstr("type x"));
  EXPECT_THAT(text_of("a.lammpstrj", two_particles("Ar", "H He")), HasSubstr("type x"));
  EXPECT_THAT(text_of("a.extxyz", two_particles("Ar", "Kr")), HasSubstr("\nKr "));
  EXPECT_THAT(text_of("a.extxyz", two_particles("A", "B")), HasSubstr("\nHe 0 1 4 7 2 B "));
}

TEST(EnclosingBox, GrowsOnlyWhereAnOpenAxisNeedsIt) {
  Frame frame = frame_at(0);
  frame.box.periodic = {false, false, false};
  EXPECT_EQ(enclosing_box(frame), frame.box);

  frame.box.edges[0] = 0;
  frame.position = {{-1.5e11, 1, 3}, {1.5e11, 5 - 1e-12, 4}};
  const Box box = enclosing_box(frame);
  for (const Vec3& position : frame.position) {
    for (int k = 0; k < 3; ++k) {
      EXPECT_GT(static_cast<float>(position[k]), box.origin[k]);
      EXPECT_LT(static_cast<float>(position[k]), box.origin[k] + box.edges[k]);
    }
  }
  EXPECT_EQ(box.origin[1], frame.box.origin[1]);
  EXPECT_EQ(box.edges[2], frame.box.edges[2]);
}

TEST(EnclosingBox, APlaneLiesInTheMiddleOfAUnitHeight) {
  for (const double height : {0.0, 1.0}) {
    const Box box = enclosing_box(
        {.box = {.edges = {4, 5, height}, .periodic = {true, true, false}, .dimension = 2},
         .position = {{1, 1, 0}}});
    EXPECT_EQ(box.origin, Vec3(0, 0, -0.5));
    EXPECT_EQ(box.edges, Vec3(4, 5, 1));
  }
}

}  // namespace
}  // namespace loup::test
