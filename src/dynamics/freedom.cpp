#include "dynamics/freedom.hpp"

#include <algorithm>

namespace loup {

Axes isolated_axes(const Method& method, bool all_free, int dimension) {
  Axes isolated{true, true, dimension == 3};
  const auto couple = [&](const Axes& axes) {
    for (int k = 0; k < 3; ++k) isolated[k] = isolated[k] && !axes[k];
  };
  if (!all_free || !method.solvents.empty()) couple(kAllAxes);
  for (const FieldPointer& field : method.fields) couple(field->exchanges_momentum());
  for (const Wall& wall : method.mirrors) isolated[wall.axis] = false;
  for (const ThermostatPointer& thermostat : method.thermostats) {
    if (!thermostat->conserves_momentum() || !thermostat->coupling.group.is_all())
      couple(thermostat->coupling.axes);
  }
  for (const MomentumRemoval& removal : method.momentum_removals) {
    for (int k = 0; k < dimension; ++k)
      isolated[k] =
          isolated[k] || (removal.axes[k] && removal.group.is_all() && removal.every == 1);
  }
  return isolated;
}

double count_freedom(const Domain& domain, const Mobility& mobility, const Constraints& constraints,
                     const Axes& isolated, const Group& group, const Axes& axes) {
  Members::carry(group, domain);
  const auto particles = domain.sum_blocks<double>([&](const Block& block, int) {
    std::size_t count = 0;
    mobility.for_each_free({group, domain, block}, [&](std::size_t) { ++count; });
    return static_cast<double>(count);
  });
  const int dimension = domain.box().dimension;
  double freedom = 0;
  double axis_count = 0;
  for (int k = 0; k < dimension; ++k) {
    if (!axes[k]) continue;
    freedom += particles - (isolated[k] && group.is_all() ? 1 : 0);
    ++axis_count;
  }
  return std::max(0.0, freedom - constraints.count_within(group) * axis_count / dimension);
}

}  // namespace loup
