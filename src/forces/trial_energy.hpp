#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "forces/pair_fit.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

/// All that the pair potential knows of a particle.
struct Species {
  std::int32_t type = 0;
  double diameter = 1;  // counts only if the potential uses diameters
};

/// The pair energy that one particle would have at some place, for Monte Carlo moves. It is in
/// double precision, and works for any potential.
class TrialEnergy {
 public:
  /// A particle near that place.
  struct Partner {
    double squared;  // of its distance
    Species species;
  };

  explicit TrialEnergy(PairModel model);

  [[nodiscard]] const PairModel& model() const { return model_; }

  /// It is infinite if a partner is so close that the potential has no value, or lies behind the
  /// barrier of a potential that falls again further in, as Buckingham's does.
  [[nodiscard]] double of(const Species& own, std::span<const Partner> partners) const;

  /// The distance beyond which a particle of this species feels none of the system's particles.
  [[nodiscard]] double range_of(const Species& own) const;

 private:
  /// For one pair of types. Distances are those before any stretch by diameters.
  struct Entry {
    double cutoff2 = 0;  // 0 if they do not interact
    double barrier2 = 0;
    double per_length2 = 0;  // turns a squared distance into the variable of its shape
    double epsilon = 0;
    double offset = 0, slope = 0;  // the truncation adds offset + slope * r
    std::size_t shape = 0;
  };

  [[nodiscard]] double stretch(const Species& a, const Species& b) const {
    return model_.diameters ? model_.diameters->mean(a.diameter, b.diameter) : 1;
  }
  [[nodiscard]] double energy_at(const Entry& entry, double squared) const;

  PairModel model_;
  std::optional<PairFit<double>> fit_;  // none for plain Lennard-Jones
  std::vector<Entry> entries_;          // types x types
};

}  // namespace loup
