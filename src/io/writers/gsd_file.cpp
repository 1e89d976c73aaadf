#include "io/writers/gsd_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "loup/error.hpp"

namespace loup {
namespace {

constexpr std::uint64_t kFirstCapacity = 128;  // index entries; more than any frame has
constexpr std::uint64_t kPiece = 1 << 16;      // bytes of the index in memory at a time

constexpr std::uint64_t kEntrySize = sizeof(GsdEntry);

}  // namespace

GsdFile::GsdFile(const std::filesystem::path& path, std::vector<GsdChunk> chunks,
                 std::uint64_t resume_at)
    : file_(path, resume_at), chunks_(std::move(chunks)) {
  for (const GsdChunk& chunk : chunks_) names_ += chunk.name + '\0';
  names_.resize((names_.size() / kGsdNameSegment + 1) * kGsdNameSegment);
  layout_.index_location = sizeof(GsdHeader) + names_.size();
  layout_.index_capacity = kFirstCapacity;
  layout_.end = layout_.index_location + kFirstCapacity * kEntrySize;

  if (resume_at == 0) {
    file_.append(header(layout_) + names_ + std::string(kFirstCapacity * kEntrySize, '\0'));
    file_.flush();
    return;
  }
  while (layout_.end < resume_at) layout_ = next_layout();
  if (layout_.end != resume_at || file_.read_at(sizeof(GsdHeader), names_.size()) != names_) {
    throw RunError(fmt::format("cannot continue {}: its frames hold other particles or fields",
                               path.string()));
  }
  drop_later_frames();
}

void GsdFile::write_frame() {
  const Layout next = next_layout();
  try {
    if (next.index_location != layout_.index_location) append_index(next);
    append_frame(next);
  } catch (...) {
    drop_later_frames();
    throw;
  }
  layout_ = next;
}

std::uint64_t GsdFile::sync() {
  file_.sync();
  return layout_.end;
}

bool GsdFile::in_next_frame(const GsdChunk& chunk) const {
  return layout_.frames == 0 || !chunk.first_frame_only;
}

GsdFile::Layout GsdFile::next_layout() const {
  Layout next = layout_;
  next.frames += 1;
  for (const GsdChunk& chunk : chunks_) {
    if (!in_next_frame(chunk)) continue;
    next.entries += 1;
    next.end += chunk.bytes;
  }
  if (next.entries > next.index_capacity) {
    next.index_location = layout_.end;
    next.index_capacity *= 2;
    next.end += next.index_capacity * kEntrySize;
  }
  return next;
}

std::string GsdFile::header(const Layout& layout) const {
  const GsdHeader fields{.index_location = layout.index_location,
                         .index_capacity = layout.index_capacity,
                         .names_location = sizeof(GsdHeader),
                         .name_segments = names_.size() / kGsdNameSegment};
  return std::string(bytes_of(&fields));
}

void GsdFile::append_index(const Layout& next) {
  const std::uint64_t used = layout_.entries * kEntrySize;
  for (std::uint64_t done = 0; done < used; done += kPiece) {
    file_.append(file_.read_at(layout_.index_location + done, std::min(kPiece, used - done)));
  }
  const GsdEntry unused{};
  for (std::uint64_t i = layout_.entries; i < next.index_capacity; ++i) {
    file_.append(bytes_of(&unused));
  }
  file_.sync();  // or a power cut could leave a header that points to no index at all
  file_.write_at(0, header(next));
}

void GsdFile::append_frame(const Layout& next) {
  std::vector<GsdEntry> entries;
  for (std::size_t name = 0; name < chunks_.size(); ++name) {
    const GsdChunk& chunk = chunks_[name];
    if (!in_next_frame(chunk)) continue;
    entries.push_back({layout_.frames, chunk.rows, file_.size(), chunk.columns,
                       static_cast<std::uint16_t>(name), chunk.type});
    chunk.write(file_);
  }
  file_.flush();
  file_.write_at(next.index_location + layout_.entries * kEntrySize,
                 bytes_of(entries.data(), entries.size()));
}

/// Makes the file what it was when `layout_` was its layout.
void GsdFile::drop_later_frames() {
  file_.write_at(0, header(layout_));
  const std::uint64_t size = layout_.index_capacity * kEntrySize;
  for (std::uint64_t done = layout_.entries * kEntrySize; done < size; done += kPiece) {
    const std::string zeros(std::min(kPiece, size - done), '\0');
    file_.write_at(layout_.index_location + done, zeros);
  }
  file_.truncate(layout_.end);
}

}  // namespace loup
