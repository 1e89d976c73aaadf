#include "system/moments.hpp"

namespace loup {
namespace {

struct Sums : Moments {
  Sums& operator+=(const Sums& other) {
    mass += other.mass;
    centre += other.centre;
    velocity += other.velocity;
    angular_momentum += other.angular_momentum;
    for (std::size_t k = 0; k < spread.size(); ++k) spread[k] += other.spread[k];
    return *this;
  }
};

Vec3 unwrapped(const System& system, std::size_t p) {
  return system.box.unwrapped(system.position[p], system.image[p]);
}

Moments moments_about(const Vec3& point, const System& system, const Group& group, Team& team) {
  return team.sum_pieces<Sums>(system.size(), [&](std::size_t p) {
    Sums term;
    if (!group.contains(p)) return term;
    const Vec3 arm = unwrapped(system, p) - point;
    term.mass = *system.topology.types[system.topology.type[p]].mass;
    term.centre = term.mass * arm;
    term.velocity = term.mass * system.velocity[p];
    term.angular_momentum = cross(arm, term.velocity);
    add_outer_product(term.spread, arm, term.mass);
    return term;
  });
}

}  // namespace

Tensor Moments::inertia() const {
  const auto [xx, yy, zz, xy, xz, yz] = spread;
  return {yy + zz, xx + zz, xx + yy, -xy, -xz, -yz};
}

Vec3 Moments::angular_velocity() const {
  const double size = trace(spread);
  if (size == 0) return {};
  const auto [xx, yy, zz, xy, xz, yz] = inertia();
  const Vec3 a(xx, xy, xz), b(xy, yy, yz), c(xz, yz, zz);
  const double determinant = dot(a, cross(b, c));
  const Vec3& spin = angular_momentum;
  if (determinant < 1e-12 * size * size * size) return spin * (1 / size);  // all on one line
  return Vec3(dot(spin, cross(b, c)), dot(spin, cross(c, a)), dot(spin, cross(a, b))) *
         (1 / determinant);
}

Moments moments_of(const System& system, const Group& group, Team& team) {
  const Moments first = moments_about(Vec3(), system, group, team);
  if (first.mass == 0) return {};
  const Vec3 centre = first.centre * (1 / first.mass);
  Moments moments = moments_about(centre, system, group, team);
  moments.centre = centre;
  moments.velocity *= 1 / first.mass;
  return moments;
}

void stop_drift(System& system, const Group& group, Team& team, const Axes& axes) {
  Vec3 drift = moments_of(system, group, team).velocity;
  for (int k = 0; k < 3; ++k) drift[k] = axes[k] ? drift[k] : 0;
  for (std::size_t p = 0; p < system.size(); ++p) {
    if (group.contains(p)) system.velocity[p] -= drift;
  }
}

void stop_rotation(System& system, const Group& group, Team& team) {
  const Moments moments = moments_of(system, group, team);
  const Vec3 spin = moments.angular_velocity();
  for (std::size_t p = 0; p < system.size(); ++p) {
    if (group.contains(p)) system.velocity[p] -= cross(spin, unwrapped(system, p) - moments.centre);
  }
}

}  // namespace loup
