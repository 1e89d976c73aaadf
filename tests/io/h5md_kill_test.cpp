#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <functional>

#include "io/h5md/layout.hpp"
#include "io/h5md_sample.hpp"
#include "loup/error.hpp"
#include "support/scratch.hpp"

namespace {

enum class Fault {
  kill,       // before the write
  tear,       // after the part of the write that lies before its last page boundary
  disk_full,  // the write fails; later ones would succeed
};

// Only a forked child counts down, so every other test of this program writes as usual.
int writes_until_fault = -1;
Fault fault = Fault::kill;

}  // namespace

// NOLINTNEXTLINE(readability-*): stands in for the C library's function
extern "C" ssize_t pwrite(int descriptor, const void* data, size_t size, off_t offset) {
  if (writes_until_fault < 0 || writes_until_fault-- > 0) {
    return syscall(SYS_pwrite64, descriptor, data, size, offset);
  }
  const off_t boundary = (offset + static_cast<off_t>(size) - 1) / 4096 * 4096;
  if (fault == Fault::tear && boundary > offset) {
    syscall(SYS_pwrite64, descriptor, data, boundary - offset, offset);
  }
  if (fault != Fault::disk_full) raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

namespace loup::test {
namespace {

namespace fs = std::filesystem;

class H5mdKill : public testing::Test {
 protected:
  H5mdKill() {
    // More headers than a page holds.
    for (int i = 0; i < 6; ++i) layout.thermo_names.push_back("extra" + std::to_string(i));
  }
  ~H5mdKill() override { munmap(committed, sizeof *committed); }

  [[nodiscard]] std::vector<double> values_at(std::int64_t step) const {
    return std::vector<double>(layout.thermo_names.size(), sample_time(step) + 1);
  }

  /// Every number is `step`. The second table keeps changing its length.
  static std::vector<AnalysisResult> results_at(std::int64_t step) {
    std::vector<AnalysisResult> results;
    for (const std::int64_t rows : {std::int64_t{700}, 1 + step / 3}) {
      const std::vector<double> numbers(rows, static_cast<double>(step));
      results.push_back({.columns = {{.name = "x", .data = numbers},
                                     {.name = "y", .data = numbers, .error = numbers}},
                         .name = std::to_string(results.size()),
                         .samples = step});
    }
    return results;
  }

  /// Appends the steps before `end`, and commits after every `batch`.
  void extend(H5mdWriter writer, int end, int batch, int seed) const {
    for (std::int64_t step = writer.last_frame_step().value_or(-1) + 1; step < end; ++step) {
      writer.append_frame(sample_frame(header, step, seed), values_at(step));
      writer.append_thermo(step, sample_time(step), values_at(step));
      if ((step + 1) % batch != 0 && step + 1 != end) continue;
      if (with_analyses && step >= first_analysed) writer.replace_analyses(results_at(step));
      writer.commit();
      *committed = step + 1;
    }
  }

  [[nodiscard]] H5mdWriter create() const { return H5mdWriter::create(path, header, layout); }
  [[nodiscard]] H5mdWriter resume(std::optional<std::int64_t> keep_until = {}) const {
    return H5mdWriter::resume(path, header, layout, keep_until);
  }

  /// Runs `job` in a child. Returns false if it ended without meeting a fault.
  bool interrupted(const std::function<void()>& job, const std::string& cause) const {
    const pid_t child = fork();
    if (child == 0) {
      try {
        job();
      } catch (const RunError& error) {
        _exit(error.what() == path.string() + ": cannot write: " + cause ? 1 : 2);
      }
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) < 2);
    return status != 0;
  }

  /// Checks the file as a plain reader sees it, which trusts the length of the positions.
  /// `seeds` gives the versions of a frame that may be there. Returns the number of frames.
  std::int64_t verify(const std::function<std::vector<int>(int)>& seeds) const {
    const H5mdReader reader(path);
    const auto frames = static_cast<int>(reader.frame_steps().size());
    const h5::Handle file = h5::open_read_only(path);
    for (const h5::SeriesPlan& plan : h5::plan_series(header, layout.thermo_names)) {
      if (!plan.leads) continue;
      EXPECT_EQ(h5::shape_of(h5::open(file, plan.path))[0], reader.frame_steps().size());
    }
    const ThermoTable table = reader.thermo();
    EXPECT_EQ(table.step, reader.frame_steps());
    Frame frame;
    for (int step = 0; step < frames; ++step) {
      reader.read_frame(step, frame);
      const auto matches = [&](int seed) {
        return same_frame(frame, sample_frame(header, step, seed));
      };
      EXPECT_TRUE(std::ranges::any_of(seeds(step), matches)) << "frame " << step;
      EXPECT_EQ(table.columns.back().at(step), values_at(step).back());
    }
    const std::vector<AnalysisResult> found = reader.analyses();
    if (frames > first_analysed + 1) {
      EXPECT_EQ(found.size(), with_analyses ? 2 : 0);
    }
    for (std::size_t k = 0; k < found.size(); ++k) {
      const Quantity expected = results_at(found[0].samples)[k].columns[1];
      EXPECT_EQ(found[k].columns.at(1).data, expected.data);
      EXPECT_EQ(found[k].columns.at(1).error, expected.error);
    }
    return frames;
  }

  /// Starts from a file of `first` frames, or none, and meets a fault at each write in turn.
  /// With `keep`, the job drops the later frames and writes others in their place.
  void try_every_write(Fault kind, int first, int end, int batch, std::optional<int> keep = {}) {
    const fs::path original = scratch / "original";
    if (first > 0) {
      extend(create(), first, first, 0);
      fs::rename(path, original);
      layout.parameters["deck"] += std::string(5000, '#');
    }
    const int kept = keep.value_or(first);
    const auto final_seed = [&](int step) { return std::vector{step < kept ? 0 : 1}; };
    const auto any_seed = [&](int step) {
      return step >= kept && step < first ? std::vector{0, 1} : final_seed(step);
    };
    int writes = 0;
    for (bool again = true; again && !HasFailure(); ++writes) {
      SCOPED_TRACE(testing::Message() << "write " << writes);
      fs::remove(path);
      if (first > 0) fs::copy_file(original, path);
      *committed = kept;
      again = interrupted(
          [&] {
            fault = kind;
            writes_until_fault = writes;
            extend(first > 0 ? resume(kept - 1) : create(), end, batch, 1);
          },
          "No space left on device");
      if (!fs::exists(path)) {
        EXPECT_EQ(*committed, 0);
        continue;
      }
      EXPECT_GE(verify(any_seed), *committed);
      extend(keep ? resume(kept - 1) : resume(), end, end, 1);
      EXPECT_EQ(verify(final_seed), end);
      EXPECT_EQ(H5mdReader(path).parameters().at("deck"), layout.parameters["deck"]);
      EXPECT_LT(fs::file_size(path), 4 << 20) << "the headroom was not given back";
    }
    EXPECT_GT(writes, 10) << "the faults were not injected";
  }

  Scratch scratch;
  fs::path path = scratch / "run.h5md";
  TrajectoryHeader header = sample_header(180);  // a chunk for each frame of positions
  H5mdLayout layout = sample_layout();
  bool with_analyses = false;
  int first_analysed = -1;
  std::int64_t* committed = static_cast<std::int64_t*>(mmap(
      nullptr, sizeof(std::int64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
};

TEST_F(H5mdKill, WhileCreating) { try_every_write(Fault::kill, 0, 1, 1); }
TEST_F(H5mdKill, WhileTheRootOfTheIndexSplits) { try_every_write(Fault::tear, 32, 33, 1); }
TEST_F(H5mdKill, FullDiskWhileDroppingFrames) { try_every_write(Fault::disk_full, 4, 3, 1, 2); }

TEST_F(H5mdKill, SizeLimitLeavesAFileThatResumes) {
  const rlimit limit{500000, 500000};
  ASSERT_TRUE(interrupted(
      [&] {
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &limit);
        extend(create(), 60, 1, 0);
      },
      "File too large"));
  const auto seeds = [](int) { return std::vector{0}; };
  EXPECT_GT(*committed, 10);
  EXPECT_EQ(verify(seeds), *committed);
  extend(resume(), 60, 60, 0);
  EXPECT_EQ(verify(seeds), 60);
}

class LongH5mdKill : public H5mdKill, public testing::WithParamInterface<Fault> {};

TEST_P(LongH5mdKill, WhileCreating) { try_every_write(GetParam(), 0, 2, 1); }
TEST_P(LongH5mdKill, WhileALeafSplitsInABatch) { try_every_write(GetParam(), 61, 66, 66); }

TEST_P(LongH5mdKill, WhileReplacingAnalyses) {
  with_analyses = true;
  layout = sample_layout();
  try_every_write(GetParam(), 3, 7, 1);
}

TEST_P(LongH5mdKill, WhileReplacingCompressedFrames) {
  layout.deflate_level = 1;
  try_every_write(GetParam(), 36, 35, 2, 30);
}

TEST_P(LongH5mdKill, WhileTheIndexGrowsAThirdLevel) {
  header = sample_header(32);
  layout.deflate_level = 1;
  try_every_write(GetParam(), 993, 994, 1);
}

// With /connectivity, the name of /analysis no longer fits where the root group keeps its names.
TEST_P(LongH5mdKill, WhileTheFirstAnalysisJoinsBonds) {
  with_analyses = true;
  first_analysed = 2;
  layout = sample_layout();
  header.topology.bonds = {{{0, 1}}};
  header.topology.bond_types = 1;
  try_every_write(GetParam(), 2, 4, 1);
}

INSTANTIATE_TEST_SUITE_P(Long, LongH5mdKill,
                         testing::Values(Fault::kill, Fault::tear, Fault::disk_full));

}  // namespace
}  // namespace loup::test
