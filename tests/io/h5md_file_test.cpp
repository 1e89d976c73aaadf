#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <thread>

#include "io/h5md/rows.hpp"
#include "io/h5md_sample.hpp"
#include "loup/error.hpp"
#include "support/scratch.hpp"

namespace loup::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class H5mdFile : public testing::Test {
 protected:
  void write_steps(const std::vector<std::int64_t>& steps) const {
    auto writer = H5mdWriter::create(path, header, layout);
    for (const std::int64_t step : steps) append_sample(writer, header, step);
    writer.sync();
  }

  [[nodiscard]] Frame round_trip(const Frame& frame) const {
    auto writer = H5mdWriter::create(path, header, layout);
    writer.append_frame(frame, sample_values(0));
    writer.commit();
    return frame_of(path, 0);
  }

  Scratch scratch;
  fs::path path = scratch / "run.h5md";
  TrajectoryHeader header = sample_header(5);
  H5mdLayout layout = sample_layout();
};

TEST_F(H5mdFile, KeepsHeaderFramesAndThermo) {
  header.has_force = true;
  header.system_size = 9;
  layout.parameters = {{"deck", "# Å\n"}, {"empty", ""}};
  const std::vector<std::int64_t> steps{0, 1LL << 31, (1LL << 32) + 1};
  write_steps(steps);

  const H5mdReader reader(path);
  const TrajectoryHeader& read = reader.header();
  EXPECT_EQ(read.topology.id, header.topology.id);
  EXPECT_EQ(read.topology.type, header.topology.type);
  EXPECT_THAT(read.topology.types,
              ElementsAre(testing::FieldsAre("Ar", 39.948), testing::FieldsAre("", 2.0)));
  EXPECT_THAT(read.pair.value().layers[0].of(0, 1), ElementsAre(1.5, 0.8, 2.0));
  EXPECT_EQ(read.system_size, 9);
  EXPECT_TRUE(read.has_velocity && read.has_force && read.double_precision);
  EXPECT_EQ(
      reader.parameters(),
      (Parameters{{"deck", "# Å\n"}, {"empty", ""}, {"truncation", "shift"}, {"units", "real"}}));
  ASSERT_EQ(reader.frame_steps(), steps);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    EXPECT_TRUE(same_frame(frame_of(path, i), sample_frame(header, steps[i])));
  }
  const ThermoTable table = reader.thermo();
  EXPECT_EQ(table.names, layout.thermo_names);
  EXPECT_EQ(table.step, steps);
  EXPECT_EQ(table.time[2], sample_time(steps[2]));
  EXPECT_EQ(table.columns[1][2], sample_values(steps[2])[1]);
}

TEST_F(H5mdFile, AppearsWithItsFirstFrameAndShowsOnlyWhatIsCommitted) {
  {
    auto writer = H5mdWriter::create(path, header, layout);
    writer.append_thermo(0, 0, sample_values(0));
    writer.commit();
    EXPECT_FALSE(fs::exists(path));
    append_sample(writer, header, 1);
    writer.commit();
    for (int step = 2; step < 2000; ++step) append_sample(writer, header, step);
    EXPECT_THAT(H5mdReader(path).frame_steps(), ElementsAre(1));
  }
  H5mdWriter::create(path, header, layout);
  EXPECT_THAT(H5mdReader(path).thermo().step, ElementsAre(0, 1));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.folder()), {}), 1);
}

TEST_F(H5mdFile, LargeFramesGoInSlicesWithAndWithoutCompression) {
  header = sample_header(70001, false);
  const Frame frame = sample_frame(header, 0);
  std::vector<std::uintmax_t> sizes;
  for (const int level : {0, 1}) {
    layout.deflate_level = level;
    const Frame read = round_trip(frame);
    EXPECT_TRUE(read.image == frame.image);
    for (std::size_t i = 0; i < frame.position.size(); ++i) {
      ASSERT_LT(norm(read.position[i] - frame.position[i]), 1e-6);
      ASSERT_LT(norm(read.velocity[i] - frame.velocity[i]), 1e-7);
    }
    sizes.push_back(fs::file_size(path));
  }
  EXPECT_LT(sizes[1], sizes[0] * 9 / 10);
}

TEST_F(H5mdFile, FloatsStayInsideTheBox) {
  header = sample_header(2, false);
  for (int step = 0; step < 20; ++step) {
    Frame frame = sample_frame(header, step);
    const Vec3 high = frame.box.origin + frame.box.edges;
    frame.position[0] = frame.box.origin;
    for (int k = 0; k < 3; ++k) frame.position[1][k] = std::nextafter(high[k], 0.0);
    const Frame read = round_trip(frame);
    EXPECT_EQ(read.image, frame.image);
    for (int i = 0; i < 2; ++i) {
      EXPECT_LT(norm(read.position[i] - frame.position[i]), 2e-6);
      for (int k = 0; k < 3; ++k) {
        EXPECT_GE(read.position[i][k], frame.box.origin[k]);
        EXPECT_LT(read.position[i][k], high[k]);
      }
    }
  }
}

TEST_F(H5mdFile, OpenAxesKeepTheirCoordinatesAndTheirTrueSize) {
  header = sample_header(1, false);
  header.pair.reset();
  Frame frame{.position = {{1, -1e6, 0}}, .image = {{}}, .velocity = {{1, 2, 0}}};
  frame.box = {.edges = {2, 0, 0}, .periodic = {true, false, false}, .dimension = 2};
  EXPECT_TRUE(same_frame(round_trip(frame), frame));
}

TEST_F(H5mdFile, ValueBeyondAFloatEndsAllCommits) {
  header.double_precision = false;
  auto writer = H5mdWriter::create(path, header, layout);
  append_sample(writer, header, 0);
  writer.commit();
  Frame frame = sample_frame(header, 1);
  frame.velocity[2][1] = -1e39;
  EXPECT_THAT(message_of<RunError>([&] { writer.append_frame(frame, sample_values(1)); }),
              AllOf(HasSubstr("run.h5md"), HasSubstr("velocity of particle 7")));
  EXPECT_THROW(writer.commit(), RunError);
  EXPECT_THAT(H5mdReader(path).frame_steps(), ElementsAre(0));
}

TEST_F(H5mdFile, ManySmallFramesTakeLittleMoreThanTheirData) {
  header = sample_header(1);
  std::vector<std::int64_t> steps(20000);
  std::iota(steps.begin(), steps.end(), 0);
  write_steps(steps);
  const std::size_t row = 2 * 24 + 12 + 4 + 72 + 3 * 24 + 96 + 2 * (16 + 16);
  EXPECT_LT(fs::file_size(path), steps.size() * row * 11 / 10);
  EXPECT_TRUE(same_frame(frame_of(path, 19999), sample_frame(header, 19999)));
}

TEST_F(H5mdFile, ResumeDropsLaterRowsAndUpdatesParameters) {
  layout.parameters["first_host"] = "a";
  write_steps({0, 10, 20, 30});
  layout.parameters = {{"deck", std::string(100000, 'x')}};
  auto writer = H5mdWriter::resume(path, header, layout, 15);
  EXPECT_EQ(writer.last_frame_step(), 10);
  EXPECT_EQ(writer.last_thermo_step(), 10);
  append_sample(writer, header, 17);
  writer.commit();

  const H5mdReader reader(path);
  EXPECT_THAT(reader.frame_steps(), ElementsAre(0, 10, 17));
  EXPECT_THAT(reader.thermo().step, ElementsAre(0, 10, 17));
  EXPECT_EQ(reader.parameters().at("deck"), layout.parameters["deck"]);
  EXPECT_EQ(reader.parameters().at("first_host"), "a");
  EXPECT_TRUE(same_frame(frame_of(path, 2), sample_frame(header, 17)));
}

TEST_F(H5mdFile, ResumeBeforeTheFirstFrameStartsAgain) {
  write_steps({5, 6});
  auto writer = H5mdWriter::resume(path, header, layout, 4);
  EXPECT_EQ(writer.last_frame_step(), std::nullopt);
  append_sample(writer, header, 4);
  writer.commit();
  EXPECT_THAT(H5mdReader(path).frame_steps(), ElementsAre(4));
}

TEST_F(H5mdFile, ResumeWithNothingNewAndASecondRunGiveTheSameBytes) {
  write_steps({0, 1});
  const std::string bytes = read_text(path);
  H5mdWriter::resume(path, header, layout, {}).sync();
  EXPECT_TRUE(read_text(path) == bytes);
  std::this_thread::sleep_for(std::chrono::seconds(1));  // a timestamp would now differ
  write_steps({0, 1});
  EXPECT_TRUE(read_text(path) == bytes);
}

TEST_F(H5mdFile, ResumeRefusesAnotherRun) {
  write_steps({0});
  const auto refusal = [&](const TrajectoryHeader& other) {
    return message_of<RunError>([&] { H5mdWriter::resume(path, other, layout, {}); });
  };
  EXPECT_THAT(refusal(sample_header(6)), HasSubstr("other particles"));
  EXPECT_THAT(refusal(sample_header(5, false)), HasSubstr("other frame precision"));
  layout.thermo_names.emplace_back("volume");
  EXPECT_THAT(refusal(header), HasSubstr("other thermo series"));
}

TEST_F(H5mdFile, BadFilesAreRefusedByName) {
  const auto refusal = [&] { return message_of<InputError>([&] { H5mdReader{path}; }); };
  testing::internal::CaptureStderr();
  EXPECT_THAT(refusal(), HasSubstr("run.h5md: cannot open: No such file"));
  scratch.write("run.h5md", "text");
  EXPECT_THAT(refusal(), HasSubstr("signature"));
  write_steps({0});
  EXPECT_THAT(message_of<InputError>([&] { frame_of(path, 1); }), HasSubstr("no frame 1"));
  {
    const h5::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    const int version = 99;
    H5Dwrite(h5::open(file, "/parameters/format_version"), H5T_NATIVE_INT, H5S_ALL, H5S_ALL,
             H5P_DEFAULT, &version);
  }
  EXPECT_THAT(refusal(), HasSubstr("format version is 99"));
  fs::resize_file(path, 9000);
  EXPECT_THAT(refusal(), HasSubstr("truncated"));
  EXPECT_THAT(message_of<RunError>([&] { H5mdWriter::create(scratch / "a/b", header, layout); }),
              HasSubstr("a/b: cannot open for writing: No such file"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(H5mdFile, ReaderKeepsItsFramesWhileTheFileGrows) {
  header = sample_header(400);
  // Some of these readers open the file just before a node of the chunk index splits.
  for (const int frames : {1, 32, 33, 63, 64}) {
    auto writer = H5mdWriter::create(path, header, layout);
    for (int step = 0; step < frames; ++step) append_sample(writer, header, step);
    writer.commit();
    const H5mdReader reader(path);
    Frame frame;
    reader.read_frame(0, frame);
    for (int step = frames; step < 500; ++step) append_sample(writer, header, step);
    writer.sync();
    for (int step = 0; step < frames; ++step) {
      reader.read_frame(step, frame);
      ASSERT_TRUE(same_frame(frame, sample_frame(header, step))) << step << " of " << frames;
    }
    EXPECT_EQ(reader.thermo().step.size(), static_cast<std::size_t>(frames));
  }
}

TEST_F(H5mdFile, PlainReaderFindsAFrameThatASplitHasMoved) {
  header = sample_header(400);
  auto writer = H5mdWriter::create(path, header, layout);
  for (int step = 0; step < 63; ++step) append_sample(writer, header, step);
  writer.commit();
  const h5::Handle file = h5::open_read_only(path);
  const h5::Rows position(file, "/particles/trajectory/position");
  EXPECT_EQ(position.row<double>(0)[0], sample_frame(header, 0).position[0][0]);
  append_sample(writer, header, 63);
  writer.commit();
  EXPECT_EQ(position.row<double>(62)[0], sample_frame(header, 62).position[0][0]);
}

TEST_F(H5mdFile, WritersOnSeveralThreadsDoNotMeet) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int seed = 0; seed < 4; ++seed) {
    threads.emplace_back([&, seed] {
      const fs::path own = scratch / std::to_string(seed);
      auto writer = H5mdWriter::create(own, header, layout);
      for (int step = 0; step < 30; ++step) {
        append_sample(writer, header, step, seed);
        writer.commit();
      }
      EXPECT_TRUE(same_frame(frame_of(own, 29), sample_frame(header, 29, seed)));
    });
  }
}

}  // namespace
}  // namespace loup::test
