#include "particles/vector_loops.hpp"

#include <array>

#include "parallel/simd.hpp"

namespace loup {
namespace {

/// Four particles fill three vectors of AVX2, so the loops take the axes in a pattern of twelve. A
/// block's arrays have room for that beyond their ends.
constexpr std::size_t kPattern = 12;

LOUP_VECTORISED void scale_about(Buffer<Vec3>& vectors, const Vec3& fixed, const Vec3& growth) {
  std::array<double, kPattern> from, by;
  for (std::size_t n = 0; n < kPattern; ++n) {
    from[n] = fixed[static_cast<int>(n % 3)];
    by[n] = growth[static_cast<int>(n % 3)];
  }
  double* __restrict values = vectors.data()->data();
  for (const double* end = vectors.end()->data(); values < end; values += kPattern) {
    for (std::size_t n = 0; n < kPattern; ++n) values[n] += (values[n] - from[n]) * by[n];
  }
}

LOUP_VECTORISED void map_each(Vec3* __restrict vectors, std::size_t count, const AffineMap map) {
  for (std::size_t k = 0; k < count; ++k) {
    const Vec3 mapped = map({vectors[k][0], vectors[k][1], vectors[k][2]});
    for (int axis = 0; axis < 3; ++axis) vectors[k][axis] = mapped[axis];
  }
}

LOUP_VECTORISED void add_field(const Vec3* __restrict points, Vec3* __restrict sums,
                               std::size_t count, const AffineMap map) {
  for (std::size_t k = 0; k < count; ++k) {
    const Vec3 point(points[k][0], points[k][1], points[k][2]);
    sums[k] += map.growth * (point - map.fixed) + map.shift;
  }
}

}  // namespace

void map_all(Buffer<Vec3>& vectors, const AffineMap& map) {
  if (map.growth.is_diagonal() && map.shift == Vec3(0, 0, 0))
    return scale_about(vectors, map.fixed, map.growth.diagonal);
  map_each(vectors.data(), vectors.size(), map);
}

void add_linear_field(const AffineMap& map, std::span<const Vec3> points, Vec3* sums) {
  add_field(points.data(), sums, points.size(), map);
}

LOUP_VECTORISED void scale_all(Buffer<Vec3>& vectors, const Vec3& factors) {
  std::array<double, kPattern> by;
  for (std::size_t n = 0; n < kPattern; ++n) by[n] = factors[static_cast<int>(n % 3)];
  double* __restrict values = vectors.data()->data();
  for (const double* end = vectors.end()->data(); values < end; values += kPattern) {
    for (std::size_t n = 0; n < kPattern; ++n) values[n] = values[n] * by[n] + 0.0;
  }
}

LOUP_VECTORISED Vec3 sum_of_squares(const Buffer<Vec3>& vectors) {
  std::array<double, kPattern> sums{};
  const double* __restrict values = vectors.data()->data();
  for (const double* end = vectors.end()->data(); values < end; values += kPattern) {
    for (std::size_t n = 0; n < kPattern; ++n) sums[n] += values[n] * values[n];
  }
  Vec3 sum;
  for (std::size_t n = 0; n < kPattern; ++n) sum[static_cast<int>(n % 3)] += sums[n];
  return sum;
}

LOUP_VECTORISED void add_all(std::span<const Vec3> terms, Vec3* sums) {
  const double* __restrict from = terms.data()->data();
  double* __restrict to = sums->data();
  for (std::size_t n = 0; n < 3 * terms.size(); ++n) to[n] += from[n];
}

}  // namespace loup
