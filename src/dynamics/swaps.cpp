#include "dynamics/swaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "loup/error.hpp"
#include "neighbors/listed_pairs.hpp"
#include "neighbors/neighborhoods.hpp"

namespace loup {
namespace {

/// Draws the pairs to swap. A pair is as likely to be drawn after its swap as before, which is what
/// detailed balance asks of the Metropolis rule.
class SwapCandidates {
 public:
  SwapCandidates(const SwapSettings& settings, std::span<const Species> species)
      : changes_types_(settings.changes_types) {
    by_type_.fill(settings.takes_type.size(), [&](const auto& visit) {
      for (std::int64_t place = 0; place < std::ssize(species); ++place) {
        const std::int32_t type = species[place].type;
        if (settings.group.contains(place) && settings.takes_type[type] != 0) visit(type, place);
      }
    });
  }

  /// Two entries of the list, from two random numbers; nothing if the first has no possible
  /// partner.
  [[nodiscard]] std::optional<std::array<std::size_t, 2>> draw(
      double x, double y, std::span<const Species> species) const {
    if (by_type_.items.empty()) return {};
    const auto a = static_cast<std::size_t>(x * static_cast<double>(by_type_.items.size()));
    const std::int32_t type = species[by_type_.items[a]].type;
    const std::size_t begin = by_type_.first[type], alike = by_type_.first[type + 1] - begin;
    const std::size_t choices = changes_types_ ? by_type_.items.size() - alike : alike - 1;
    if (choices == 0) return {};
    const auto n = static_cast<std::size_t>(y * static_cast<double>(choices));
    if (changes_types_) return std::array{a, n < begin ? n : n + alike};
    return std::array{a, begin + n < a ? begin + n : begin + n + 1};
  }

  std::int64_t operator[](std::size_t entry) const { return by_type_.items[entry]; }
  /// Keeps the list in order of type once two of its particles have swapped.
  void note_swap(std::size_t a, std::size_t b) { std::swap(by_type_.items[a], by_type_.items[b]); }

 private:
  bool changes_types_;
  Lists<std::int64_t> by_type_;  // their places in the topology
};

}  // namespace

Swaps::Swaps(const Domain& domain, const ExclusionRule& excluded)
    : domain_(domain), excluded_(excluded) {
  if (std::ranges::max(excluded.weights) == 0) return;
  const BondGraph graph(domain.topology());
  std::vector<std::int64_t> found;
  std::vector<WeightedPartner> partners;
  for (std::int64_t place = 0; place < std::ssize(domain.topology().id); ++place) {
    partners.clear();
    graph.for_each_weighted(place, excluded.weights, found, [&](std::int64_t other, int apart) {
      partners.push_back({other, excluded.weights[apart]});
    });
    weighted_.push_back(partners);
  }
}

void Swaps::take_listed_pairs(const Neighbors& lists) {
  pairs_by_block_.resize(domain_.blocks().size());
  domain_.for_each_block([&](const Block& block, int) {
    std::vector<NearPair>& found = pairs_by_block_[block.slot];
    found.clear();
    const ListedPairs pairs(domain_, block, lists.kernels(), {});
    pairs.for_each([&](std::size_t a, std::size_t b, const Vec3& apart) {
      found.push_back({dot(apart, apart), {pairs.index(a), pairs.index(b)}});
    });
  });
}

void Swaps::search_pairs(double range) {
  Neighborhoods around(domain_, {}, range, Neighborhoods::Pairs::kOnce, excluded_);
  pairs_by_block_.resize(around.domain().blocks().size());
  around.domain().for_each_block([&](Block& block, int thread) {
    std::vector<NearPair>& found = pairs_by_block_[block.slot];
    found.clear();
    around.visit(block, thread, [&](std::size_t k, std::span<Near> others) {
      for (const Near& near : others) found.push_back({near.squared, {block.index[k], near.index}});
    });
  });
}

void Swaps::sort_pairs_by_particle() {
  const auto for_each_end = [&](const auto& visit) {
    for (const std::vector<NearPair>& pairs : pairs_by_block_) {
      for (const auto& [squared, places] : pairs) {
        visit(places[0], Neighbor{squared, places[1]});
        visit(places[1], Neighbor{squared, places[0]});
      }
    }
  };
  neighbors_.fill(domain_.size(), for_each_end);
}

double Swaps::energy_change(std::int64_t place, std::int64_t partner) {
  const auto change = [&](std::span<const TrialEnergy::Partner> others) {
    return energy_->of(species_[partner], others) - energy_->of(species_[place], others);
  };
  // In a tiny box each also meets its own images. The two merely exchange that energy.
  partners_.resize(std::max(partners_.size(), neighbors_[place].size()));
  std::size_t count = 0;
  for (const auto& [squared, other] : neighbors_[place]) {
    partners_[count] = {squared, species_[other]};
    count += static_cast<std::size_t>(other != partner && other != place);
  }
  double sum = change(std::span(partners_).first(count));
  if (weighted_.items.empty()) return sum;
  for (const auto& [other, weight] : weighted_[place]) {
    if (other == partner) continue;
    const Vec3 apart = domain_.separation(place, other);
    sum += weight * change(std::array{TrialEnergy::Partner{dot(apart, apart), species_[other]}});
  }
  return sum;
}

Swaps::Outcome Swaps::attempt(const SwapSettings& settings, const PairModel& model,
                              const Neighbors& lists, double thermal_energy, const Random& random,
                              std::int64_t round, Topology& topology) {
  if (!energy_ || energy_->model() != model) energy_.emplace(model);
  species_.resize(topology.size());
  for (std::size_t p = 0; p < species_.size(); ++p)
    species_[p] = {topology.type[p], topology.has_diameters() ? topology.diameter[p] : 1};
  // No particle moves during a round, so the distances are found once. The lists reach as far as
  // the largest diameters of each type need, but a small type's may be too short for a large one.
  const double range = model.largest().cutoff;
  if (!settings.changes_types || lists.hold_pairs(range, excluded_)) {
    take_listed_pairs(lists);
  } else {
    search_pairs(range);
  }
  sort_pairs_by_particle();

  SwapCandidates candidates(settings, species_);
  Outcome outcome;
  for (std::int64_t attempt = 0; attempt < settings.attempts; ++attempt) {
    const Vec3 numbers = random.uniform(attempt, round);
    const auto entries = candidates.draw(numbers[0], numbers[1], species_);
    if (!entries) continue;
    const std::int64_t a = candidates[(*entries)[0]], b = candidates[(*entries)[1]];
    // The deck has checked this, but a program may have changed the types since.
    if (topology.types[species_[a].type].mass != topology.types[species_[b].type].mass) {
      throw RunError(fmt::format("types {} and {} cannot swap, since their masses differ",
                                 species_[a].type + 1, species_[b].type + 1));
    }
    const double change = energy_change(a, b) + energy_change(b, a);
    if (!(change <= 0 || numbers[2] < std::exp(-change / thermal_energy))) continue;
    std::swap(species_[a], species_[b]);
    candidates.note_swap((*entries)[0], (*entries)[1]);
    ++outcome.accepted;
    outcome.energy_change += change;
  }

  for (std::size_t p = 0; p < species_.size(); ++p) {
    if (settings.changes_types) topology.type.edit()[p] = species_[p].type;
    if (topology.has_diameters()) topology.diameter[p] = species_[p].diameter;
  }
  return outcome;
}

}  // namespace loup
