#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numbers>

#include "support/engine.hpp"

namespace loup {
namespace {

TEST(Published, FccEnergyInEveryBoxSize) {
  for (const SimdTarget& target : simd_targets()) {
    for (const int cells : {1, 2, 3, 20}) {
      for (const auto& [precision, tolerance] : {std::pair("double", 1e-10), {"mixed", 1e-5}}) {
        test::Rig rig(test::melt(cells, {std::string("precision=") + precision}), target);
        EXPECT_NEAR(rig.engine.thermo().potential_energy, -6.77336805325, tolerance)
            << target.name << ", " << cells << " cells, " << precision;
      }
    }
  }
}

TEST(Published, PressureOfTheMeltAtStepZero) {
  EXPECT_NEAR(test::Rig(test::melt(20, {"precision=double"})).engine.thermo().pressure, -5.0197073,
              5e-8);
  EXPECT_NEAR(test::Rig(test::melt(20)).engine.thermo().pressure, -5.0197073, 1e-5);
}

Plan nist_configuration(const std::filesystem::path& file, double cutoff, bool tail) {
  std::ifstream in(file);
  std::string x, y, z, id, xy = "0", xz = "0", yz = "0";
  int count = 0;
  in >> x >> y >> z;
  if (file.string().find("triclinic") != std::string::npos) in >> xy >> xz >> yz;
  in >> count;
  std::string deck = "precision = 'double'\nstage = [{steps = 0}]\n[system]\n";
  deck += "tilt = [" + xy + "," + xz + "," + yz + "]\n";
  deck.append("box = [").append(x).append(",").append(y).append(",").append(z).append(
      "]\npositions = [");
  while (in >> id >> x >> y >> z)
    deck.append("[").append(x).append(",").append(y).append(",").append(z).append("],");
  return parse_deck(
      deck + "]", "nist.toml",
      {"pair.cutoff=" + std::to_string(cutoff), tail ? "pair.tail=true" : "pair.tail=false"});
}

// NIST's sample configurations are not ours to ship.
TEST(Published, NistConfigurations) {
  const char* chosen = std::getenv("LOUP_REFERENCE_DATA");
  const std::filesystem::path folder =
      chosen != nullptr ? chosen : LOUP_SOURCE_DIR "/../shared/reference";
  std::ifstream table(folder / "nist_config_energies.csv");
  if (!table) GTEST_SKIP() << "no NIST configurations in " << folder << "; set LOUP_REFERENCE_DATA";
  int checked = 0;
  table.ignore(1000, '\n');
  for (std::string name; std::getline(table >> std::ws, name, ',');) {
    double count = 0, cutoff = 0, energy = 0, virial = 0, tail = 0;
    for (double* value : {&count, &cutoff, &energy, &virial, &tail}) (table >> *value).ignore();
    SCOPED_TRACE(name + " at " + std::to_string(cutoff));
    const auto file = folder / "nist_configs" / name;
    for (const SimdTarget& target : simd_targets()) {
      const ForceSums cut =
          test::Rig(nist_configuration(file, cutoff, false), target).engine.measures().total();
      const ForceSums full =
          test::Rig(nist_configuration(file, cutoff, true), target).engine.measures().total();
      EXPECT_NEAR(cut.energy / energy, 1, 1e-9);
      EXPECT_NEAR(trace(cut.virial) / virial, 1, 1e-9);
      // The table has nine decimals, which for the smallest tails is less than nine digits.
      EXPECT_NEAR(full.energy - cut.energy, tail, std::max(1e-9 * -tail, 0.5e-9));
    }
    ++checked;
  }
  EXPECT_EQ(checked, 10);
}

/// The tail by Simpson's rule in 1/r, for a mixture in two and in three dimensions.
TEST(Tail, EqualsTheIntegralBeyondTheCutoff) {
  for (const int dimension : {2, 3}) {
    std::vector<std::string> overrides{"precision=double", "system.fractions=[0.75,0.25]",
                                       "pair.coeff=[{types=[2,2],epsilon=0.5,sigma=0.9,cutoff=2}]"};
    if (dimension == 2)
      overrides.insert(overrides.end(), {"system.lattice=square", "system.cells=[8,8]"});
    const ForceSums cut = test::Rig(test::melt(4, overrides)).engine.measures().total();
    overrides.emplace_back("pair.tail=true");
    const Plan plan = test::melt(4, overrides);
    const ForceSums full = test::Rig(plan).engine.measures().total();

    double energy = 0, virial = 0;
    const auto count = static_cast<double>(plan.system.size());
    for (int n = 0; n < 4; ++n) {
      const PairParameters& pair = plan.physics.pair->of(n / 2, n % 2);
      const double pairs =
          (n / 2 == 0 ? 0.75 : 0.25) * (n % 2 == 0 ? 0.75 : 0.25) * count * 0.8442 / 2;
      constexpr int kSlices = 2000;
      for (int k = 1; k <= kSlices; ++k) {
        const double r = pair.cutoff * kSlices / k;
        const double weight =
            (k == kSlices ? 1 : 2 + 2 * (k % 2)) / (3 * pair.cutoff * kSlices) * r * r;
        const double shell = std::numbers::pi * (dimension == 3 ? 4 * r * r : 2 * r);
        const double s6 = std::pow(pair.sigma / r, 6);
        energy += pairs * weight * shell * 4 * pair.epsilon * (s6 * s6 - s6);
        virial += pairs * weight * shell * 24 * pair.epsilon * (2 * s6 * s6 - s6);
      }
    }
    EXPECT_NEAR((full.energy - cut.energy) / energy, 1, 1e-9);
    EXPECT_NEAR((trace(full.virial) - trace(cut.virial)) / virial, 1, 1e-9);
  }
}

}  // namespace
}  // namespace loup
