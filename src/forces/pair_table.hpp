#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "particles/size_classes.hpp"
#include "potentials/pair_model.hpp"
#include "potentials/pair_source.hpp"

namespace loup {

/// How the pair loops serve a model, given the types that the particles have.
struct PairLayout {
  SizeClasses classes;
  std::vector<std::uint32_t> used;       // the types that particles have
  std::vector<std::uint32_t> main_used;  // those of them in the main class
  PairSource of_rows = PairSource::kTable;
  PairSource of_singles = PairSource::kTable;
  bool allows_rows = true;
  /// With kRule: whether epsilon, sigma and the cutoff mix as geometric means, or else arithmetic.
  std::array<bool, 3> is_geometric{};
  /// The largest values in the main class, which the loops take as their units.
  PairParameters unit;
};

/// `counts` has the number of particles of each type. A soft potential runs only briefly, so it has
/// just the loops for a table.
PairLayout lay_out_pairs(const PairModel& model, std::span<const std::int64_t> counts,
                         int dimension, bool is_soft);

/// The pair values as the loops read them, in units that keep them near 1.
template <typename Real>
struct PairTable {
  PairLayout layout;
  Truncation truncation = Truncation::kCut;
  double length_unit = 1;
  double energy_unit = 1;
  std::size_t types = 0;
  AlignedBuffer<Real> of_main;   // the entries (see PairEntries) of the main class's first type
  AlignedBuffer<Real> of_pairs;  // with kTable: [type][type][entry]
  /// With kRule: a quad for each type, with what it adds to each mean, or multiplies it by.
  AlignedBuffer<Real> of_types;
};

}  // namespace loup
