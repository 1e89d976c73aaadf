#pragma once

#include <span>
#include <vector>

#include "deck/section.hpp"
#include "dynamics/mobility.hpp"

namespace loup::deck {

/// Tracks, from stage to stage, which particles cannot have moved since the start. If these would
/// make a later stage fail, the deck is refused before the first step.
class RestingParticles {
 public:
  RestingParticles(const System& system, const Physics& physics, bool has_movers);

  /// Takes each stage in turn, with the walls that it adds to those of the deck, placed where
  /// they are as it begins.
  void check(const Section& table, const Stage& stage, std::span<const Wall> walls);

 private:
  void check_thermostat(const Section& table, const Mobility& mobility,
                        const Thermostat& thermostat) const;
  void check_wall(const Section& table, const Wall& wall) const;

  const System& system_;
  const Physics& physics_;
  bool has_movers_;
  bool starts_at_rest_;
  bool is_first_stage_ = true;
  std::vector<bool> may_have_moved_;  // these two are for this rank's slice
  std::vector<bool> may_have_speed_;  // from the stages so far
};

}  // namespace loup::deck
