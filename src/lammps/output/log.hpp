#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/stopwatch.hpp"
#include "io/output_file.hpp"
#include "lammps/language/usage.hpp"
#include "lammps/script.hpp"

namespace loup::lammps {

/// True during a rehearsal, which must leave all files as they are.
bool& outputs_are_skipped();

/// Whatever writes a file for a script asks this first. Where it is true, it fails as the write
/// would for a path that cannot be written to.
bool skips_output(const std::string& path);

bool can_write(const std::string& path);

/// A text file that a script writes. A name that ends in .gz is packed, one write at a time, so
/// that the file is whole whenever the run is killed.
class TextFile {
 public:
  TextFile(const std::string& path, bool append, bool packs = false);

  void write(std::string_view text);
  /// Whether this process really writes the file.
  [[nodiscard]] bool is_open() const { return file_.has_value(); }

  /// What follows takes the place of what was written after the first call.
  void rewind();

 private:
  std::string path_;
  std::optional<OutputFile> file_;  // only the first rank writes
  bool appends_;
  bool packs_;
  std::int64_t mark_ = -1;
};

/// The file of a command's `file` or `append` keyword, whichever is last; null without one.
std::unique_ptr<TextFile> open_named_file(const Args& args);

/// The screen and the log file.
class Log {
 public:
  explicit Log(const ScriptOptions& options);

  void open(const std::string& path, bool append);
  void say(std::string_view line) { write(line, true, true); }
  void echo(std::string_view line);

  /// These go to the log file and to standard error.
  void warn(std::string_view message);
  void note(std::string_view message);
  /// The caller reports the error itself.
  void note_error(std::string_view message);

  void flush();

  /// Lines wait a moment for others to join them. Whoever is busy for long calls this now and then.
  void flush_if_due();

  std::string echo_to;

 private:
  void write(std::string_view line, bool to_screen, bool to_file);

  std::unique_ptr<TextFile> file_;
  std::unique_ptr<TextFile> screen_file_;
  bool has_screen_;
  bool is_unbuffered_;
  std::string for_screen_;
  std::string for_file_;
  Stopwatch since_flush_;
};

}  // namespace loup::lammps
