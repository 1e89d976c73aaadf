#include "io/h5md/recovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <span>
#include <system_error>

#include "core/log.hpp"
#include "io/h5md/journal.hpp"
#include "loup/error.hpp"

namespace loup::h5 {
namespace {

/// Changes to a file's sectors, which are made in memory only.
using Sectors = std::map<Address, std::string>;
constexpr Address kSector = 512;

FileHead head_in(std::string_view bytes) {
  FileHead head;
  bytes.copy(reinterpret_cast<char*>(&head), sizeof head);
  return head;
}

/// An output file as a run has left it, with the commits that its journal lists.
class UnclosedFile {
 public:
  explicit UnclosedFile(const std::filesystem::path& path)
      : path_(path), file_(path, std::ios::binary), head_(head_in(read(0, sizeof head_))) {
    // If another program has written to the file since, the journal is out of date.
    if (head_.has_bookmark() && !head_.has_grown_elsewhere())
      commits_ = read_journal(journal_path(path), head_.bookmark.stamp);
    while (whole_commits_ < commits_.size() && has_data_of(commits_[whole_commits_]))
      ++whole_commits_;
  }

  [[nodiscard]] bool has_commits() const { return !commits_.empty(); }

  /// A kill leaves all the data, and the changes of metadata up to some byte of the last commit.
  bool is_damaged() {
    if (commits_.empty()) return false;
    if (whole_commits_ < commits_.size() || size() < head_.end()) return true;
    Sectors expected = metadata_after(commits_.size() - 1);
    for (const auto& [address, bytes] : commits_.back().changes) {
      const std::string found = read(address, bytes.size());
      const std::string_view arrived(bytes.begin(), std::ranges::mismatch(bytes, found).in1);
      apply(expected, address, arrived);
      if (arrived.size() < bytes.size()) break;
    }
    return !std::ranges::all_of(
        expected, [&](const auto& sector) { return read(sector.first, kSector) == sector.second; });
  }

  /// Whether a run on another node, whose lock may not show here, has written since it was read.
  bool has_moved_on() {
    const Stamp stamp = head_in(read(0, sizeof head_)).bookmark.stamp;
    return stamp != head_.bookmark.stamp ||
           read_journal(journal_path(path_), stamp).size() != commits_.size();
  }

  void repair() {
    // After a kill, the journal may be in memory only, and a crash during the repair would need it.
    const std::filesystem::path journal = journal_path(path_);
    OutputFile(journal, std::filesystem::file_size(journal)).sync();

    Sectors sectors = metadata_after(whole_commits_);
    const Address end = sectors.contains(0) ? head_in(sectors[0]).end() : head_.end();
    const Address new_size = std::max(size(), end);
    OutputFile output(path_, size());
    output.truncate(new_size);
    for (const auto& [address, bytes] : sectors) {
      if (address < new_size && read(address, kSector) != bytes)
        output.write_at(address, std::string_view(bytes).substr(0, new_size - address));
    }
    output.sync();
  }

 private:
  [[nodiscard]] Address size() const { return std::filesystem::file_size(path_); }

  /// What lies past the end reads as zeros, as it would once the file has its size back.
  std::string read(Address address, std::size_t count) {
    std::string bytes(count, '\0');
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(address));
    if (!file_.is_open() || file_.read(bytes.data(), std::ssize(bytes)).bad()) {
      throw InputError(fmt::format("cannot read {}: {}", path_.string(),
                                   std::generic_category().message(errno)));
    }
    return bytes;
  }

  bool has_data_of(const JournalCommit& commit) {
    return std::ranges::all_of(commit.data, [&](const JournalCommit::Data& data) {
      return checksum_of(read(data.address, data.size)) == data.checksum;
    });
  }

  void apply(Sectors& sectors, Address address, std::string_view bytes) {
    while (!bytes.empty()) {
      const Address offset = address % kSector;
      std::string& sector = sectors[address - offset];
      if (sector.empty()) sector = read(address - offset, kSector);
      const std::size_t count = bytes.copy(&sector[offset], kSector - offset);
      address += count;
      bytes.remove_prefix(count);
    }
  }

  /// Undoes all commits, back to the last sync, and then makes the first `count` again.
  Sectors metadata_after(std::size_t count) {
    Sectors sectors;
    for (std::size_t k = commits_.size(); k-- > 0;) {
      for (const auto& [address, bytes] : commits_[k].originals) apply(sectors, address, bytes);
    }
    for (const JournalCommit& commit : std::span(commits_).first(count)) {
      for (const auto& [address, bytes] : commit.changes) apply(sectors, address, bytes);
    }
    return sectors;
  }

  std::filesystem::path path_;
  std::ifstream file_;
  FileHead head_;
  std::vector<JournalCommit> commits_;
  std::size_t whole_commits_ = 0;  // those before the first whose data did not all arrive
};

}  // namespace

bool is_damaged_by_crash(const std::filesystem::path& output) {
  if (!is_abandoned(journal_path(output))) return false;
  UnclosedFile file(output);
  return file.is_damaged() && !file.has_moved_on();
}

void recover(const std::filesystem::path& output) {
  const std::filesystem::path journal = journal_path(output);
  if (!std::filesystem::exists(output) || !std::filesystem::exists(journal)) return;
  if (UnclosedFile file(output); file.has_commits()) {
    if (file.is_damaged()) {
      log::warn(fmt::format(
          "a crash of the machine has damaged {}, so it goes back to its last sound state",
          output.string()));
    }
    file.repair();
  }
  std::filesystem::remove(journal);
}

}  // namespace loup::h5
