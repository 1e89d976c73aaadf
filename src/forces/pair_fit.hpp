#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "core/buffer.hpp"
#include "loup/error.hpp"
#include "potentials/pair_shape.hpp"

// Polynomials that stand in for any pair potential in the SIMD loops.
//
// They are functions of s = (r / range)^2, which runs from 0 to 1. One gives the energy u, and
// another the force as -2 du/ds, which is the force over r in units of the range. Each piece is
// compared with the potential when it is made, and is used only if it is accurate. For any other
// distance, the loops evaluate the potential itself.

namespace loup {

/// Two particles are at a distance for which their potential has no value.
class UndefinedPair : public RunError {
 public:
  using RunError::RunError;
};

/// A fit with one piece for each lane of a vector, so that a permutation fetches a coefficient for
/// all lanes. Its variable is x = numerator / (s + offset), which suits steep potentials. A piece
/// has the number that is nearest to x, modulo the lanes, and is a polynomial of the remainder.
struct RegisterFit {
  static constexpr std::size_t kMostLanes = 16;
  static constexpr std::size_t kFewTerms = 6, kMostTerms = 8;
  using Coefficients = std::array<std::array<float, kMostLanes>, kMostTerms>;

  std::size_t terms = 0;  // 0 if there is no such fit
  float numerator = 0, offset = 0;
  /// It holds between these values of s + offset. It leaves out a thin shell at the cutoff if the
  /// potential is rough there, as many tables are.
  float least = 0, most = 0;
  bool has_shell = false;
  alignas(64) Coefficients force{}, energy{};
};

/// The fits of all shapes of a model.
///
/// In memory, each doubling of s has the same number of pieces, so the leading bits of s are the
/// number of its piece. That is a polynomial of the remaining bits, or NaN if none is accurate.
template <typename Real>
struct PairFit {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  static constexpr std::size_t kTerms = sizeof(Real) == 4 ? 4 : 8;

  /// `lanes` is the width of the loop that could use a RegisterFit; 0 if there is none.
  PairFit(std::vector<PairShape> its_shapes, std::size_t lanes);

  /// Replaces each of `forces` that is NaN, and its energy, with the exact value. `first_pieces`
  /// tell the shapes. Throws UndefinedPair.
  void fill_gaps(std::span<const Real> s, const Bits* first_pieces, Real* forces,
                 Real* energies) const;

  /// The energy of one pair, without SIMD. It is NaN where the potential has no value.
  [[nodiscard]] double energy_at(std::size_t shape, Real s) const {
    const Bits bits = std::bit_cast<Bits>(std::max(s, least));
    const std::size_t piece = (bits - std::bit_cast<Bits>(least)) >> shift;
    const std::size_t first = (shape * pieces + piece) * kTerms;
    if (piece >= pieces || std::isnan(force[first]))
      return shapes[shape].at(std::sqrt(s) * shapes[shape].range()).energy;
    const Real within = s - std::bit_cast<Real>(static_cast<Bits>(bits >> shift << shift));
    Real sum = 0;
    for (std::size_t k = kTerms; k-- > 0;) sum = sum * within + energy[first + k];
    return sum;
  }

  std::vector<PairShape> shapes;
  int shift = 0;           // the bits of s that are left for the polynomial
  std::size_t pieces = 0;  // of each shape; its first is NaN, and stands for all closer pairs
  Real least = 0;          // the s at which that first piece begins
  AlignedBuffer<Real> force, energy;  // [shape][piece][term]
  RegisterFit in_registers;
};

}  // namespace loup
