#include "dynamics/thermometer.hpp"

#include <algorithm>

#include "dynamics/kinetic.hpp"
#include "dynamics/moments.hpp"

namespace loup {
namespace {

Vec3 drift_of(const Thermometer& thermometer, const Domain& domain) {
  return thermometer.removes_drift ? mean_velocity(domain, thermometer.group.without_region())
                                   : Vec3();
}

}  // namespace

double Thermometer::freedom(double particles, int dimension) const {
  const auto counted =
      static_cast<double>(std::count(axes.begin(), axes.begin() + dimension, true));
  return counted * particles - counted / dimension * lost_freedom.value_or(dimension);
}

Heat Thermometer::measure(const Domain& domain, const Units& units) const {
  const KineticSums sums =
      kinetic_sums(domain, Mobility(domain.topology(), units), group, drift_of(*this, domain));
  Heat heat{.particles = sums.particles,
            .freedom = freedom(sums.particles, domain.box().dimension)};
  Tensor counts{};  // 1 where both axes of a component count
  add_outer_product(counts, Vec3(axes[0] ? 1 : 0, axes[1] ? 1 : 0, axes[2] ? 1 : 0), 1);
  for (std::size_t k = 0; k < counts.size(); ++k)
    heat.tensor[k] = counts[k] != 0 ? sums.tensor[k] : 0;
  heat.temperature = temperature_of(heat.tensor, heat.freedom, units);
  return heat;
}

std::vector<Bias> Thermometer::biases(const Domain& domain, bool for_all) const {
  const Vec3 drift = drift_of(*this, domain);
  const Group counted = for_all ? Group().following(group.region()) : group;
  std::vector<Bias> rows =
      rows_of<Bias>(domain, counted.without_region(), [](const Block& block, std::size_t k) {
        return Bias{block.velocity[k], kAllAxes};
      });
  for_each_member(domain, counted, [&](const Block& block, std::size_t k) {
    Bias& bias = rows[domain.first_row(block) + k];
    for (int axis = 0; axis < 3; ++axis) {
      bias.is_whole[axis] = !axes[axis];
      if (axes[axis]) bias.velocity[axis] = drift[axis];
    }
  });
  return rows;
}

}  // namespace loup
