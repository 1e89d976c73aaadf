#include "io/readers/particle_rows.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "io/readers/checks.hpp"
#include "system/slicing.hpp"

namespace loup::readers {
namespace {

/// The rows in order of id if the ids are 1 to N, which needs no sort. Otherwise empty.
std::vector<std::size_t> invert_permutation(const Column<std::int64_t>& ids) {
  const std::size_t none = ids.size();
  std::vector<std::size_t> rows(ids.size(), none);
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const auto place = static_cast<std::size_t>(ids[row] - 1);
    if (place >= rows.size() || rows[place] != none) return {};
    rows[place] = row;
  }
  return rows;
}

}  // namespace

ParticleRows::ParticleRows(const LineReader& lines, TypeTable& types, Columns columns,
                           std::int64_t count, bool sliced)
    : lines_(lines),
      types_(types),
      columns_(std::move(columns)),
      has_image_(columns_.image[0] || columns_.image[1] || columns_.image[2]),
      kept_(sliced ? ranks::slice_of(count) : ranks::Slice{0, static_cast<std::size_t>(count)}) {
  system_.is_sliced = sliced;
  // A false count in a small file must not claim much memory.
  const auto rows = std::min(static_cast<std::uintmax_t>(count), lines.bytes_on_disk());
  system_.topology.id.edit().reserve(rows);
  system_.topology.type.edit().reserve(rows);
  const std::size_t kept = std::min(rows, kept_.size());
  system_.position.reserve(kept);
  if (columns_.velocity) system_.velocity.reserve(kept);
  if (has_image_) system_.image.reserve(kept);
}

void ParticleRows::add() {
  lines_.expect_words(columns_.count, columns_.layout);
  const std::vector<std::string_view>& words = lines_.words();
  for (const auto& [column, physics] : columns_.refused) {
    if (physics.has_no_effect(words[column])) continue;
    lines_.fail("the particle has {} ({} in column {}), which loup cannot honour; {}", physics.what,
                excerpt(words[column]), column + 1, physics.remedy);
  }

  const std::size_t row = system_.size();
  if (lines_.line_number() != last_line_ + 1) jumps_.push_back({row, lines_.line_number()});
  last_line_ = lines_.line_number();

  const std::int64_t id =
      columns_.id ? lines_.integer(*columns_.id, "the id") : static_cast<std::int64_t>(row) + 1;
  if (id < 1) lines_.fail("the id is {}; number the particles from 1", id);
  const std::int32_t type = types_.find(columns_.type ? words[*columns_.type] : "1");
  if (columns_.name) types_.suggest_name(type, words[*columns_.name]);
  if (columns_.mass) types_.set_mass(type, read_mass(lines_, *columns_.mass));

  if (columns_.molecule) {
    const std::int64_t molecule = lines_.integer(*columns_.molecule, "the molecule id");
    if (molecule < 0)
      lines_.fail("the molecule id is {}; number from 1, or use 0 for none", molecule);
    system_.topology.molecule.push_back(molecule);
  }

  system_.topology.id.push_back(id);
  system_.topology.type.push_back(type);
  if (!kept_.contains(row)) return;
  system_.position.push_back(vector_in(columns_.position, "a coordinate"));
  if (columns_.velocity) system_.velocity.push_back(vector_in(*columns_.velocity, "a velocity"));
  if (has_image_) system_.image.push_back(image());
}

Vec3 ParticleRows::vector_in(const std::array<std::size_t, 3>& columns,
                             std::string_view what) const {
  return {lines_.real(columns[0], what), lines_.real(columns[1], what),
          lines_.real(columns[2], what)};
}

Image ParticleRows::image() const {
  Image flags{};
  for (std::size_t k = 0; k < 3; ++k) {
    if (!columns_.image[k]) continue;
    const std::int64_t flag = lines_.integer(*columns_.image[k], "an image flag");
    if (!std::in_range<std::int32_t>(flag)) {
      lines_.fail("an image flag is {}; it must fit in 32 bits", flag);
    }
    flags[k] = static_cast<std::int32_t>(flag);
  }
  return flags;
}

std::int64_t ParticleRows::line_of(std::size_t row) const {
  const auto jump = std::find_if(jumps_.rbegin(), jumps_.rend(),
                                 [&](const Jump& candidate) { return candidate.row <= row; });
  return jump->line + static_cast<std::int64_t>(row - jump->row);
}

std::vector<std::size_t> ParticleRows::rows_by_id() const {
  const auto& ids = system_.topology.id;
  std::vector<std::size_t> rows = invert_permutation(ids);
  if (!rows.empty()) return rows;

  std::vector<std::pair<std::int64_t, std::size_t>> sorted(ids.size());
  for (std::size_t row = 0; row < ids.size(); ++row) sorted[row] = {ids[row], row};
  std::sort(sorted.begin(), sorted.end());
  rows.reserve(ids.size());
  for (const auto& [id, row] : sorted) {
    if (!rows.empty() && ids[rows.back()] == id) {
      lines_.fail_at(line_of(row),
                     fmt::format("id {} is repeated from line {}; give each particle its own", id,
                                 line_of(rows.back())));
    }
    rows.push_back(row);
  }
  return rows;
}

System ParticleRows::finish() {
  const auto& ids = system_.topology.id;
  if (std::adjacent_find(ids.begin(), ids.end(), std::greater_equal{}) != ids.end()) {
    reorder(system_, rows_by_id());
  }
  std::vector<std::int64_t>& molecule = system_.topology.molecule;
  if (std::ranges::count(molecule, 0) == std::ssize(molecule)) molecule = {};
  return std::move(system_);
}

System read_frame_rows(LineReader& lines, const Columns& columns, std::int64_t count, bool sliced) {
  TypeTable types(lines);
  ParticleRows rows(lines, types, columns, count, sliced);
  for (std::int64_t row = 0; row < count; ++row) {
    if (row > 0 && !lines.next_words()) {
      lines.fail("the file ends after {} of {} particles; correct the count or restore the rest",
                 row, count);
    }
    rows.add();
  }
  System system = rows.finish();
  types.move_into(system.topology);
  return system;
}

}  // namespace loup::readers
