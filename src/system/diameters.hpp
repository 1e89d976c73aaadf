#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "system/system.hpp"

namespace loup {

/// The diameter below which a given fraction of all lie.
using Quantile = std::function<double(double fraction)>;

Quantile uniform_diameters(double low, double high);
/// Cut off at `low` and `high`.
Quantile normal_diameters(double mean, double deviation, double low, double high);
/// With a density in proportion to diameter^exponent.
Quantile power_law_diameters(double exponent, double low, double high);

/// Deals out the diameters at evenly spaced quantiles, in a random order. Independent draws would
/// change the packing fraction of 500 particles by a few percent from seed to seed.
void draw_diameters(Topology& topology, const Quantile& quantile, std::uint64_t seed);

/// The least and the largest of `values` in each type; infinity and 0 for a type that has none.
/// There is one value for each particle held. Collective if the topology is sliced.
std::vector<std::array<double, 2>> extremes_by_type(const Topology& topology,
                                                    std::span<const double> values);

/// Gives each type the mass that its spheres have. It gets none if they differ. Collective if the
/// topology is sliced.
void take_masses_of_spheres(Topology& topology);

}  // namespace loup
