#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace loup {

/// Three doubles with no padding, so that an array of them is also a flat array of doubles.
struct Vec3 : std::array<double, 3> {
  constexpr Vec3() : array{} {}
  constexpr Vec3(double x, double y, double z) : array{x, y, z} {}

  constexpr Vec3& operator+=(const Vec3& other) {
    for (std::size_t k = 0; k < 3; ++k) (*this)[k] += other[k];
    return *this;
  }
  constexpr Vec3& operator-=(const Vec3& other) {
    for (std::size_t k = 0; k < 3; ++k) (*this)[k] -= other[k];
    return *this;
  }
  constexpr Vec3& operator*=(double factor) {
    for (double& component : *this) component *= factor;
    return *this;
  }
};
static_assert(sizeof(Vec3) == 3 * sizeof(double));

constexpr Vec3 operator+(Vec3 a, const Vec3& b) { return a += b; }
constexpr Vec3 operator-(Vec3 a, const Vec3& b) { return a -= b; }
constexpr Vec3 operator*(Vec3 a, double factor) { return a *= factor; }
constexpr Vec3 operator*(double factor, Vec3 a) { return a *= factor; }
constexpr double dot(const Vec3& a, const Vec3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
/// Component by component.
constexpr Vec3 scaled(const Vec3& a, const Vec3& by) {
  return {a[0] * by[0], a[1] * by[1], a[2] * by[2]};
}
inline double norm(const Vec3& a) { return std::sqrt(dot(a, a)); }
inline bool is_finite(const Vec3& a) {
  return std::isfinite(a[0]) && std::isfinite(a[1]) && std::isfinite(a[2]);
}

/// A weighted sum of vectors and the sum of the weights, from which their mean follows.
struct VectorMean {
  Vec3 sum;
  double weight = 0;

  void operator+=(const VectorMean& other) { *this = {sum + other.sum, weight + other.weight}; }
  [[nodiscard]] Vec3 mean() const { return weight > 0 ? sum * (1 / weight) : Vec3(); }
};

/// A choice among x, y and z.
using Axes = std::array<bool, 3>;
inline constexpr Axes kAllAxes{true, true, true};

constexpr double sum_along(const Vec3& values, const Axes& axes) {
  return (axes[0] ? values[0] : 0) + (axes[1] ? values[1] : 0) + (axes[2] ? values[2] : 0);
}
constexpr double count_of(const Axes& axes) { return sum_along({1, 1, 1}, axes); }
/// The mean of the components on the chosen axes; 0 if no axis is chosen.
constexpr double mean_along(const Vec3& values, const Axes& axes) {
  return sum_along(values, axes) / std::max(1.0, count_of(axes));
}

/// How often a particle has crossed the box along each axis.
using Image = std::array<std::int32_t, 3>;

/// A symmetric tensor in the order xx, yy, zz, xy, xz, yz.
using Tensor = std::array<double, 6>;

constexpr double trace(const Tensor& t) { return t[0] + t[1] + t[2]; }

/// Adds factor * a a^T to `sum`.
constexpr void add_outer_product(Tensor& sum, const Vec3& a, double factor) {
  const Tensor outer{a[0] * a[0], a[1] * a[1], a[2] * a[2], a[0] * a[1], a[0] * a[2], a[1] * a[2]};
  for (std::size_t k = 0; k < outer.size(); ++k) sum[k] += factor * outer[k];
}

inline constexpr std::array<char, 3> kAxisNames{'x', 'y', 'z'};

}  // namespace loup
