#include "neighbors/skin.hpp"

#include <algorithm>
#include <cmath>

namespace loup {
namespace {

/// What each item costs, in cycles of a Zen 3 with AVX2. Only their ratios matter, and the best
/// skin depends on those weakly.
struct Costs {
  double particle;
  double row_entry;
  double single;
  double ghost;
};
constexpr Costs kInBuild{170, 13, 11, 33};
constexpr double kOfBondsInBuild = 130;
constexpr Costs kInStep{0, 10.5, 2.8, 10};

/// On average, a step runs the buckets of this part of the skin.
constexpr double kBucketsRun = 0.65;

/// A cluster is about this many sigma wide, which adds to the range of its row.
constexpr double kClusterWidth = 1.35;

}  // namespace

Skin::Skin(double first, bool adapts, const Scales& scales, StateRegistry& registry)
    : Stateful(registry, "skin"),
      scales_(scales),
      adapts_(adapts),
      thinnest_(std::min(first, scales.sigma / 8)),
      thickest_(std::max(first, 8 * scales.sigma)),
      thickness_(first) {}

/// A lead helps only as long as the particles keep their direction. A thick skin is the mark of a
/// gas, where they do. In a liquid they soon turn, and sooner still on a spring.
double Skin::lead() const {
  if (scales_.has_bonds) return 0.22 * thickness_;
  return (thickness_ < scales_.sigma / 2 ? 0.28 : kLongestLead) * thickness_;
}

/// The mean cost of a step with `skin`, its share of the builds included.
double Skin::cost_of_step(double skin, const ListCensus& lists) const {
  const auto growth = [&](double beyond_skin, double part_of_skin) {
    const double ratio = (beyond_skin + part_of_skin * skin) / (beyond_skin + thickness_);
    return ratio * ratio * (scales_.dimension == 3 ? ratio : 1);
  };
  const auto cost = [&](const Costs& each, double buckets) {
    return each.particle +
           each.row_entry * lists.row_entries *
               growth(scales_.cutoff + kClusterWidth * scales_.sigma, buckets) +
           each.single * lists.singles * growth(scales_.cutoff, 1) +
           each.ghost * lists.ghosts * (scales_.cutoff + skin) / (scales_.cutoff + thickness_);
  };
  const double build = cost(kInBuild, 1) + (scales_.has_bonds ? kOfBondsInBuild : 0);
  // Particles turn, so their references lead them less well over a longer time. A skin's life thus
  // grows a little more slowly than its thickness: here, as the power 3/4.
  const double builds_in_step = wear_ / skin * std::sqrt(std::sqrt(skin / thickness_));
  return cost(kInStep, kBucketsRun) + build * std::min(1.0, builds_in_step);
}

void Skin::adapt(const ListCensus& lists) {
  if (!adapts_) return;
  const double wear = thickness_ / static_cast<double>(steps_);
  wear_ = wear_ > 0 ? (2 * wear_ + wear) / 3 : wear;
  // The model is only good near the present skin, so that changes by less than a factor of two.
  double best = thickness_;
  double least = cost_of_step(best, lists);
  for (const double factor : {0.7, 0.85, 0.95, 1.05, 1.15, 1.4, 1.9}) {
    const double skin = std::clamp(factor * thickness_, thinnest_, thickest_);
    if (const double cost = cost_of_step(skin, lists); cost < least) {
      best = skin;
      least = cost;
    }
  }
  thickness_ = best;
}

void Skin::state(Archive& archive) {
  archive.value("thickness", thickness_);
  archive.value("wear", wear_);
  archive.value("steps", steps_);
  was_loaded_ |= archive.loading();
}

}  // namespace loup
