#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/h5md/bookmark.hpp"
#include "io/output_file.hpp"

namespace loup::h5 {

/// Beside the output, or beside its target if it is a link.
std::filesystem::path journal_path(const std::filesystem::path& output);

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t seed = 0);

/// One commit, as it is read back.
struct JournalCommit {
  struct Patch {
    Address address;
    std::string bytes;
  };
  struct Data {
    Address address;
    std::uint32_t size;
    std::uint32_t checksum;
  };

  std::vector<Patch> originals;  // the synced contents of blocks that it was the first to change
  std::vector<Patch> changes;
  std::vector<Data> data;
};

/// Lists what has changed in an output file since its last sync, so that a crash can be undone.
///
/// After a crash the disk holds any part of the later writes, to the output and to the journal.
/// So a block is overwritten only once its synced contents are on the disk in the journal, and each
/// commit is listed with checksums of its data, by which recovery finds the last one that is whole.
/// Failures throw RunError.
class Journal {
 public:
  explicit Journal(std::filesystem::path path) : path_(std::move(path)) {}

  /// Starts afresh. The output must be on the disk up to `synced_end`, with this stamp in it.
  void restart(Stamp stamp, Address synced_end);

  /// It takes the place of any data of this commit that began at the same address. Apart from
  /// that, data must not be overwritten before the next restart.
  void add_data(Address address, std::string_view bytes);

  /// Blocks must come in the order in which they will be written. `read_old` gives what the output
  /// has in the block's place.
  void add_metadata(Address address, const std::string& block,
                    const std::function<std::string()>& read_old);

  /// Ends a commit. Only then may its metadata be written.
  void commit();

  /// The bytes of all commits since the restart.
  [[nodiscard]] std::uint64_t size() const { return file_ ? file_->size() : 0; }

  void remove();

 private:
  std::filesystem::path path_;
  std::optional<OutputFile> file_;
  Stamp stamp_ = kNoJournal;
  Address synced_end_ = 0;
  std::map<Address, std::string> blocks_;  // as last listed, so that only changes need to follow
  std::string entries_;                    // of the commit to come
  std::map<Address, JournalCommit::Data> data_;  // likewise
  bool must_sync_ = false;
};

/// The commits before the first that is damaged or has another stamp; none if there is no journal.
std::vector<JournalCommit> read_journal(const std::filesystem::path& path, Stamp stamp);

}  // namespace loup::h5
