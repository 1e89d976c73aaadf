#include "dynamics/integrators/integrator.hpp"

#include <algorithm>
#include <array>

namespace loup {

std::span<const IntegratorStyle> integrator_styles() {
  static constexpr std::array kStyles{
      IntegratorStyle{kVelocityVerlet, make_velocity_verlet},
      IntegratorStyle{"stormer", make_stormer},
      IntegratorStyle{"euler", make_euler},
      IntegratorStyle{"fixed-point", make_fixed_point, true},
      IntegratorStyle{kBrownian, make_brownian},
  };
  return kStyles;
}

const IntegratorStyle& find_integrator_style(std::string_view name) {
  return *std::ranges::find(integrator_styles(), name, &IntegratorStyle::name);
}

}  // namespace loup
