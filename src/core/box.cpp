#include "core/box.hpp"

#include <fmt/format.h>

#include <limits>
#include <numbers>

#include "core/archive_items.hpp"

namespace loup {
namespace {

Triangular flip_matrix(const Vec3& flips) { return {{1, 1, 1}, flips}; }

}  // namespace

Triangular Box::cell() const {
  Triangular matrix{edges, tilt};
  for (double& edge : matrix.diagonal) edge = edge > 0 ? edge : 1;
  return matrix;
}

Triangular Box::periodic_cell() const {
  Triangular matrix;
  for (int k = 0; k < 3; ++k) {
    matrix.diagonal[k] = periodic[k] ? edges[k] : 1;
    matrix.upper[k] = periodic[kTiltAxes[k][1]] ? tilt[k] : 0;
  }
  return matrix;
}

Vec3 Box::cosines() const {
  Vec3 found;
  for (int t = 0; t < 3; ++t) {
    const Vec3 a = cell().column(kTiltAxes[t][0]), b = cell().column(kTiltAxes[t][1]);
    found[t] = dot(a, b) / (norm(a) * norm(b));
  }
  return found;
}

std::string Box::flaw_of_tilts() const {
  // Wrapping into a cell that leans further would cost more than three digits of a position.
  constexpr double kMostLean = 1000;
  for (int t = 0; t < 3; ++t) {
    if (tilt[t] == 0) continue;
    const auto [along, across] = kTiltAxes[t];
    const std::string_view name = kShapeNames[3 + t];
    if (across >= dimension) return fmt::format("in two dimensions the tilt {} must be 0", name);
    const double shortest = std::min(edges[along], edges[across]);
    if (shortest == 0)
      return fmt::format("the tilt {} needs a box with a length along both of these axes", name);
    if (!(std::abs(tilt[t]) <= kMostLean * shortest)) {
      return fmt::format("the tilt {} is {:g}, which is over {:g} times the edge of {:g}", name,
                         tilt[t], kMostLean, shortest);
    }
  }
  return {};
}

Extent Box::bounds() const {
  Extent found{origin, upper_corner()};
  for (int t = 0; t < 3; ++t) (tilt[t] < 0 ? found.low : found.high)[kTiltAxes[t][0]] += tilt[t];
  return found;
}

Vec3 Box::lean_at(const Vec3& position) const {
  return Triangular{{}, tilt} * fractions({origin[0], position[1], position[2]});
}

bool Box::wrap(Vec3& position, Image& image, bool follows_tilts) const {
  // A cell vector has parts along the axes before its own, so those come later.
  for (int k = 2; k >= 0; --k) {
    if (!periodic[k]) continue;
    const double low = follows_tilts ? origin[k] + lean_at(position)[k] : origin[k];
    const double high = low + edges[k];
    if (position[k] >= low && position[k] < high) continue;

    double crossings = std::floor((position[k] - low) / edges[k]);
    if (!(std::abs(crossings + image[k]) < std::numeric_limits<std::int32_t>::max())) return false;
    double inside = position[k] - crossings * edges[k];

    // Rounding can leave the result on the upper face, or a hair below the lower one.
    if (inside >= high) crossings += 1;
    if (inside >= high || inside < low) inside = low;
    position -= crossings * vector(k);
    position[k] = inside;
    image[k] = static_cast<std::int32_t>(image[k] + crossings);
  }
  return is_finite(position);
}

AffineMap Box::stretch(const Vec3& fixed, const Triangular& growth, const HeldTilts& held) {
  const Box before = *this;
  origin += scaled(origin - fixed, growth.diagonal);
  edges += scaled(edges, growth.diagonal);
  if (!is_tilted() && growth.is_diagonal()) return {fixed, growth};

  const Vec3 with_space = (growth * before.cell()).upper;
  for (int t = 0; t < 3; ++t) {
    const double with_height = held.follow_height[t] ? growth.diagonal[kTiltAxes[t][1]] : 0;
    tilt[t] += held.are_held[t] ? with_height * tilt[t] : with_space[t];
  }
  return map_from(before);
}

AffineMap Box::map_from(const Box& before) const {
  return {before.origin, (cell() - before.cell()) / before.cell(), origin - before.origin};
}

Box Box::with_flips(const Vec3& others) const {
  Box box = *this;
  if (others == flips) return box;
  box.tilt = (cell() * flip_of_images(others, flips)).upper;
  box.flips = others;
  return box;
}

Vec3 Box::flips_within(double limit) const {
  Triangular flip = Triangular::identity();
  for (int t = 2; t >= 0; --t) {  // a flip of yz changes xz too
    const int along = kTiltAxes[t][0];
    if (!periodic[along]) continue;
    const double lean = (cell() * flip).upper[t] / edges[along];
    if (std::abs(lean) > limit) flip.upper[t] = -std::round(lean);
  }
  return (flip_matrix(flips) * flip).upper + Vec3();  // adding 0 clears a -0
}

Vec3 Box::flips_after(const Box& earlier) const {
  // In units of the earlier cell, a cell that has only flipped is a matrix of whole numbers.
  const Triangular change = inverse(earlier.cell()) * cell();
  Triangular flip = Triangular::identity();
  for (int t = 0; t < 3; ++t) {
    const int along = kTiltAxes[t][0];
    if (periodic[along]) flip.upper[t] = std::round(change.upper[t] / change.diagonal[along]);
  }
  return (flip_matrix(earlier.flips) * flip).upper + Vec3();
}

void Box::state(Archive& archive) {
  // The first releases stored these bytes and no more, so the dimension says whether more follow.
  constexpr int kHasMore = 16;
  struct {
    Vec3 origin, edges;
    std::array<bool, 4> periodic;
    int dimension;
  } first{origin, edges, {periodic[0], periodic[1], periodic[2]}, dimension};
  if (*this != Box{origin, edges, periodic, dimension}) first.dimension += kHasMore;
  archive.value("", first);
  if (archive.loading()) {
    const auto& flags = first.periodic;
    *this = {first.origin, first.edges, {flags[0], flags[1], flags[2]}, first.dimension % kHasMore};
  }
  if (first.dimension >= kHasMore) archive_items(archive, tilt, may_tilt, flips, flow);
}

void Box::tilt_state(Archive& archive) {
  const Box plain{origin, edges, periodic, dimension};
  if (archive.optional_part("tilts", *this != plain)) {
    archive_items(archive, tilt, may_tilt, flips, flow);
  } else {
    *this = plain;
  }
}

Triangular flip_of_images(const Vec3& from, const Vec3& to) {
  return inverse(flip_matrix(to)) * flip_matrix(from);
}

double ball_volume(double radius, int dimension) {
  return std::numbers::pi * radius * radius * (dimension == 3 ? 4 * radius / 3 : 1);
}

}  // namespace loup
