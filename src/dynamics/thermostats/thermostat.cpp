#include "dynamics/thermostats/thermostat.hpp"

#include <vector>

#include "dynamics/motion.hpp"

namespace loup {

/// A checkpoint has one array for each thermostat, which is empty for most styles.
void Thermostat::state(Archive& archive) {
  std::vector<double> none;
  archive.array("thermostat", none);
}

double Thermostat::rescale(const Step& step, const std::function<double(double)>& factor) const {
  Motion& motion = step.context.motion;
  const Axes& axes = step.axes;
  const double twice_kinetic =
      sum_along(motion.twice_kinetic(coupling.measured.value_or(coupling.group)), axes);
  if (twice_kinetic == 0 || step.freedom <= 0) return 0;
  const double scale = factor(twice_kinetic);
  motion.scale({axes[0] ? scale : 1, axes[1] ? scale : 1, axes[2] ? scale : 1}, coupling.group);
  return (1 - scale * scale) * twice_kinetic / 2;
}

}  // namespace loup
