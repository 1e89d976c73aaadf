#include "io/readers/gsd_chunks.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace loup::readers {
namespace {

/// Returns `visit(T())` for the type T that a code stands for, or `unknown()`.
template <class Visit, class Unknown>
auto with_gsd_type(GsdType type, const Visit& visit, const Unknown& unknown) {
  using enum GsdType;
  if (type == kUint8 || type == kCharacter) return visit(std::uint8_t());
  if (type == kUint16) return visit(std::uint16_t());
  if (type == kUint32) return visit(std::uint32_t());
  if (type == kUint64) return visit(std::uint64_t());
  if (type == kInt8) return visit(std::int8_t());
  if (type == kInt16) return visit(std::int16_t());
  if (type == kInt32) return visit(std::int32_t());
  if (type == kInt64) return visit(std::int64_t());
  if (type == kFloat) return visit(float());
  if (type == kDouble) return visit(double());
  return unknown();
}

/// 0 for an unknown type.
std::size_t gsd_item_bytes(GsdType type) {
  return with_gsd_type(
      type, [](auto item) { return sizeof item; }, [] { return std::size_t{0}; });
}

}  // namespace

bool GsdChunks::holds(std::uint64_t location, std::uint64_t count, std::uint64_t bytes) const {
  return location <= size_ && count <= (size_ - location) / bytes;
}

template <class T>
std::vector<T> GsdChunks::read(std::uint64_t location, std::uint64_t count) {
  if (!holds(location, count, sizeof(T))) fail("the file is cut short or damaged; copy it again");
  std::vector<T> items(count);
  file_.seekg(static_cast<std::streamoff>(location));
  file_.read(reinterpret_cast<char*>(items.data()),
             static_cast<std::streamsize>(count * sizeof(T)));
  if (!file_) fail("cannot read the file at byte {}", location);
  return items;
}

GsdEntry GsdChunks::entry_at(std::uint64_t place) {
  return read<GsdEntry>(header_.index_location + place * sizeof(GsdEntry), 1)[0];
}

/// The index is searched where it lies, since that of a long trajectory is large.
template <class Test>
std::uint64_t GsdChunks::count_entries_while(std::uint64_t end, const Test& test) {
  std::uint64_t begin = 0;
  while (begin < end) {
    const std::uint64_t middle = begin + (end - begin) / 2;
    if (test(entry_at(middle))) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

GsdChunks::GsdChunks(const std::filesystem::path& path)
    : path_(path.string()),
      file_(path, std::ios::binary | std::ios::ate),
      size_(std::max<std::streamoff>(file_.tellg(), 0)) {
  if (read<std::uint64_t>(0, 1)[0] != kGsdMagic) fail("a GSD file cannot be gzipped; unpack it");
  header_ = read<GsdHeader>(0, 1)[0];
  header_.schema.back() = header_.application.back() = '\0';
  if (const std::uint32_t major = header_.file_version >> 16; major < 1 || major > 2)
    fail("the file is of GSD version {}; loup reads versions 1 and 2", major);
  if (!holds(header_.index_location, header_.index_capacity, sizeof(GsdEntry)) ||
      !holds(header_.names_location, header_.name_segments, kGsdNameSegment)) {
    fail("the file is cut short or damaged: its index lies beyond its end");
  }
  read_names();
  entries_ = count_entries_while(header_.index_capacity,
                                 [](const GsdEntry& entry) { return entry.location != 0; });
  if (entries_ == 0) fail("the file has no frames");
  const std::uint64_t last = entry_at(entries_ - 1).frame;
  if (last >= header_.index_capacity) fail("the index is damaged: it lists a frame {}", last);
  frames_ = static_cast<std::int64_t>(last) + 1;
}

void GsdChunks::read_names() {
  constexpr std::size_t kMostNames = 1 << 16;
  const auto block = read<char>(header_.names_location, header_.name_segments * kGsdNameSegment);
  const bool is_padded = header_.file_version >> 16 == 1;
  for (std::size_t at = 0; at < block.size() && block[at] != '\0' && names_.size() < kMostNames;) {
    const std::string_view rest(&block[at], is_padded ? kGsdNameSegment : block.size() - at);
    names_.emplace_back(rest.substr(0, rest.find('\0')));
    at += is_padded ? kGsdNameSegment : names_.back().size() + 1;
  }
}

GsdChunks::Entries GsdChunks::entries_of(std::int64_t frame) {
  Entries found;
  const auto is_earlier = [&](const GsdEntry& entry) { return std::cmp_less(entry.frame, frame); };
  for (std::uint64_t place = count_entries_while(entries_, is_earlier); place < entries_; ++place) {
    const GsdEntry entry = entry_at(place);
    if (std::cmp_greater(entry.frame, frame) && entry.frame < header_.index_capacity) break;
    if (std::cmp_not_equal(entry.frame, frame) || entry.name >= names_.size() ||
        entry.location == 0) {
      fail("the index is damaged at frame {}", frame);
    }
    found.emplace(names_[entry.name], entry);
  }
  return found;
}

void GsdChunks::require_shape(const GsdEntry& entry, std::uint64_t rows,
                              std::uint64_t columns) const {
  const std::string& name = names_[entry.name];
  const std::size_t bytes = gsd_item_bytes(entry.type);
  if (bytes == 0 || entry.columns == 0) fail("{} of frame {} is damaged", name, entry.frame);
  if (!holds(entry.location, entry.rows, bytes * entry.columns)) {
    fail("the file ends inside {} of frame {}; copy it again, or use the frames before", name,
         entry.frame);
  }
  if (entry.rows != rows || entry.columns != columns) {
    fail("{} of frame {} has {} x {} values where {} x {} are expected", name, entry.frame,
         entry.rows, entry.columns, rows, columns);
  }
}

template <class T>
std::vector<T> GsdChunks::numbers(const GsdEntry& entry, std::uint64_t first, std::uint64_t count) {
  const auto convert = [&]<class Stored>(Stored) {
    if (std::is_integral_v<T> && !std::is_integral_v<Stored>)
      fail("{} must hold whole numbers", names_[entry.name]);
    const auto stored = read<Stored>(entry.location + first * sizeof(Stored), count);
    const auto bad = std::ranges::find_if(stored, [](Stored item) { return !std::isfinite(item); });
    if (bad != stored.end()) fail("{} of frame {} holds {}", names_[entry.name], entry.frame, *bad);
    return std::vector<T>(stored.begin(), stored.end());
  };
  return with_gsd_type(entry.type, convert, [] { return std::vector<T>(); });
}

template std::vector<double> GsdChunks::numbers(const GsdEntry&, std::uint64_t, std::uint64_t);
template std::vector<std::int64_t> GsdChunks::numbers(const GsdEntry&, std::uint64_t,
                                                      std::uint64_t);

std::vector<std::string> GsdChunks::texts(const GsdEntry& entry) {
  require_shape(entry, entry.rows, entry.columns);
  if (gsd_item_bytes(entry.type) != 1) fail("{} must hold text", names_[entry.name]);
  const auto table = read<char>(entry.location, entry.rows * entry.columns);
  std::vector<std::string> rows;
  for (std::size_t at = 0; at < table.size(); at += entry.columns) {
    const std::string_view row(&table[at], entry.columns);
    rows.emplace_back(row.substr(0, row.find('\0')));
  }
  return rows;
}

}  // namespace loup::readers
