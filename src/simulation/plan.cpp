#include "simulation/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace loup {

std::string stage_title(const Stage& stage, std::size_t index) {
  return fmt::format("stage {}{}", index + 1, stage.name.empty() ? "" : " (" + stage.name + ")");
}

int useful_threads(const Plan& plan, int available) {
  const std::size_t least_share = plan.physics.has_pair_forces() ? 100 : 8192;
  return static_cast<int>(
      std::clamp<std::size_t>(plan.system.size() / ranks::count() / least_share, 1, available));
}

}  // namespace loup
