#include "lammps/output/log.hpp"

#define ZLIB_CONST
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>

#include "core/log.hpp"
#include "lammps/fail.hpp"
#include "parallel/ranks.hpp"

namespace loup::lammps {
namespace {

constexpr double kFlushSeconds = 0.05;

std::uint64_t size_of(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

/// A whole gzip member. Readers take a row of them as one file.
std::string packed(std::string_view text) {
  z_stream stream{};
  constexpr int kGzipWindow = 15 + 16;
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string bytes(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  deflate(&stream, Z_FINISH);
  bytes.resize(stream.total_out);
  deflateEnd(&stream);
  return bytes;
}

}  // namespace

bool& outputs_are_skipped() {
  static bool skipped = false;
  return skipped;
}

bool skips_output(const std::string& path) {
  if (outputs_are_skipped() && !can_write(path))
    fail_for_words("cannot write {}: its folder is missing, or it is not a writable file", path);
  return outputs_are_skipped();
}

bool can_write(const std::string& path) {
  std::error_code error;
  if (path.empty() || std::filesystem::is_directory(path, error)) return false;
  // Some files are replaced by renaming, for which the folder's permission is enough.
  const std::filesystem::path folder = std::filesystem::path(path).parent_path() / ".";
  return ::access(path.c_str(), W_OK) == 0 || ::access(folder.c_str(), W_OK) == 0;
}

TextFile::TextFile(const std::string& path, bool append, bool packs)
    : path_(path), appends_(append), packs_(packs || path.ends_with(".gz")) {
  if (!skips_output(path) && ranks::is_first()) file_.emplace(path, append ? size_of(path) : 0);
}

void TextFile::write(std::string_view text) {
  constexpr std::size_t kLargestMember = 1 << 26;
  if (!file_) return;
  // Another command may have added to the file since the last write.
  if (appends_ && size_of(path_) != file_->size()) file_.emplace(path_, size_of(path_));
  for (std::size_t at = 0; at < text.size(); at += kLargestMember) {
    const std::string_view piece = text.substr(at, kLargestMember);
    file_->append(packs_ ? packed(piece) : piece);
  }
  file_->flush();
}

void TextFile::rewind() {
  if (!file_) return;
  if (mark_ < 0) mark_ = static_cast<std::int64_t>(file_->size());
  file_->truncate(mark_);
}

std::unique_ptr<TextFile> open_named_file(const Args& args) {
  const auto last = std::find_if(args.all.rbegin(), args.all.rend(), [](const Argument& option) {
    return option.name == "file" || option.name == "append";
  });
  if (last == args.all.rend()) return nullptr;
  return std::make_unique<TextFile>(last->text(), last->name == "append");
}

Log::Log(const ScriptOptions& options)
    : echo_to(options.echo),
      has_screen_(options.screen != "none"),
      is_unbuffered_(options.is_unbuffered) {
  if (has_screen_ && !options.screen.empty()) {
    screen_file_ = std::make_unique<TextFile>(options.screen, false);
  }
  open(options.log, false);
  say(fmt::format("LAMMPS (script run by loup {})", version()));
}

void Log::open(const std::string& path, bool append) {
  flush();
  file_ = path == "none" ? nullptr : std::make_unique<TextFile>(path, append);
}

void Log::echo(std::string_view line) {
  write(line, echo_to == "screen" || echo_to == "both", echo_to == "log" || echo_to == "both");
}

void Log::warn(std::string_view message) {
  write(fmt::format("WARNING: {}", message), false, true);
  flush();
  log::warn(message);
}

void Log::note(std::string_view message) {
  write(message, false, true);
  flush();
  log::info(message);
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
  if (to_screen && has_screen_) (for_screen_ += line) += '\n';
  if (to_file && file_) (for_file_ += line) += '\n';
  flush_if_due();
}

void Log::flush_if_due() {
  if (is_unbuffered_ || since_flush_.seconds() > kFlushSeconds) flush();
}

void Log::flush() {
  since_flush_.lap();
  const std::string screen = std::exchange(for_screen_, {});
  if (screen_file_) {
    screen_file_->write(screen);
  } else if (!screen.empty()) {
    std::fwrite(screen.data(), 1, screen.size(), stdout);
    std::fflush(stdout);
  }
  if (file_) file_->write(std::exchange(for_file_, {}));
}

}  // namespace loup::lammps
