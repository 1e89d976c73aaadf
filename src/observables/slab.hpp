#pragma once

#include <array>
#include <span>
#include <string_view>

// What a density profile says about a slab of liquid that is centred in it.

namespace loup {

/// The densities in the inner half of the slab and in the inner half of the gap around it, and the
/// slab's share of the length.
std::array<double, 3> measure_slab(std::span<const double> density);

/// The share of the length over which an interface goes from 10% to 90% of the step in density. It
/// is the mean of both.
double interface_width(std::span<const double> density);

/// Why a profile of so many particles is not that of two phases; empty if it is.
std::string_view find_flaw_of_slab(std::span<const double> density, double particles);

/// Whether the inner quarter of the slab has the density of its inner half.
bool has_flat_middle(std::span<const double> density);

}  // namespace loup
