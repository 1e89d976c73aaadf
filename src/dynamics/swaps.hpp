#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/random.hpp"
#include "core/tick.hpp"
#include "forces/trial_energy.hpp"
#include "neighbors/neighbors.hpp"
#include "particles/domain.hpp"
#include "system/bond_graph.hpp"
#include "system/group.hpp"

namespace loup {

/// Swap Monte Carlo between stretches of dynamics. Two particles stay where they are, and exchange
/// what they are.
struct SwapSettings {
  /// If it is set, particles of unlike types exchange their types, along with their diameters.
  /// Otherwise particles of one type exchange their diameters.
  bool changes_types = false;
  std::int64_t every = 1;     // steps from one round to the next
  std::int64_t attempts = 0;  // in each round
  Setpoint temperature;
  Group group;                   // the particles that take part,
  std::vector<char> takes_type;  // while they have one of these types
};

/// Makes rounds of swaps, on one rank. It holds no state from one round to the next.
class Swaps {
 public:
  struct Outcome {
    std::int64_t accepted = 0;
    double energy_change = 0;
  };

  /// The domain and the rule must outlive it.
  Swaps(const Domain& domain, const ExclusionRule& excluded);

  /// Changes the types and the diameters in `topology`, which is that of the domain. The blocks are
  /// left as they were. `thermal_energy` is the temperature times Boltzmann's constant.
  Outcome attempt(const SwapSettings& settings, const PairModel& model, const Neighbors& lists,
                  double thermal_energy, const Random& random, std::int64_t round,
                  Topology& topology);

 private:
  struct NearPair {
    double squared;
    std::array<std::int64_t, 2> places;
  };
  struct Neighbor {
    double squared;
    std::int64_t place;
  };
  /// A bonded partner that feels only a part of the pair force.
  struct WeightedPartner {
    std::int64_t place;
    double weight;
  };

  void take_listed_pairs(const Neighbors& lists);
  void search_pairs(double range);
  void sort_pairs_by_particle();
  /// How the energy of one particle changes if it becomes what `partner` is. The pair of these two
  /// is left out, since a swap leaves its energy as it is.
  double energy_change(std::int64_t place, std::int64_t partner);

  const Domain& domain_;
  const ExclusionRule& excluded_;
  Lists<WeightedPartner> weighted_;  // for each particle; empty if there are none
  std::optional<TrialEnergy> energy_;

  // These are made anew in each round. The first two are in order of id.
  std::vector<Species> species_;
  Lists<Neighbor> neighbors_;
  std::vector<std::vector<NearPair>> pairs_by_block_;
  std::vector<TrialEnergy::Partner> partners_;
};

}  // namespace loup
