#pragma once

#include <array>
#include <string_view>

#include "core/vec3.hpp"

namespace loup {

/// The six parts of a box's shape, in the order of a Tensor: its three edges, then its three tilts.
inline constexpr std::array<std::string_view, 6> kShapeNames{"x", "y", "z", "xy", "xz", "yz"};

/// The two axes of each tilt. The cell vector of the second leans along the first.
inline constexpr std::array<std::array<int, 2>, 3> kTiltAxes{{{0, 1}, {0, 2}, {1, 2}}};

/// An upper triangular 3×3 matrix. A box's cell vectors are the columns of one, and so every strain
/// and every flow that keeps the first vector along x and the second in the xy plane is one too.
/// It also serves for the upper half of a symmetric matrix, such as a pressure.
struct Triangular {
  Vec3 diagonal;
  Vec3 upper;  // xy, xz and yz

  static constexpr Triangular identity() { return {{1, 1, 1}, {}}; }
  static constexpr Triangular of(const Tensor& t) {
    return {{t[0], t[1], t[2]}, {t[3], t[4], t[5]}};
  }

  /// In the order of kShapeNames.
  constexpr double& operator[](int part) { return part < 3 ? diagonal[part] : upper[part - 3]; }
  constexpr double operator[](int part) const {
    return part < 3 ? diagonal[part] : upper[part - 3];
  }

  [[nodiscard]] constexpr bool is_diagonal() const {
    return upper[0] == 0 && upper[1] == 0 && upper[2] == 0;
  }
  [[nodiscard]] constexpr Vec3 column(int k) const {
    if (k == 2) return {upper[1], upper[2], diagonal[2]};
    return k == 1 ? Vec3(upper[0], diagonal[1], 0) : Vec3(diagonal[0], 0, 0);
  }
  [[nodiscard]] constexpr Vec3 row(int k) const {
    if (k == 0) return {diagonal[0], upper[0], upper[1]};
    return k == 1 ? Vec3(0, diagonal[1], upper[2]) : Vec3(0, 0, diagonal[2]);
  }

  /// The vector that this matrix turns into `product`.
  [[nodiscard]] constexpr Vec3 solve(const Vec3& product) const {
    const double z = product[2] / diagonal[2], y = (product[1] - upper[2] * z) / diagonal[1];
    return {(product[0] - upper[0] * y - upper[1] * z) / diagonal[0], y, z};
  }

  constexpr Triangular& operator+=(const Triangular& other) {
    return *this = {diagonal + other.diagonal, upper + other.upper};
  }
  constexpr Triangular& operator*=(double factor) {
    return *this = {diagonal * factor, upper * factor};
  }
  bool operator==(const Triangular&) const = default;
};

constexpr Triangular operator+(Triangular a, const Triangular& b) { return a += b; }
constexpr Triangular operator*(Triangular a, double factor) { return a *= factor; }
constexpr Triangular operator*(double factor, Triangular a) { return a *= factor; }
constexpr Triangular operator-(const Triangular& a, const Triangular& b) {
  return {a.diagonal - b.diagonal, a.upper - b.upper};
}

constexpr Vec3 operator*(const Triangular& m, const Vec3& v) {
  return {m.diagonal[0] * v[0] + m.upper[0] * v[1] + m.upper[1] * v[2],
          m.diagonal[1] * v[1] + m.upper[2] * v[2], m.diagonal[2] * v[2]};
}

constexpr Triangular operator*(const Triangular& a, const Triangular& b) {
  const Vec3 second = a * b.column(1), third = a * b.column(2);
  return {scaled(a.diagonal, b.diagonal), {second[0], third[0], third[1]}};
}

/// `a` times the inverse of `b`. A matrix divided by itself gives exactly the identity.
constexpr Triangular operator/(const Triangular& a, const Triangular& b) {
  Triangular q;
  for (int k = 0; k < 3; ++k) q.diagonal[k] = a.diagonal[k] / b.diagonal[k];
  q.upper[0] = (a.upper[0] - q.diagonal[0] * b.upper[0]) / b.diagonal[1];
  q.upper[2] = (a.upper[2] - q.diagonal[1] * b.upper[2]) / b.diagonal[2];
  q.upper[1] = (a.upper[1] - q.diagonal[0] * b.upper[1] - q.upper[0] * b.upper[2]) / b.diagonal[2];
  return q;
}

constexpr Triangular inverse(const Triangular& m) { return Triangular::identity() / m; }

/// The sum of the products of their six parts.
constexpr double dot(const Triangular& a, const Triangular& b) {
  return dot(a.diagonal, b.diagonal) + dot(a.upper, b.upper);
}
inline double norm(const Triangular& m) { return std::sqrt(dot(m, m)); }

/// The exponential of a matrix whose parts are below 1, less the identity.
Triangular expm1(const Triangular& m);

/// F S F^T, where S is the symmetric matrix whose upper half is `symmetric`.
Triangular transformed(const Triangular& symmetric, const Triangular& f);

/// The map x -> x + growth (x - fixed) + shift, by which particles follow a change of their box.
struct AffineMap {
  Vec3 fixed;
  Triangular growth;
  Vec3 shift;

  constexpr Vec3 operator()(const Vec3& point) const {
    return point + (growth * (point - fixed) + shift);
  }
};

}  // namespace loup
