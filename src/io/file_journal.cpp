#include "io/file_journal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "core/archive_items.hpp"
#include "core/memory_archive.hpp"
#include "parallel/ranks.hpp"

// A journal is the number of its checkpoint, and then its entries. The copies that entries refer to
// lie beside it, with their numbers added to its name.

namespace loup {
namespace {

namespace fs = std::filesystem;

fs::path copy_path(const fs::path& journal, std::uint64_t copy) {
  return fmt::format("{}.{}", journal.string(), copy);
}

}  // namespace

struct FileJournal::Entry {
  enum Kind : char { kAdded, kCopied, kCreated };

  Kind kind = kAdded;
  std::string path;
  std::uint64_t place = 0;  // the offset of an addition, or the number of a copy
  std::uint64_t length = 0;

  void state(Archive& archive) { archive_items(archive, kind, path, place, length); }
};

std::string FileJournal::identity(const std::string& path) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(path, error), error);
}

void FileJournal::begin(const fs::path& journal, std::uint64_t number) {
  if (!ranks::is_first()) return;
  path_ = journal;
  end();
  path_ = journal;
  number_ = number;
  for (const std::string& path : open_files()) needed_.insert(identity(path));
  written_ = needed_;
}

void FileJournal::end() {
  if (path_.empty()) return;
  file_.reset();
  std::error_code ignored;
  fs::remove(path_, ignored);
  for (std::uint64_t copy = 1; fs::remove(copy_path(path_, copy), ignored);) ++copy;
  path_.clear();
  copies_ = 0;
  has_searched_ = false;
  needed_ = replaced_ = written_ = {};
}

void FileJournal::add(Entry entry, bool syncs) {
  if (!file_) file_.emplace(path_).append(bytes_of(&number_));
  std::string bytes;
  MemoryArchive archive(bytes, false);
  entry.state(archive);
  file_->append(bytes);
  syncs ? file_->sync() : file_->flush();
}

std::vector<std::string> FileJournal::undo(const fs::path& journal, std::uint64_t number) {
  std::ifstream file(journal, std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(file), {});
  if (!bytes.starts_with(bytes_of(&number))) return {};
  MemoryArchive archive(bytes, true);
  archive.skip(sizeof number);
  std::vector<Entry> entries;
  try {
    for (Entry entry; !archive.has_ended(); entries.push_back(entry)) entry.state(archive);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    // An entry that was cut short stands for a change that had not begun.
  }
  std::set<std::string> shared;
  std::ranges::reverse(entries);  // the last change is taken back first
  for (const Entry& entry : entries) {
    std::error_code missing;
    const std::uint64_t size = fs::file_size(entry.path, missing);
    if (entry.kind == Entry::kCreated) fs::remove(entry.path, missing);
    if (entry.kind == Entry::kCopied)
      fs::copy_file(copy_path(journal, entry.place), entry.path,
                    fs::copy_options::overwrite_existing);
    if (entry.kind != Entry::kAdded || missing || size <= entry.place) continue;
    if (size > entry.place + entry.length) shared.insert(entry.path);
    if (!shared.contains(entry.path)) fs::resize_file(entry.path, entry.place);
  }
  return {shared.begin(), shared.end()};
}

void FileJournal::note_reading(const std::string& path) {
  if (!path_.empty()) needed_.insert(identity(path));
}

bool FileJournal::may_write(const std::string& path, bool replaces) {
  if (on_write) on_write(path, replaces);
  return !skips_writes && ranks::is_first();
}

bool FileJournal::before_replacing(const std::string& path) {
  if (!may_write(path, true)) return false;
  if (path_.empty()) return true;
  const std::string name = identity(path);
  written_.insert(name);
  // Only a file's first replacement needs a note. Taking that back also takes back the later ones,
  // and a resumed run repeats them.
  if (!replaced_.insert(name).second) return true;
  std::error_code error;
  if (needed_.contains(name) && fs::is_regular_file(path, error)) {
    const fs::path copy = copy_path(path_, ++copies_);
    if (!fs::copy_file(path, copy, fs::copy_options::overwrite_existing, error))
      throw RunError(fmt::format("cannot keep a copy of {}: {}", path, error.message()));
    sync_file(copy);
    add({Entry::kCopied, path, copies_}, true);
  } else if (has_searched_ && !fs::exists(path, error)) {
    add({Entry::kCreated, path}, true);
  }
  return true;
}

bool FileJournal::before_extending(const std::string& path) {
  if (!may_write(path, false)) return false;
  note_reading(path);
  return true;
}

void FileJournal::note_addition(const std::string& path, std::uint64_t offset,
                                std::uint64_t length) {
  if (path_.empty()) return;
  const std::string name = identity(path);
  written_.insert(name);
  if (!replaced_.contains(name)) add({Entry::kAdded, path, offset, length}, false);
}

FileJournal::OpenFile FileJournal::note_open(const std::string& path) {
  std::erase_if(open_, [](const auto& file) { return file.expired(); });
  auto file = std::make_shared<const std::string>(path);
  open_.push_back(file);
  return file;
}

std::vector<std::string> FileJournal::open_files() const {
  std::vector<std::string> paths;
  for (const auto& file : open_) {
    if (const OpenFile path = file.lock()) paths.push_back(*path);
  }
  return paths;
}

void FileJournal::sync() {
  std::set<fs::path> folders;
  for (const std::string& path : written_) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) continue;  // it is a device, or has been removed
    sync_file(path);
    if (folders.insert(fs::path(path).parent_path()).second) sync_folder_of(path);
  }
}

}  // namespace loup
