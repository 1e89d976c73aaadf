#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support/engine.hpp"

namespace loup {
namespace {

TEST(Lattice, HasItsDensityAndItsNearestNeighbours) {
  struct Case {
    std::string name;
    int neighbours;
    double distance;  // at density 1
  };
  for (const auto& [name, neighbours, distance] :
       {Case{"sc", 6, 1}, Case{"bcc", 8, std::cbrt(2) * std::sqrt(0.75)},
        Case{"fcc", 12, std::pow(2, 1.0 / 6)}, Case{"hcp", 12, std::pow(2, 1.0 / 6)},
        Case{"square", 4, 1}, Case{"hexagonal", 6, std::pow(4.0 / 3, 0.25)}}) {
    const char* cells =
        name == "square" || name == "hexagonal" ? "system.cells=[4,3]" : "system.cells=[4,3,5]";
    const System system =
        test::melt(1, {"system.lattice=" + name, "system.density=1", cells}).system;
    EXPECT_NEAR(static_cast<double>(system.size()) / system.box.volume(), 1, 1e-14) << name;
    for (const Vec3& position : system.position) {
      int near = -1;
      for (const Vec3& other : system.position) {
        const double apart = norm(system.box.nearest_image(position - other));
        ASSERT_TRUE(apart == 0 || apart > distance - 1e-12) << name;
        near += static_cast<int>(apart < distance + 1e-12);
      }
      ASSERT_EQ(near, neighbours) << name;
    }
  }
}

TEST(Lattice, FractionsAreExactAndMixed) {
  const auto types = [](const char* seed) {
    return test::melt(10, {"system.fractions=[0.8,0.15,0.05]", seed}).system.topology.type;
  };
  const auto first = types("seed=1");
  EXPECT_EQ(std::count(first.begin(), first.end(), 1), 600);
  EXPECT_EQ(std::count(first.begin(), first.end(), 2), 200);
  EXPECT_NEAR(static_cast<double>(std::count(first.begin(), first.begin() + 2000, 0)), 1600, 50);
  EXPECT_EQ(first, types("seed=1"));
  EXPECT_NE(first, types("seed=2"));
}

TEST(Velocities, AreMaxwellBoltzmannWithNoMomentumAndTheExactTemperature) {
  const System system =
      test::melt(20, {"system.fractions=[0.5,0.5]", "system.masses=[1,9]"}).system;
  Vec3 momentum;
  std::array<double, 2> second{}, fourth{};
  for (std::size_t p = 0; p < system.size(); ++p) {
    const int type = system.topology.type[p];
    const double mass = type == 0 ? 1 : 9;
    momentum += mass * system.velocity[p];
    for (const double v : system.velocity[p]) {
      second[type] += mass * v * v;
      fourth[type] += std::pow(mass * v * v, 2);
    }
  }
  EXPECT_LT(norm(momentum), 1e-10);
  EXPECT_NEAR((second[0] + second[1]) / (3 * 32000 - 3), 1.44, 1e-12);
  EXPECT_NEAR(second[0] / second[1], 1, 0.03);
  for (const int type : {0, 1})
    EXPECT_NEAR(48000 * fourth[type] / std::pow(second[type], 2), 3, 0.08);
}

TEST(Velocities, StayInThePlaneInTwoDimensions) {
  test::Rig rig(test::melt(1, {"system.lattice=square", "system.cells=[2,2]"}));
  EXPECT_NEAR(rig.engine.thermo().kinetic_energy, 1.44 * 6 / 2 / 4, 1e-14);
  rig.run(200);
  for (const Vec3& position : rig.snapshot().position) EXPECT_EQ(position[2], 0);
}

/// Argon in real and in metal units must follow the path of the reduced system.
TEST(Units, ScaleToTheReducedRun) {
  test::Rig reduced(test::melt(3, {"precision=double"}));
  reduced.run(50);
  const Thermo expected = reduced.engine.thermo();
  constexpr double kSigma = 3.4e-10, kKelvin = 120, kBoltzmann = 1.380649e-23,
                   kAvogadro = 6.02214076e23;
  const double joule = kKelvin * kBoltzmann;
  const double tau = kSigma * std::sqrt(39.948e-3 / kAvogadro / joule);
  for (const auto& [name, energy, time, pressure] :
       {std::tuple("real", 4184 / kAvogadro, 1e-15, 101325.0),
        {"metal", 1.602176634e-19, 1e-12, 1e5}}) {
    test::Rig rig(
        test::melt(3, {"precision=double", std::string("units=") + name, "system.masses=[39.948]",
                       "system.temperature=172.8", "pair.sigma=3.4", "pair.cutoff=8.5",
                       "pair.epsilon=" + testing::PrintToString(joule / energy),
                       "system.density=" + testing::PrintToString(0.8442 / std::pow(3.4, 3))}));
    rig.run(50, 0.005 * tau / time);
    const Thermo thermo = rig.engine.thermo();
    EXPECT_NEAR(thermo.temperature / kKelvin, expected.temperature, 1e-3) << name;
    EXPECT_NEAR(thermo.pressure * pressure * std::pow(kSigma, 3) / joule, expected.pressure, 5e-3)
        << name;
  }
}

}  // namespace
}  // namespace loup
