#include <gtest/gtest.h>

#include <cmath>

#include "support/engine.hpp"

namespace loup {
namespace {

const std::string kTwoMasses[] = {"system.fractions=[0.5,0.5]", "system.masses=[1,3]"};

/// The RMS deviation of the energy from its start, over one time unit.
double energy_error(double dt) {
  test::Rig rig(test::melt(
      4, {"precision=double", "pair.truncation=force-shift", kTwoMasses[0], kTwoMasses[1]}));
  const double start = rig.engine.thermo().total_energy;
  double squares = 0;
  for (int look = 0; look < 50; ++look) {
    rig.run(static_cast<int>(std::lround(0.02 / dt)), dt);
    squares += std::pow(rig.engine.thermo().total_energy - start, 2);
  }
  return std::sqrt(squares / 50);
}

TEST(VelocityVerlet, EnergyErrorFallsAsDtSquared) {
  EXPECT_NEAR(energy_error(0.004) / energy_error(0.002), 4, 0.2);
  EXPECT_NEAR(energy_error(0.002) / energy_error(0.001), 4, 0.2);
}

TEST(VelocityVerlet, MomentumStaysAtRoundingLevel) {
  // Rounding errors of forces near 20 add up at random over 500 particles and 1,000 steps of 0.005.
  const double per_epsilon = 20 * std::sqrt(500.0 * 1000) * 0.005;
  for (const auto& [precision, epsilon] :
       {std::pair("precision=double", 0x1p-52), {"precision=mixed", 0x1p-23}}) {
    test::Rig rig(
        test::melt(5, {precision, "pair.truncation=force-shift", kTwoMasses[0], kTwoMasses[1]}));
    rig.run(1000);
    EXPECT_LT(norm(rig.engine.thermo().momentum), 20 * per_epsilon * epsilon) << precision;
  }
}

TEST(VelocityVerlet, ADimerSwingsWithTheHarmonicPeriod) {
  // At the minimum, u'' = 72 / 2^(1/3), and the reduced mass is 1/2.
  const double rest = std::pow(2, 1.0 / 6);
  const double period = 2 * M_PI / std::sqrt(2 * 72 / std::cbrt(2));
  Plan plan = parse_deck(
      "precision = 'double'\npair.cutoff = 3\nstage = [{steps = 0}]\n"
      "system = {boundary = 'open', positions = [[0,0,0], [1,0,0]]}",
      "dimer.toml");
  plan.system.position[1][0] = rest + 1e-6;
  test::Rig rig(plan);
  rig.run(1000, period / 2000);
  const test::Snapshot now = rig.snapshot();
  EXPECT_NEAR(now.position[1][0] - now.position[0][0] - rest, -1e-6, 1e-10);
}

// The energy of one run wanders at random, so its slope scatters by about 6e-7 from seed to seed.
TEST(LongRun, AShiftedMeltHardlyDrifts) {
  constexpr int kLooks = 400;
  double covariance = 0, variance = 0;
  for (int seed = 1; seed <= 8; ++seed) {
    test::Rig rig(test::melt(10, {"pair.truncation=shift", "seed=" + std::to_string(seed)}),
                  find_simd_target("auto"), 2);
    for (int look = 0; look < kLooks; ++look) {
      rig.run(100);
      const double time = 0.5 * (look - (kLooks - 1) / 2.0);
      covariance += time * rig.engine.thermo().total_energy;
      variance += time * time;
    }
  }
  EXPECT_LT(std::abs(covariance / variance), 1e-6);
  std::printf("drift %.2g per particle and unit time\n", covariance / variance);
}

}  // namespace
}  // namespace loup
