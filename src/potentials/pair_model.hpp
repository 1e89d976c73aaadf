#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace loup {

struct PairParameters {
  double epsilon = 0;
  double sigma = 0;
  double cutoff = 0;

  [[nodiscard]] bool interacts() const { return epsilon > 0 && cutoff > 0; }
  bool operator==(const PairParameters&) const = default;
};

/// How a potential ends at the cutoff: as it is, with the energy shifted to zero, or with both
/// energy and force shifted to zero.
enum class Truncation { kCut, kShift, kForceShift };
inline constexpr std::array<std::string_view, 3> kTruncationNames{"cut", "shift", "force-shift"};

enum class Mixing { kLorentzBerthelot, kGeometric, kSixthPower };
/// Those that decks offer.
inline constexpr std::array<std::string_view, 2> kMixingNames{"lorentz-berthelot", "geometric"};

/// The values for unlike types. The cutoff is mixed like sigma.
PairParameters mix(const PairParameters& a, const PairParameters& b, Mixing mixing);

/// The pair forces of a system.
struct PairModel {
  std::string style = "lj";
  Truncation truncation = Truncation::kCut;
  bool tail = false;
  std::size_t types = 0;
  std::vector<PairParameters> pairs;  // types x types, symmetric

  [[nodiscard]] const PairParameters& of(std::size_t a, std::size_t b) const {
    return pairs[a * types + b];
  }

  /// The extremes of each value among the pairs that interact; zeros if none do.
  [[nodiscard]] PairParameters largest() const;
  [[nodiscard]] PairParameters smallest() const;

  bool operator==(const PairModel&) const = default;
};

/// A potential's value at one distance.
struct PairValue {
  double energy = 0;
  double force = 0;  // positive if it repels
};

/// The integrals of the energy and of r * force over all space beyond the cutoff.
struct PairTail {
  double energy = 0;
  double virial = 0;
};

}  // namespace loup
