#include "forces/trial_energy.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace loup {

TrialEnergy::TrialEnergy(PairModel model)
    : model_(std::move(model)), entries_(model_.pairs.size()) {
  if (!model_.shapes.empty()) fit_.emplace(model_.shapes, 0);
  std::vector<double> barriers(model_.shapes.size());
  std::ranges::transform(model_.shapes, barriers.begin(), &PairShape::barrier);
  for_each_type_pair(model_.types, [&](int a, int b) {
    const PairParameters& pair = model_.of(a, b);
    if (!pair.interacts()) return;
    const std::size_t shape = model_.shape_number(a, b);
    const double length = pair.sigma * (fit_ ? model_.shapes[shape].range() : 1);
    const double barrier = fit_ ? pair.sigma * barriers[shape] : 0;
    const PotentialValue end =
        end_for(model_.truncation, model_.plain_value(a, b, just_inside(pair.cutoff)));
    entries_[a * model_.types + b] =
        entries_[b * model_.types + a] = {.cutoff2 = pair.cutoff * pair.cutoff,
                                          .barrier2 = barrier * barrier,
                                          .per_length2 = 1 / (length * length),
                                          .epsilon = pair.epsilon,
                                          .offset = -(end.energy + end.force * pair.cutoff),
                                          .slope = end.force,
                                          .shape = shape};
  });
}

inline double TrialEnergy::energy_at(const Entry& entry, double squared) const {
  if (squared < entry.barrier2) return HUGE_VAL;
  const double s = squared * entry.per_length2;
  double shape = 0;
  if (fit_) {
    shape = fit_->energy_at(entry.shape, s);
  } else {
    const double inverse6 = 1 / (s * s * s);
    shape = 4 * inverse6 * (inverse6 - 1);
  }
  const double energy = entry.epsilon * shape + entry.offset;
  return entry.slope == 0 ? energy : energy + entry.slope * std::sqrt(squared);
}

double TrialEnergy::of(const Species& own, std::span<const Partner> partners) const {
  struct Inside {
    const Entry* entry;
    double squared, stretch2;
  };
  constexpr std::size_t kBatch = 128;
  const Entry* row = &entries_[own.type * model_.types];
  double energy = 0;
  for (std::size_t first = 0; first < partners.size(); first += kBatch) {
    // The pairs inside their cutoffs are sifted out first, since a branch would be mispredicted.
    std::array<Inside, kBatch> inside;
    std::size_t count = 0;
    for (const Partner& other :
         partners.subspan(first, std::min(kBatch, partners.size() - first))) {
      const double mean = stretch(own, other.species);
      const Entry& entry = row[other.species.type];
      inside[count] = {&entry, other.squared, mean * mean};
      count += static_cast<std::size_t>(other.squared < entry.cutoff2 * mean * mean);
    }
    for (const Inside& pair : std::span(inside).first(count))
      energy += energy_at(*pair.entry, pair.squared / pair.stretch2);
  }
  return std::isnan(energy) ? HUGE_VAL : energy;
}

double TrialEnergy::range_of(const Species& own) const {
  PairModel with_own = model_;
  if (model_.diameters) {
    auto& [least, largest] = with_own.diameters_of_type[own.type];
    least = largest > 0 ? std::min(least, own.diameter) : own.diameter;
    largest = std::max(largest, own.diameter);
  }
  double range = 0;
  for (std::size_t type = 0; type < model_.types; ++type)
    range = std::max(range, with_own.reach(own.type, type));
  return range;
}

}  // namespace loup
