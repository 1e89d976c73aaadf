#include "io/output_file.hpp"

#include <gmock/gmock.h>

#include "loup/error.hpp"
#include "support/file_size_limit.hpp"
#include "support/scratch.hpp"

namespace loup::test {
namespace {

using testing::HasSubstr;

TEST(OutputFile, KeepsTheOrderOfSmallAndLargePieces) {
  const Scratch scratch;
  OutputFile file(scratch.write("a", "older content"));
  std::string expected;
  char letter = 'a';
  for (const std::size_t size : {3, 200'000, 200'000, 1'000'000, 0, 5}) {
    const std::string piece(size, letter++);
    file.append(piece);
    expected += piece;
    EXPECT_EQ(file.size(), expected.size());
  }
  file.sync();
  EXPECT_TRUE(read_text(scratch / "a") == expected);
}

TEST(OutputFile, ContinuesAfterTheBytesItKeeps) {
  const Scratch scratch;
  OutputFile file(scratch.write("a", "one two three"), 4);
  file.append("2");
  file.flush();
  file.write_at(0, "O");
  EXPECT_EQ(read_text(scratch / "a"), "One 2");
  EXPECT_EQ(file.read_at(1, 2), "ne");
}

TEST(OutputFile, ErrorsNameTheFileAndTheCause) {
  const Scratch scratch;
  EXPECT_THAT(message_of<RunError>([&] { const OutputFile file(scratch / "no/a"); }),
              HasSubstr("no/a: No such file or directory"));
  EXPECT_THAT(message_of<RunError>([&] { const OutputFile file(scratch / "gone", 9); }),
              HasSubstr("gone: No such file or directory"));
  EXPECT_THAT(message_of<RunError>([&] { const OutputFile file(scratch.write("a", "abc"), 9); }),
              HasSubstr("a: it has 3 bytes, but 9 had been written"));
  EXPECT_EQ(read_text(scratch / "a"), "abc");
}

TEST(ReplaceFile, KeepsTheFileBeforeAsABackup) {
  const Scratch scratch;
  for (const char* text : {"first", "second", "third"}) {
    replace_file(
        scratch / "a", [&](OutputFile& file) { file.append(text); }, scratch / "b");
  }
  EXPECT_EQ(read_text(scratch / "a"), "third");
  EXPECT_EQ(read_text(scratch / "b"), "second");
}

TEST(ReplaceFile, AFailureChangesNothing) {
  const Scratch scratch;
  const auto path = scratch.write("a", "old");
  const std::string message = message_of<RunError>([&] {
    const FileSizeLimit limit(4);
    replace_file(
        path, [](OutputFile& file) { file.append("too long"); }, scratch / "b");
  });
  EXPECT_THAT(message, HasSubstr("a.tmp: File too large"));
  EXPECT_EQ(read_text(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.folder()), {}), 1);
}

}  // namespace
}  // namespace loup::test
