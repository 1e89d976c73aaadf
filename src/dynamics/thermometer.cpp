#include "dynamics/thermometer.hpp"

#include <algorithm>

#include "dynamics/kinetic.hpp"
#include "dynamics/moments.hpp"

namespace loup {

double Thermometer::freedom(double particles, int dimension) const {
  const auto counted =
      static_cast<double>(std::count(axes.begin(), axes.begin() + dimension, true));
  return counted * particles - counted / dimension * lost_freedom.value_or(dimension) -
         profile_freedom;
}

Heat Thermometer::measure(const Domain& domain, const Units& units) const {
  const StreamField stream(streaming, domain, group.without_region());
  const KineticSums sums = kinetic_sums(domain, Mobility(domain.topology(), units), group,
                                        streaming ? &stream : nullptr);
  Heat heat{.particles = sums.particles,
            .freedom = freedom(sums.particles, domain.box().dimension)};
  Tensor counts{};  // 1 where both axes of a component count
  add_outer_product(counts, Vec3(axes[0] ? 1 : 0, axes[1] ? 1 : 0, axes[2] ? 1 : 0), 1);
  for (std::size_t k = 0; k < counts.size(); ++k)
    heat.tensor[k] = counts[k] != 0 ? sums.tensor[k] : 0;
  heat.temperature = temperature_of(heat.tensor, heat.freedom, units);
  return heat;
}

std::vector<Heat> Thermometer::measure_bins(const Domain& domain, const Units& units) const {
  const StreamField stream(streaming, domain, group);
  std::vector<Heat> bins(streaming.bin_count());
  const auto sums = domain.sum_blocks<SumVector>([&](const Block& block, int) {
    SumVector part(2 * bins.size());
    Members(group, domain, block).for_each([&](std::size_t k) {
      const Vec3 velocity = block.velocity[k] - stream.at(block, k);
      const std::size_t bin = streaming.bin_of(domain, block, k);
      part[2 * bin] += 1;
      part[2 * bin + 1] += units.kinetic * mass_of(domain, block, k) * dot(velocity, velocity);
    });
    return part;
  });
  // Each bin loses what its own mean takes, and its share of what the whole group loses.
  const int dimension = domain.box().dimension;
  double particles = 0;
  for (std::size_t bin = 0; 2 * bin < sums.size(); ++bin) particles += sums[2 * bin];
  const double each = dimension - lost_freedom.value_or(dimension) / particles;
  for (std::size_t bin = 0; 2 * bin < sums.size(); ++bin) {
    Heat& heat = bins[bin];
    heat.particles = sums[2 * bin];
    heat.freedom = each * heat.particles - profile_freedom / static_cast<double>(bins.size());
    heat.temperature = temperature_of({sums[2 * bin + 1]}, heat.freedom, units);
  }
  return bins;
}

std::vector<Bias> Thermometer::biases(const Domain& domain, bool for_all) const {
  const StreamField stream(streaming, domain, group.without_region());
  const Group counted = for_all ? Group().following(group.region()) : group;
  std::vector<Bias> rows =
      rows_of<Bias>(domain, counted.without_region(), [](const Block& block, std::size_t k) {
        return Bias{block.velocity[k], kAllAxes};
      });
  for_each_member(domain, counted, [&](const Block& block, std::size_t k) {
    Bias& bias = rows[domain.first_row(block) + k];
    const Vec3 drift = streaming ? stream.at(block, k) : Vec3();
    for (int axis = 0; axis < 3; ++axis) {
      bias.is_whole[axis] = !axes[axis];
      if (axes[axis]) bias.velocity[axis] = drift[axis];
    }
  });
  return rows;
}

}  // namespace loup
