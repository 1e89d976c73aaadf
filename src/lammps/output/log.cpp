#include "lammps/output/log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "core/archive_items.hpp"
#include "core/log.hpp"

namespace loup::lammps {

void open_named_file(const Args& args, TextFile& file) {
  const auto last = std::find_if(args.all.rbegin(), args.all.rend(), [](const Argument& option) {
    return option.name == "file" || option.name == "append";
  });
  if (last != args.all.rend()) file.open(last->text(), {.appends = last->name == "append"});
}

void Log::start() {
  has_started_ = true;
  if (!options_.screen.empty() && options_.screen != "none")
    screen_file_.open(options_.screen, {.is_log = true});
  open(options_.log, false);
  say(fmt::format("LAMMPS (script run by loup {})", version()));
}

void Log::open(const std::string& path, bool append) {
  flush();
  path == "none" ? file_.close() : file_.open(path, {.appends = append, .is_log = true});
}

void Log::echo(std::string_view line) {
  write(line, echo_to == "screen" || echo_to == "both", echo_to == "log" || echo_to == "both");
}

void Log::warn(std::string_view message) {
  write(fmt::format("WARNING: {}", message), false, true);
  flush();
  if (has_started_) log::warn(message);
}

void Log::note(std::string_view message) {
  write(message, false, true);
  flush();
  if (has_started_) log::info(message);
}

void Log::note_error(std::string_view message) {
  try {
    write(fmt::format("ERROR: {}", message), false, true);
    flush();
  } catch (const RunError& error) {
    log::warn(error.what());
  }
}

void Log::write(std::string_view line, bool to_screen, bool to_file) {
  if (to_screen && has_started_ && options_.screen != "none") (for_screen_ += line) += '\n';
  if (to_file && file_) (for_file_ += line) += '\n';
  flush_if_due();
}

void Log::flush_if_due() {
  constexpr double kFlushSeconds = 0.05;
  if (options_.is_unbuffered || since_flush_.seconds() > kFlushSeconds) flush();
}

void Log::flush() {
  since_flush_.lap();
  const std::string screen = std::exchange(for_screen_, {});
  if (screen_file_) {
    screen_file_.write(screen);
  } else if (!screen.empty()) {
    std::fwrite(screen.data(), 1, screen.size(), stdout);
    std::fflush(stdout);
  }
  file_.write(std::exchange(for_file_, {}));
}

void Log::state(Archive& archive) {
  std::string log_flag = options_.log, screen_flag = options_.screen;
  archive_items(archive, echo_to, log_flag, screen_flag, file_, screen_file_);
  has_started_ = true;
  // A job that goes on under another -log or -screen, such as one named after it, gets those.
  if (log_flag != options_.log && (file_ ? file_.path() : "none") == log_flag)
    open(options_.log, true);
  if (screen_flag == options_.screen) return;
  screen_file_.close();
  if (!options_.screen.empty() && options_.screen != "none")
    screen_file_.open(options_.screen, {.appends = true, .is_log = true});
}

}  // namespace loup::lammps
