#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/h5md/journal.hpp"

namespace loup::h5 {

/// The bytes of an HDF5 file, written in an order that leaves a valid file after every write.
///
/// Space is never used twice, so raw data can go straight to the file: nothing there points to it
/// yet. Metadata is held back until publish(). The first I/O error ends all writing, but only
/// check() reports it, because HDF5 cannot close a file after it has seen a write fail.
///
/// That order holds in the system's memory, which is enough for a kill. The disk takes writes in
/// any order, so a file that is to survive a crash of the machine also keeps a Journal.
class OrderedStore {
 public:
  enum class Mode {
    create,
    append,
    shorten,  // only dataset headers reach the file, so the dropped rows' chunks stay in place
  };

  OrderedStore(const std::filesystem::path& path, Mode mode);
  OrderedStore(const OrderedStore&) = delete;
  OrderedStore& operator=(const OrderedStore&) = delete;
  ~OrderedStore();

  // What HDF5 calls.
  Address allocate(Address size, bool is_metadata);
  [[nodiscard]] Address declared_end() const { return padded_end(headroom_); }
  void set_declared_end(Address end) { used_ = end; }
  [[nodiscard]] Address file_size() const { return file_size_; }
  void read(Address address, char* data, std::size_t size);
  void write(Address address, std::string_view bytes, bool is_metadata);

  /// Takes over once HDF5 has read or made the superblock.
  void begin();

  /// Declares the file longer than it is. A reader rejects addresses past the end that it saw on
  /// opening, so this is how much may be appended under it.
  void set_headroom(Address bytes);

  /// Syncs the file, and from now on lists each change in a journal. All must be published.
  void keep_journal(const std::filesystem::path& path);

  /// Makes the next block start a page.
  void start_page();

  /// Writes the held metadata: new blocks, superblock, chunk trees from the root down, headers.
  void publish();

  /// Gives back the headroom, after HDF5 has closed the file without it.
  void trim();

  void sync();

  /// Throws a Failure if any I/O has failed.
  void check() const;

 private:
  using Blocks = std::map<Address, std::string>;

  [[nodiscard]] Address padded_end(Address padding) const;
  void read_file(Address address, char* data, std::size_t size);
  [[nodiscard]] std::string read_file(Address address, std::size_t size);
  [[nodiscard]] FileHead read_head();
  void write_file(Address address, std::string_view bytes);
  void write_joined(const Blocks& blocks);
  [[nodiscard]] std::string superblock() const;
  bool postpone(Address address, const std::string& node);
  void write_postponed();
  void write_in_order(const std::vector<Blocks>& groups);
  void wait_for_disk();
  void restart_journal();
  template <class Action>
  void update_journal(Action action);
  void resize(Address size);
  void fail(std::string_view action, int error);

  int descriptor_;
  Mode mode_;
  Address file_size_ = 0;
  Address used_ = 0;
  Address published_ = 0;  // nothing that the file's metadata points to lies past this
  Address headroom_ = 0;
  Address size_limit_ = 0;
  Blocks held_;
  Blocks postponed_;  // tree nodes that have only lost entries to a new sibling
  std::optional<Journal> journal_;
  Stamp stamp_ = kNoJournal;
  std::string error_;
};

}  // namespace loup::h5
