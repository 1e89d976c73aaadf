#include "io/h5md/ordered_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <functional>
#include <system_error>

#include "io/h5md/hdf5.hpp"

namespace loup::h5 {
namespace {

using Address = OrderedStore::Address;

// A kill can cut a write short between two pages, but not inside one.
constexpr Address kPage = 4096;
constexpr Address kSuperblockSize = 48;

/// Follows the superblock, so that a resumed run can reclaim the headroom of a killed one.
struct Bookmark {
  std::array<char, 8> signature{'l', 'o', 'u', 'p', ' ', 'e', 'n', 'd'};
  Address used = 0;
  Address declared_end = 0;
};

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
  }
}

void OrderedStore::begin() {
  if (mode_ == Mode::create) return;
  Bookmark bookmark;
  read_file(kSuperblockSize, reinterpret_cast<char*>(&bookmark), sizeof bookmark);
  check();
  if (bookmark.signature != Bookmark().signature) {
    throw Failure("another program has rewritten this file, so loup cannot append to it safely");
  }
  // If the ends differ, another program has added something after the headroom.
  if (bookmark.declared_end == used_) used_ = bookmark.used;
  published_ = used_;
}

void OrderedStore::set_headroom(Address bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  size_limit_ = limit.rlim_cur;
  headroom_ = bytes;
}

// Empty space must not be what breaks a limit on the file's size.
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

  if (mode_ != Mode::shorten) {
    // A reader looks at the size first and the superblock later, so the size has to run ahead.
    if (file_size_ < padded_end(headroom_ * 3 / 2)) resize(padded_end(headroom_ * 2));
    write_joined(unreachable);
    write_superblock();
    // A parent must lead to the new half of a split node before the old half loses its entries.
    for (const auto& [level, nodes] : tree_levels) {
      for (const auto& [address, bytes] : nodes) write_tree_node(address, bytes);
    }
  }
  write_joined(headers);
  check();
  // When shortening, HDF5 must go on seeing the trees as it left them.
  if (mode_ != Mode::shorten) held_.clear();
  published_ = used_;
}

void OrderedStore::trim() {
  write_postponed();
  if (mode_ == Mode::shorten || file_size_ <= used_ || !held_.contains(0)) return;
  write_superblock();
  resize(used_);
}

void OrderedStore::sync() {
  write_postponed();
  if (error_.empty() && fdatasync(descriptor_) != 0) fail("sync", errno);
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
    std::string run(end - start, '\0');
    read_file(start, run.data(), run.size());
    for (; first != last; ++first) {
      first->second.copy(&run[first->first - start], first->second.size());
    }
    write_file(start, run);
  }
}

// A reader that saw the parent before a split looks for the moved entries in the old node, and
// takes a chunk that it cannot find for zeros. Leaving them there for a while does no harm.
void OrderedStore::write_tree_node(Address address, const std::string& node) {
  std::string before(node.size(), '\0');
  read_file(address, before.data(), before.size());
  if (only_shrank(before, node)) {
    postponed_[address] = node;
  } else {
    postponed_.erase(address);
    write_file(address, node);
  }
}

void OrderedStore::write_postponed() {
  for (const auto& [address, node] : postponed_) write_file(address, node);
  postponed_.clear();
}

void OrderedStore::write_superblock() {
  if (!held_.contains(0)) return;
  const Bookmark bookmark{.used = used_, .declared_end = declared_end()};
  std::string bytes = held_[0];
  bytes.append(reinterpret_cast<const char*>(&bookmark), sizeof bookmark);
  write_file(0, bytes);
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
