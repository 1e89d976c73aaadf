#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/state.hpp"
#include "observables/block_sums.hpp"
#include "observables/thermo.hpp"
#include "simulation/schedule.hpp"

namespace loup {

/// The series whose drift means that a stage is not in equilibrium.
inline constexpr std::array<std::string_view, 4> kWatchedSeries{"temperature", "potential_energy",
                                                                "pressure", "volume"};

/// Follows the thermo rows of the current stage, in bounded memory.
class DriftWatch : public Stateful {
 public:
  DriftWatch(StateRegistry& registry, const Schedule& schedule)
      : Stateful(registry, "drift watch"), schedule_(schedule) {}

  void add_row(std::int64_t step, const Thermo& thermo);

  /// A warning if a stage that should be steady ends at this step and has drifted; else empty.
  [[nodiscard]] std::string verdict(std::int64_t step) const;

  void state(Archive& archive) override;

 private:
  static constexpr std::size_t kBlocks = 512;

  const Schedule& schedule_;
  std::int64_t stage_start_ = -1;
  std::int64_t last_row_ = -1;
  BlockSums rows_{kBlocks};
};

}  // namespace loup
