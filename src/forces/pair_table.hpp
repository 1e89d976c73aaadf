#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "forces/pair_fit.hpp"
#include "forces/pair_source.hpp"
#include "particles/size_classes.hpp"
#include "potentials/pair_model.hpp"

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

/// `counts` has the number of particles of each type.
PairLayout lay_out_pairs(const PairModel& model, std::span<const std::int64_t> counts,
                         int dimension);

/// Chooses the units and the sources anew, for a model that the same lists serve.
void choose_sources(PairLayout& layout, const PairModel& model);

/// The pair values as the loops read them, in units that keep them near 1.
template <typename Real>
struct PairTable {
  /// The loops measure energy in this many `epsilons`.
  PairTable(const PairModel& model, const PairLayout& its_layout, double epsilons)
      : layout(its_layout),
        truncation(model.truncation),
        length_unit(layout.unit.sigma),
        energy_unit(layout.unit.epsilon * epsilons),
        types(model.types),
        diameters(model.diameters) {}

  /// Calls `fill(a, b, entries)` for the pairs of types that interact, and that the loops look up.
  template <class Fill>
  void fill_entries(const PairModel& model, std::size_t stride, const Fill& fill) {
    const std::size_t main = layout.main_used[0];
    grow_with_zeros(of_main, stride);
    if (model.of(main, main).interacts()) fill(main, main, of_main.data());
    if (layout.of_singles == PairSource::kRule) return;
    grow_with_zeros(of_pairs, types * types * stride);
    for (const std::size_t a : layout.used) {
      for (const std::size_t b : layout.used) {
        if (model.of(a, b).interacts()) fill(a, b, &of_pairs[(a * types + b) * stride]);
      }
    }
  }

  PairLayout layout;
  Truncation truncation;
  double length_unit;
  double energy_unit;
  std::size_t types;
  std::optional<DiameterMixing> diameters;
  std::size_t diameter_column = 0;
  std::shared_ptr<const PairFit<Real>> fit;  // null for Lennard-Jones
  AlignedBuffer<Real> of_main;   // the entries (see PairEntries) of the main class's first type
  AlignedBuffer<Real> of_pairs;  // without kRule: [type][type][entry]
  /// With kRule: a quad for each type, with what it adds to each mean, or multiplies it by.
  AlignedBuffer<Real> of_types;
};

}  // namespace loup
