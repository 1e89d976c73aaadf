#pragma once

#include <string>
#include <string_view>

#include "core/state.hpp"
#include "observables/block_sums.hpp"
#include "observables/thermo.hpp"
#include "stages/schedule.hpp"

namespace loup {

/// Whether a drift of this thermo series means that the stage is not in a steady state.
bool is_watched(std::string_view series, const Stage& stage);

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
