#include "core/triangular.hpp"

#include <cmath>

namespace loup {

Triangular expm1(const Triangular& m) {
  Triangular sum;
  Triangular term = Triangular::identity();
  for (int n = 1; n <= 20 && !m.is_diagonal(); ++n) sum += term = term * m * (1.0 / n);
  for (int k = 0; k < 3; ++k) sum.diagonal[k] = std::expm1(m.diagonal[k]);
  return sum;
}

Triangular transformed(const Triangular& symmetric, const Triangular& f) {
  const auto part = [&](int a, int b) {
    const auto [xy, xz, yz] = std::array<double, 3>(symmetric.upper);
    const Vec3 v = f.row(b);
    return dot(f.row(a), symmetric * v + Vec3(0, xy * v[0], xz * v[0] + yz * v[1]));
  };
  return {{part(0, 0), part(1, 1), part(2, 2)}, {part(0, 1), part(0, 2), part(1, 2)}};
}

}  // namespace loup
