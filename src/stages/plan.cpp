#include "stages/plan.hpp"

#include <fmt/format.h>

namespace loup {

std::string stage_title(const Stage& stage, std::size_t index) {
  return fmt::format("stage {}{}", index + 1, stage.name.empty() ? "" : " (" + stage.name + ")");
}

}  // namespace loup
