#include "forces/walls.hpp"

#include <fmt/format.h>

#include "loup/error.hpp"

namespace loup {
namespace {

PotentialValue lj93(const PairParameters& values, double distance) {
  const double s = values.sigma / distance;
  const double s3 = s * s * s;
  const double s9 = s3 * s3 * s3;
  return {values.epsilon * (2.0 / 15 * s9 - s3), values.epsilon * (1.2 * s9 - 3 * s3) / distance};
}

PotentialValue lj126(const PairParameters& values, double distance) {
  const double s = values.sigma / distance;
  const double s6 = s * s * s * s * s * s;
  return {4 * values.epsilon * s6 * (s6 - 1), 24 * values.epsilon * s6 * (2 * s6 - 1) / distance};
}

template <PotentialValue (*kAt)(const PairParameters&, double)>
class SoftWall final : public Field {
 public:
  SoftWall(const Wall& wall, const PairParameters& values)
      : Field(wall.group),
        wall_(wall),
        values_(values),
        offset_(kAt(values, values.cutoff).energy) {}

  FieldSums apply(const FieldContext& context, const Block& block,
                  std::span<Vec3> forces) const override {
    FieldSums sums;
    for_each_member(context, block, [&](std::size_t k) {
      const double distance = wall_.distance(block.position[k]);
      if (distance >= values_.cutoff) return;
      if (distance <= 0)
        wall_.report_crossing(context.domain.topology().id[block.index[k]], block.position[k]);
      const PotentialValue value = kAt(values_, distance);
      forces[k][wall_.axis] += wall_.side * value.force;
      sums.force[wall_.axis] += wall_.side * value.force;
      sums.energy += value.energy - offset_;
    });
    return sums;
  }

  [[nodiscard]] Axes exchanges_momentum() const override {
    return {wall_.axis == 0, wall_.axis == 1, wall_.axis == 2};
  }
  [[nodiscard]] const Wall* wall() const override { return &wall_; }

 private:
  Wall wall_;
  PairParameters values_;
  double offset_;
};

}  // namespace

void Wall::report_crossing(std::int64_t id, const Vec3& point) const {
  throw RunError(
      fmt::format("particle {0} is at {1} = {2:.6g}, and must be {3} the wall at {1} = {4:g}", id,
                  kAxisNames[axis], point[axis], side > 0 ? "above" : "below", position));
}

void require_in_front(const Domain& domain, const Block& block, const Wall& wall) {
  const Members members(wall.group, domain, block);
  for (std::size_t k = 0; k < block.size(); ++k) {
    if (wall.distance(block.position[k]) >= 0 || !members.contains(k)) continue;
    wall.report_crossing(domain.topology().id[block.index[k]], block.position[k]);
  }
}

void require_in_front(const Domain& domain, const Wall& wall) {
  Members::carry(wall.group, domain);
  domain.for_each_block([&](const Block& block, int) { require_in_front(domain, block, wall); });
}

FieldPointer lj93_wall(const Wall& wall, const PairParameters& values) {
  return std::make_shared<SoftWall<lj93>>(wall, values);
}

FieldPointer lj126_wall(const Wall& wall, const PairParameters& values) {
  return std::make_shared<SoftWall<lj126>>(wall, values);
}

}  // namespace loup
