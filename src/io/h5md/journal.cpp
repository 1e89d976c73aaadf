#include "io/h5md/journal.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "loup/error.hpp"

// A journal is a row of commits. Each is a CommitHead and then entries, and each entry is an
// EntryHead and then its bytes. Numbers are little-endian. Later releases must be able to read it.

namespace loup::h5 {
namespace {

struct CommitHead {
  Stamp stamp;
  std::uint32_t checksum;  // of the entries, seeded with the stamp
  std::uint64_t size;
};

enum class EntryKind : std::uint32_t {
  original,
  change,
  data,  // its bytes are only the checksum of what was written
};

struct EntryHead {
  Address address;
  std::uint32_t size;  // in the output
  EntryKind kind;
};

void add_entry(std::string& entries, EntryKind kind, Address address, std::string_view bytes) {
  const EntryHead head{address, static_cast<std::uint32_t>(bytes.size()), kind};
  entries.append(bytes_of(&head)).append(bytes);
}

/// Lists the stretches in which two versions of a block differ. Most often these are a few bytes.
void add_differences(std::string& entries, Address address, std::string_view before,
                     std::string_view after) {
  for (std::size_t first = 0; first < after.size();) {
    first = std::mismatch(after.begin() + first, after.end(), before.begin() + first).first -
            after.begin();
    if (first == after.size()) return;
    // A gap that is shorter than the head of another entry is not worth leaving out.
    std::size_t end = first + 1;
    for (std::size_t k = end; k < after.size() && k < end + sizeof(EntryHead); ++k) {
      if (after[k] != before[k]) end = k + 1;
    }
    add_entry(entries, EntryKind::change, address + first, after.substr(first, end - first));
    first = end;
  }
}

std::string_view take_bytes(std::string_view& bytes, std::size_t size) {
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(taken.size());
  return taken;
}

template <class T>
T take_plain(std::string_view& bytes) {
  T value{};
  take_bytes(bytes, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

JournalCommit parse_commit(std::string_view entries) {
  JournalCommit commit;
  while (!entries.empty()) {
    const auto [address, size, kind] = take_plain<EntryHead>(entries);
    if (kind == EntryKind::data) {
      commit.data.push_back({address, size, take_plain<std::uint32_t>(entries)});
    } else {
      (kind == EntryKind::original ? commit.originals : commit.changes)
          .push_back({address, std::string(take_bytes(entries, size))});
    }
  }
  return commit;
}

}  // namespace

std::filesystem::path journal_path(const std::filesystem::path& output) {
  return follow_links(output).string() + ".journal";
}

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t seed) {
  return crc32_z(seed, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void Journal::restart(Stamp stamp, Address synced_end) {
  // The new stamp has made the earlier commits void, so it does not matter if they outlast this.
  if (file_) file_->truncate(0);
  stamp_ = stamp;
  synced_end_ = synced_end;
  blocks_.clear();
}

void Journal::add_data(Address address, std::string_view bytes) {
  data_[address] = {address, static_cast<std::uint32_t>(bytes.size()), checksum_of(bytes)};
}

void Journal::add_metadata(Address address, const std::string& block,
                           const std::function<std::string()>& read_old) {
  std::string& listed = blocks_[address];
  if (listed.size() != block.size() && address < synced_end_) {
    listed = read_old();
    add_entry(entries_, EntryKind::original, address, listed);
    must_sync_ = true;
  }
  if (listed.size() == block.size()) {
    add_differences(entries_, address, listed, block);
  } else {
    add_entry(entries_, EntryKind::change, address, block);
  }
  listed = block;
}

void Journal::commit() {
  for (const auto& [address, data] : std::exchange(data_, {})) {
    const EntryHead entry{address, data.size, EntryKind::data};
    entries_.append(bytes_of(&entry)).append(bytes_of(&data.checksum));
  }
  if (entries_.empty()) return;
  if (!file_) file_.emplace(path_).mark_in_use();
  const CommitHead head{stamp_, checksum_of(entries_, stamp_), entries_.size()};
  file_->append(bytes_of(&head));
  file_->append(entries_);
  file_->flush();
  entries_.clear();
  if (std::exchange(must_sync_, false)) file_->sync();
}

void Journal::remove() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

std::vector<JournalCommit> read_journal(const std::filesystem::path& path, Stamp stamp) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error) return {};
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.is_open() || file.read(bytes.data(), std::ssize(bytes)).bad()) {
    throw InputError(
        fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
  }
  std::vector<JournalCommit> commits;
  for (std::string_view rest = bytes; rest.size() > sizeof(CommitHead);) {
    const auto head = take_plain<CommitHead>(rest);
    const std::string_view entries = take_bytes(rest, head.size);
    if (head.stamp != stamp || entries.size() != head.size ||
        head.checksum != checksum_of(entries, stamp)) {
      break;
    }
    commits.push_back(parse_commit(entries));
  }
  return commits;
}

}  // namespace loup::h5
