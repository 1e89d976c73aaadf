#pragma once

#include <string>
#include <string_view>

#include "core/stopwatch.hpp"
#include "io/text_file.hpp"
#include "lammps/language/usage.hpp"
#include "lammps/script.hpp"

namespace loup::lammps {

/// Opens the file of a command's `file` or `append` keyword, whichever is last, if it has one.
void open_named_file(const Args& args, TextFile& file);

/// The screen and the log file. It says nothing until it has been started or loaded.
class Log {
 public:
  Log(const ScriptOptions& options, FileJournal& files)
      : echo_to(options.echo), options_(options), file_(files), screen_file_(files) {}

  void start();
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

  /// It must have been flushed before it is saved.
  void state(Archive& archive);

  std::string echo_to;

 private:
  void write(std::string_view line, bool to_screen, bool to_file);

  const ScriptOptions& options_;
  TextFile file_;
  TextFile screen_file_;
  bool has_started_ = false;
  std::string for_screen_;
  std::string for_file_;
  Stopwatch since_flush_;
};

}  // namespace loup::lammps
