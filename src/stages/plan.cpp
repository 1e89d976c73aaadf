#include "stages/plan.hpp"

#include <fmt/format.h>

namespace loup {

ChangingKinds kinds_changed_by(const Method& method, const Topology& topology) {
  if (!method.swaps) return {};
  return {method.swaps->changes_types, topology.has_diameters()};
}

std::string stage_title(const Stage& stage, std::size_t index) {
  return fmt::format("stage {}{}", index + 1, stage.name.empty() ? "" : " (" + stage.name + ")");
}

}  // namespace loup
