#include "io/h5md/ordered_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <functional>
#include <random>
#include <system_error>

#include "io/h5md/hdf5.hpp"
#include "loup/error.hpp"

namespace loup::h5 {
namespace {

// A kill can cut a write short between two pages, but not inside one.
constexpr Address kPage = 4096;

// A run without checkpoints syncs when its journal has this size, which bounds recovery's memory.
constexpr std::uint64_t kLongestJournal = 64 << 20;

/// The height above the leaves of a node in a tree of chunks, or -1 for any other block.
int chunk_tree_level(std::string_view block) {
  return block.starts_with("TREE\1") ? static_cast<unsigned char>(block[5]) : -1;
}

/// Whether a node of a chunk tree has lost its last entries, and is otherwise as it was.
bool only_shrank(std::string_view before, std::string_view after) {
  constexpr std::size_t kCount = 6;
  constexpr std::size_t kEntries = 24;
  const std::string_view filled = after.substr(0, after.find_last_not_of('\0') + 1);
  return after[kCount] < before[kCount] && filled.size() > kEntries &&
         before.substr(kEntries).starts_with(filled.substr(kEntries));
}

}  // namespace

OrderedStore::OrderedStore(const std::filesystem::path& path, Mode mode)
    : descriptor_(::open(
          path.c_str(), O_RDWR | O_CLOEXEC | (mode == Mode::create ? O_CREAT | O_TRUNC : 0), 0666)),
      mode_(mode) {
  struct stat status {};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) fail("open for writing", errno);
  file_size_ = status.st_size;
}

OrderedStore::~OrderedStore() {
  if (descriptor_ >= 0) close(descriptor_);
}

Address OrderedStore::allocate(Address size, bool is_metadata) {
  if (used_ == 0) size += sizeof(Bookmark);
  if (is_metadata && used_ % kPage + size > kPage) start_page();
  return std::exchange(used_, used_ + size);
}

void OrderedStore::start_page() { used_ = (used_ + kPage - 1) / kPage * kPage; }

void OrderedStore::read(Address address, char* data, std::size_t size) {
  read_file(address, data, size);
  auto block = held_.upper_bound(address);
  if (block != held_.begin()) --block;
  for (; block != held_.end() && block->first < address + size; ++block) {
    const auto& [start, bytes] = *block;
    const Address from = std::max(start, address);
    const Address to = std::min<Address>(start + bytes.size(), address + size);
    if (from < to) bytes.copy(data + (from - address), to - from, from - start);
  }
}

void OrderedStore::write(Address address, std::string_view bytes, bool is_metadata) {
  if (is_metadata) {
    held_[address] = bytes;
  } else if (mode_ != Mode::shorten) {
    write_file(address, bytes);
    if (journal_) journal_->add_data(address, bytes);
  }
}

void OrderedStore::begin() {
  if (mode_ == Mode::create) return;
  const FileHead head = read_head();
  check();
  if (!head.has_bookmark()) {
    throw Failure("another program has rewritten this file, so loup cannot append to it safely");
  }
  if (!head.has_grown_elsewhere()) used_ = head.bookmark.used;
  published_ = used_;
}

void OrderedStore::keep_journal(const std::filesystem::path& path) {
  journal_.emplace(path);
  restart_journal();
  check();
}

void OrderedStore::set_headroom(Address bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  size_limit_ = limit.rlim_cur;
  headroom_ = bytes;
}

// The unused headroom must not take the file past a limit on its size.
Address OrderedStore::padded_end(Address padding) const {
  return std::max(used_, std::min(used_ + padding, size_limit_));
}

void OrderedStore::publish() {
  Blocks unreachable;
  Blocks headers;
  std::map<int, Blocks, std::greater<>> tree_levels;
  for (auto& [address, bytes] : held_) {
    if (address == 0) continue;
    const int level = chunk_tree_level(bytes);
    Blocks& kind = address >= published_ ? unreachable : level < 0 ? headers : tree_levels[level];
    kind[address] = bytes;
  }

  std::vector<Blocks> groups;
  if (mode_ != Mode::shorten) {
    // A reader looks at the size first and the superblock later, so the size has to run ahead.
    if (file_size_ < padded_end(headroom_ * 3 / 2)) resize(padded_end(headroom_ * 2));
    groups.push_back(std::move(unreachable));
    if (held_.contains(0)) groups.push_back({{0, superblock()}});
    // A parent must lead to the new half of a split node before the old half loses its entries.
    for (const auto& [level, nodes] : tree_levels) {
      for (const auto& [address, bytes] : nodes) {
        if (!postpone(address, bytes)) groups.push_back({{address, bytes}});
      }
    }
  }
  groups.push_back(std::move(headers));
  write_in_order(groups);
  check();
  // When shortening, HDF5 must go on seeing the trees as it left them.
  if (mode_ != Mode::shorten) held_.clear();
  published_ = used_;
  if (journal_ && journal_->size() > kLongestJournal) sync();
}

void OrderedStore::trim() {
  write_postponed();
  if (journal_) {
    if (journal_->size() > 0) {
      wait_for_disk();
      restart_journal();
    }
    if (error_.empty()) journal_->remove();
  }
  if (mode_ == Mode::shorten || file_size_ <= used_ || !held_.contains(0)) return;
  stamp_ = kNoJournal;
  write_file(0, superblock());
  if (journal_) wait_for_disk();  // or a crash could leave the file shorter than it says it is
  resize(used_);
}

void OrderedStore::sync() {
  write_postponed();
  wait_for_disk();
  if (journal_ && journal_->size() > 0) restart_journal();
  check();
}

void OrderedStore::check() const {
  if (!error_.empty()) throw Failure(error_);
}

void OrderedStore::read_file(Address address, char* data, std::size_t size) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count =
        pread(descriptor_, data + done, size - done, static_cast<off_t>(address + done));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("read", errno);
    if (count <= 0) break;
    done += count;
  }
  std::memset(data + done, 0, size - done);
}

std::string OrderedStore::read_file(Address address, std::size_t size) {
  std::string bytes(size, '\0');
  read_file(address, bytes.data(), size);
  return bytes;
}

FileHead OrderedStore::read_head() {
  FileHead head;
  read_file(0, reinterpret_cast<char*>(&head), sizeof head);
  return head;
}

void OrderedStore::write_file(Address address, std::string_view bytes) {
  while (error_.empty() && !bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(address));
    if (count > 0) {
      address += count;
      bytes.remove_prefix(count);
      file_size_ = std::max(file_size_, address);
    } else if (count == 0 || errno != EINTR) {
      fail("write", count == 0 ? ENOSPC : errno);
    }
  }
}

// Blocks that lie close together go out in one write, so that they change together.
void OrderedStore::write_joined(const Blocks& blocks) {
  for (auto first = blocks.begin(); first != blocks.end();) {
    const Address start = first->first;
    Address end = start;
    auto last = first;
    for (; last != blocks.end() && last->first < end + 4 * kPage; ++last) {
      end = std::max<Address>(end, last->first + last->second.size());
    }
    std::string run =
        std::next(first) == last ? std::string(end - start, '\0') : read_file(start, end - start);
    for (; first != last; ++first) {
      first->second.copy(&run[first->first - start], first->second.size());
    }
    write_file(start, run);
  }
}

// A reader that saw the parent before a split looks for the moved entries in the old node, and
// takes a chunk that it cannot find for zeros. Leaving them there for a while does no harm.
bool OrderedStore::postpone(Address address, const std::string& node) {
  postponed_.erase(address);
  if (!only_shrank(read_file(address, node.size()), node)) return false;
  postponed_[address] = node;
  return true;
}

void OrderedStore::write_postponed() {
  if (!postponed_.empty()) write_in_order({std::exchange(postponed_, {})});
}

/// The journal's errors are kept like the file's own.
template <class Action>
void OrderedStore::update_journal(Action action) {
  if (!journal_ || !error_.empty()) return;
  try {
    action(*journal_);
  } catch (const RunError& error) {
    error_ = error.what();
  }
}

void OrderedStore::write_in_order(const std::vector<Blocks>& groups) {
  update_journal([&](Journal& journal) {
    for (const Blocks& blocks : groups) {
      for (const auto& block : blocks) {
        journal.add_metadata(block.first, block.second,
                             [&] { return read_file(block.first, block.second.size()); });
      }
    }
    if (error_.empty()) journal.commit();
  });
  for (const Blocks& blocks : groups) write_joined(blocks);
}

std::string OrderedStore::superblock() const {
  const Bookmark bookmark{.stamp = stamp_, .used = used_, .declared_end = declared_end()};
  return std::string(held_.at(0)).append(bytes_of(&bookmark));
}

void OrderedStore::wait_for_disk() {
  if (error_.empty() && fdatasync(descriptor_) != 0) fail("sync", errno);
}

// Once a new stamp is on the disk, no earlier journal can be mistaken for this file's.
void OrderedStore::restart_journal() {
  FileHead head = read_head();
  if (head.has_grown_elsewhere()) head.bookmark = {.used = head.end(), .declared_end = head.end()};
  stamp_ = head.bookmark.stamp = std::random_device()();
  write_file(0, bytes_of(&head));
  wait_for_disk();
  update_journal([&](Journal& journal) { journal.restart(stamp_, published_); });
}

void OrderedStore::resize(Address size) {
  if (error_.empty() && ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("write", errno);
  file_size_ = size;
}

void OrderedStore::fail(std::string_view action, int error) {
  if (!error_.empty()) return;
  error_ = fmt::format("cannot {}: {}", action, std::generic_category().message(error));
}

}  // namespace loup::h5
