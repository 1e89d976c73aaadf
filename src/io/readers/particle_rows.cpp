#include "io/readers/particle_rows.hpp"

#include <algorithm>
#include <utility>

#include "io/readers/checks.hpp"

namespace loup::readers {

ParticleRows::ParticleRows(const LineReader& lines, TypeTable& types, Columns columns,
                           std::int64_t count, bool sliced)
    : lines_(lines),
      types_(types),
      columns_(std::move(columns)),
      has_image_(columns_.image[0] || columns_.image[1] || columns_.image[2]),
      kept_(held_of(count, sliced)) {
  system_.topology.is_sliced = sliced;
  // A false count in a small file must not claim much memory.
  const auto kept = std::min<std::uintmax_t>(kept_.size(), lines.bytes_on_disk());
  labels_.id.reserve(kept);
  labels_.type.reserve(kept);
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

  const std::size_t row = rows_++;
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
    if (kept_.contains(row)) labels_.molecule.push_back(molecule);
  }

  if (!kept_.contains(row)) return;
  if (columns_.diameter || columns_.radius) add_sphere();
  labels_.id.push_back(id);
  labels_.type.push_back(type);
  system_.position.push_back(vector_in(columns_.position, "a coordinate"));
  if (columns_.velocity) system_.velocity.push_back(vector_in(*columns_.velocity, "a velocity"));
  if (has_image_) system_.image.push_back(image());
}

void ParticleRows::add_sphere() {
  const double diameter = columns_.diameter ? lines_.real(*columns_.diameter, "the diameter")
                                            : 2 * lines_.real(*columns_.radius, "the radius");
  system_.topology.diameter.push_back(diameter);
  if (!columns_.density) return;
  const double density = lines_.real(*columns_.density, "the density");
  if (diameter < 0 || density <= 0)
    lines_.fail("a sphere needs a density above 0, and a diameter that is not negative");
  system_.topology.own_mass.push_back(density * sphere_volume(diameter));
}

Vec3 ParticleRows::vector_in(const std::array<std::size_t, 3>& columns,
                             std::string_view what) const {
  return {lines_.real(columns[0], what), lines_.real(columns[1], what),
          columns[2] == Columns::kAbsent ? 0 : lines_.real(columns[2], what)};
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

System ParticleRows::finish() {
  if (const auto repeat = order_by_id(system_, rows_, std::move(labels_))) {
    lines_.fail_at(line_of(repeat->rows[1]),
                   fmt::format("id {} is repeated from line {}; give each particle its own",
                               repeat->id, line_of(repeat->rows[0])));
  }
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
