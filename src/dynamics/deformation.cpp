#include "dynamics/deformation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "loup/error.hpp"

namespace loup {
namespace {

constexpr double kMostStrainInStep = 0.2;

void require_small(const Triangular& growth) {
  for (int part = 0; part < 6; ++part) {
    if (std::abs(growth[part]) <= kMostStrainInStep) continue;
    throw RunError(
        fmt::format("the deformation would strain the box by {:.3g} along {} in one step, and the "
                    "limit is {:g}; lower its rate, or take more steps",
                    growth[part], kShapeNames[part], kMostStrainInStep));
  }
}

}  // namespace

Triangular Deformation::growth(const Box& box, const Tick& from, const Tick& to) const {
  // A final value needs no memory of the start: each step goes its share of the remaining way.
  const double share = (to.progress - from.progress) / (1 - from.progress);
  const Triangular unflipped = box.unflipped().cell();

  Triangular found;
  double volume = 1, keepers = 0;
  for (int k = 0; k < 3; ++k) {
    const StrainPath& path = paths[k];
    if (path.strain) {
      const double before = path.strain(from);
      found[k] = (path.strain(to) - before) / (1 + before);
    }
    if (path.final) found[k] = share * (*path.final / box.edges[k] - 1);
    volume *= 1 + found[k];
    keepers += path.keeps_volume ? 1 : 0;
  }
  for (int k = 0; k < 3; ++k) {
    if (paths[k].keeps_volume) found[k] = std::pow(volume, -1 / keepers) - 1;
  }
  for (int part = 3; part < 6; ++part) {
    const StrainPath& path = paths[part];
    if (path.strain) found[part] = path.strain(to) - path.strain(from);
    if (!path.final) continue;
    const double missing = share * (*path.final - unflipped[part]) - (found * unflipped)[part];
    found[part] = missing / box.edges[kTiltAxes[part - 3][1]];
  }
  require_small(found);
  return found;
}

std::optional<int> Deformation::only_tilt() const {
  const auto changes = [](const StrainPath& path) { return static_cast<bool>(path); };
  const auto part = static_cast<int>(std::ranges::find_if(paths, changes) - paths.begin());
  if (part < 3 || std::ranges::count_if(paths, changes) != 1) return {};
  return part - 3;
}

}  // namespace loup
