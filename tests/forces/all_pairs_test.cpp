#include <gtest/gtest.h>

#include <map>
#include <random>
#include <utility>

#include "dynamics/thermostats/styles.hpp"
#include "forces/reference.hpp"
#include "observables/pair_counts.hpp"
#include "support/engine.hpp"

namespace loup {
namespace {

/// The pairs that the rule excludes, from a table of shortest paths.
std::vector<ParticlePair> excluded_pairs(const Topology& topology, const ExclusionRule& rule) {
  std::map<ParticlePair, std::size_t> links_apart;
  std::vector<ParticlePair> excluded;
  for (const Bond& bond : topology.bonds) {
    links_apart[bond.ends] = links_apart[{bond.ends[1], bond.ends[0]}] = 1;
    if (std::ranges::count(rule.bond_types, bond.type) > 0) excluded.push_back(bond.ends);
  }
  const auto bonded = links_apart;
  for (std::size_t links = 2; std::cmp_less_equal(links, rule.depth()); ++links) {
    for (const auto& [path, length] : std::map(links_apart)) {
      for (auto next = bonded.lower_bound({path[1], 0});
           next != bonded.end() && next->first[0] == path[1]; ++next)
        links_apart.try_emplace({path[0], next->first[1]}, links);
    }
  }
  for (const auto& [pair, links] : links_apart) {
    if (pair[0] < pair[1] && rule.links_apart[links - 1]) excluded.push_back(pair);
  }
  return excluded;
}

ReferenceForces reference_for(const Engine& engine, const test::Snapshot& now, double stretch) {
  PairModel model = *engine.physics().pair;
  for (PairParameters& pair : model.pairs) pair.cutoff *= stretch;
  const Topology& topology = engine.domain().topology();
  return reference_forces(model, engine.domain().box(), now.position, topology.type.copy(),
                          excluded_pairs(topology, engine.physics().excluded));
}

/// Floats may put a pair that is a hair from the cutoff on either side of it. So the reference is
/// taken with the cutoff a hair shorter and a hair longer, and what lies between is allowed.
/// Rounding goes by the size of the forces. Where these cancel, `pair_force` stands in for it.
testing::AssertionResult equals_all_pairs(test::Rig& rig, double pair_force = 1) {
  const bool exact = rig.engine.physics().double_precision;
  const double hair = exact ? 1e-13 : 3e-6;
  const double tolerance = exact ? 1e-11 : 1e-4;
  const test::Snapshot now = rig.snapshot();
  const ReferenceForces inner = reference_for(rig.engine, now, 1 - hair);
  const ReferenceForces outer = reference_for(rig.engine, now, 1 + hair);
  const auto count = static_cast<double>(now.force.size());
  double typical = pair_force;
  for (const Vec3& force : inner.forces) typical += norm(force) / count;
  for (std::size_t p = 0; p < now.force.size(); ++p) {
    const double error = norm(now.force[p] - inner.forces[p]);
    const double allowed =
        norm(outer.forces[p] - inner.forces[p]) + tolerance * (typical + norm(inner.forces[p]));
    if (!(error <= allowed))
      return testing::AssertionFailure() << "force " << p << " is off by " << error;
  }
  const ForceSums sums = rig.engine.measures().total();
  const auto close = [&](double value, double low, double high) {
    return std::abs(value - low) <=
           std::abs(high - low) + tolerance / 10 * (typical * count + std::abs(low));
  };
  if (!close(sums.energy, inner.sums.energy, outer.sums.energy)) {
    return testing::AssertionFailure() << "energy " << sums.energy << ", not " << inner.sums.energy;
  }
  for (std::size_t k = 0; k < sums.virial.size(); ++k) {
    if (!close(sums.virial[k], inner.sums.virial[k], outer.sums.virial[k])) {
      return testing::AssertionFailure()
             << "virial " << k << " is " << sums.virial[k] << ", not " << inner.sums.virial[k];
    }
  }
  return testing::AssertionSuccess();
}

/// Any box, density, mixture, cutoff and boundary, in blocks of any size. The edges lie between
/// `shortest` and about sixteen times that, or three times that in a `thin` box.
Plan random_plan(unsigned seed, double shortest = 1.1, bool thin = false, double most_tilt = 0) {
  std::mt19937_64 bits(seed);
  const auto uniform = [&](double low, double high) {
    return low + (high - low) * 0x1p-53 * static_cast<double>(bits() >> 11);
  };
  Plan plan;
  System& system = plan.system;
  Box& box = system.box;
  box.dimension = bits() % 4 == 0 ? 2 : 3;
  box.periodic = {};
  for (int k = 0; k < box.dimension; ++k) {
    box.edges[k] = shortest * std::exp(uniform(0, thin ? 1.1 : box.dimension == 3 ? 2.8 : 3.8));
    box.origin[k] = uniform(-30, 30);
    box.periodic[k] = bits() % 3 != 0;
  }
  for (int t = 0; t < (box.dimension == 3 ? 3 : 1) && most_tilt > 0; ++t)
    box.tilt[t] = box.edges[kTiltAxes[t][0]] * uniform(-most_tilt, most_tilt);

  PairModel& model = plan.physics.pair.emplace();
  model.truncation = static_cast<Truncation>(bits() % 3);
  model.types = std::array{1, 1, 2, 3, 5, 19}[bits() % 6];
  model.pairs.resize(model.types * model.types);
  for (std::size_t a = 0; a < model.types; ++a) {
    system.topology.types.push_back({"", uniform(0.5, 3)});
    for (std::size_t b = 0; b <= a; ++b) {
      const double epsilon = a > 0 && bits() % 8 == 0 ? 0 : uniform(0.3, 2);
      model.pairs[a * model.types + b] =
          model.pairs[b * model.types + a] = {epsilon, uniform(0.7, 1.05), uniform(1.1, 3.6)};
    }
  }
  plan.physics.neighbors = {uniform(0.05, 0.9), uniform(16, 200)};

  const double wanted = std::clamp(std::exp(uniform(-4, 0)) * box.volume(), 1.0, 300.0);
  for (int tries = 0; tries < 3000 && static_cast<double>(system.size()) < wanted; ++tries) {
    Vec3 position, velocity;
    for (int k = 0; k < box.dimension; ++k) {
      position[k] =
          box.origin[k] + box.edges[k] * (box.periodic[k] ? uniform(-2, 3) : uniform(0, 1));
      velocity[k] = uniform(-4, 4);
    }
    const auto too_close = [&](const Vec3& other) {
      return norm(box.nearest_image(position - other)) < 0.92;
    };
    if (std::any_of(system.position.begin(), system.position.end(), too_close)) continue;
    system.position.push_back(position);
    system.velocity.push_back(velocity);
    system.topology.type.push_back(static_cast<std::int32_t>(bits() % model.types));
    system.topology.id.push_back(3 * std::ssize(system.position));
  }
  return plan;
}

class AllPairs : public testing::TestWithParam<std::tuple<SimdTarget, bool>> {
 protected:
  static Plan in_precision(Plan plan) {
    plan.physics.double_precision = std::get<1>(GetParam());
    return plan;
  }
  static const SimdTarget& target() { return std::get<0>(GetParam()); }
};

TEST_P(AllPairs, RandomSystemsAtRestAndInMotion) {
  for (unsigned seed = 1; seed <= 120; ++seed) {
    test::Rig rig(in_precision(random_plan(seed)), target());
    for (int look = 0; look < 3; ++look) {
      ASSERT_TRUE(equals_all_pairs(rig)) << "seed " << seed << ", look " << look;
      rig.run(11, 0.002);
    }
  }
}

/// The sum over all pairs must not lean on the same idea of images as the search does. So this
/// takes the images from the cell vectors alone, and as many as could matter.
double energy_of_all_images(const Plan& plan, const std::vector<Vec3>& positions) {
  const Box& box = plan.system.box;
  const PairModel& model = plan.physics.pair.value();
  Image most{};
  for (int k = 0; k < 3; ++k) {
    const double height = 1 / norm(inverse(box.cell()).row(k));
    most[k] = box.periodic[k] ? 2 + static_cast<int>(model.largest().cutoff / height) : 0;
  }
  double energy = 0;
  const auto add_images = [&](const Vec3& apart, const PairParameters& pair) {
    for (int x = -most[0]; x <= most[0]; ++x) {
      for (int y = -most[1]; y <= most[1]; ++y) {
        for (int z = -most[2]; z <= most[2]; ++z) {
          const double r = norm(apart + x * box.vector(0) + y * box.vector(1) + z * box.vector(2));
          if (r == 0 || r >= pair.cutoff) continue;
          energy += 2 * pair.epsilon * (std::pow(pair.sigma / r, 12) - std::pow(pair.sigma / r, 6));
        }
      }
    }
  };
  const auto& types = plan.system.topology.type;
  for (std::size_t a = 0; a < positions.size(); ++a) {
    for (std::size_t b = 0; b < positions.size(); ++b)
      add_images(positions[a] - positions[b], model.of(types[a], types[b]));
  }
  return energy;
}

TEST(AllPairsReference, FindsEveryImageOfATiltedBox) {
  for (unsigned seed = 1; seed <= 40; ++seed) {
    Plan plan = random_plan(seed, 1.9, true, 1.5);
    plan.physics.pair->truncation = Truncation::kCut;
    std::vector<Vec3> positions = plan.system.position;
    for (Vec3& position : positions) {
      Image image{};
      ASSERT_TRUE(plan.system.box.wrap(position, image));
    }
    const double expected = energy_of_all_images(plan, positions);
    const double found = reference_forces(*plan.physics.pair, plan.system.box, plan.system.position,
                                          plan.system.topology.type.copy(), {})
                             .sums.energy;
    EXPECT_NEAR(found, expected, 1e-10 * (1 + std::abs(expected))) << "seed " << seed;
  }
}

TEST_P(AllPairs, RandomTiltsUpToHalfAnEdgeAndFarBeyond) {
  for (unsigned seed = 1; seed <= 60; ++seed) {
    const Plan plan = random_plan(seed, 1.9, seed % 4 == 0, seed % 3 == 0 ? 3 : 0.5);
    test::Rig rig(in_precision(plan), target());
    for (int look = 0; look < 3; ++look) {
      ASSERT_TRUE(equals_all_pairs(rig)) << "seed " << seed << ", look " << look;
      rig.run(11, 0.002);
    }
  }
}

TEST_P(AllPairs, EveryStepOfFastFlowsThroughFlips) {
  for (const auto& [cells, flow] :
       {std::pair(4, "stage.1.shear={rate=4}"),
        {3, "stage.1.deform={xy={rate=-3},xz={rate=2},yz={rate=5},x={rate=1},z={rate=-0.3}}"},
        {1, "stage.1.shear={amplitude=1.2,period=0.8,plane='yz'}"}}) {
    test::Rig rig(
        in_precision(test::melt(
            cells, {flow, "system.origin=[-3,40,1]", "neighbors.block_size=30", "stage.1.steps=150",
                    "stage.1.thermostat={style='rescale',temperature=1}"})),
        target());
    bool has_flipped = false;
    for (int step = 1; step <= 150; ++step) {
      rig.run(1, 0.002);
      ASSERT_TRUE(equals_all_pairs(rig)) << flow << ", step " << step;
      has_flipped |= rig.engine.domain().box().flips != Vec3(0, 0, 0);
    }
    EXPECT_TRUE(has_flipped);
  }
}

/// Here the strain alone brings pairs inside the cutoff, since the particles hardly move in the
/// box.
TEST_P(AllPairs, EveryStepOfAShearThatCarriesHeavyParticlesWithTheirBonds) {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    Plan plan = random_plan(seed, 2.3, seed % 2 == 0, 0.5);
    System& system = plan.system;
    for (ParticleType& type : system.topology.types) type.mass = 1e30;
    system.velocity.clear();
    system.topology.bond_types = 1;
    for (std::int64_t p = 1; p < std::ssize(system.position); ++p)
      system.topology.bonds.push_back({{p - 1, p}, 0});
    plan.physics.excluded.bond_types = {0};
    plan.physics.double_precision = true;  // pairs come so close that floats would overflow
    Stage stage{.steps = 60, .method = {.flips_at = 0.5}};
    stage.method.deformation.emplace().paths[3].strain = [](const Tick& tick) { return tick.time; };
    plan.schedule.add(stage);
    test::Rig rig(plan, target());
    for (int step = 1; step <= 60; ++step) {
      rig.run(1, 0.012);
      ASSERT_TRUE(equals_all_pairs(rig, 1e3)) << "seed " << seed << ", step " << step;
    }
  }
}

TEST(Lists, LastAsLongInALargeShearedBoxAsInASmallOne) {
  const auto builds = [](const char* cells, const char* rate) {
    test::Rig rig(test::melt(4, {cells, rate, "neighbors.skin=0.4",
                                 "stage.1.thermostat={style='rescale',temperature=0.7}"}));
    rig.run(300);
    return rig.engine.profile().builds;
  };
  // The fastest of more particles is faster, so both boxes have the same number.
  const std::int64_t low = builds("system.cells=[100,4,4]", "stage.1.shear={rate=0.3}");
  const std::int64_t tall = builds("system.cells=[4,100,4]", "stage.1.shear={rate=0.3}");
  EXPECT_LE(tall, low + low / 8);
  EXPECT_LT(tall, 60);
}

TEST_P(AllPairs, EveryStepOfAHotRun) {
  test::Rig rig(in_precision(test::melt(5, {"system.temperature=10", "neighbors.block_size=70"})),
                target());
  for (int step = 1; step <= 200; ++step) {
    rig.run(1, 0.003);
    ASSERT_TRUE(equals_all_pairs(rig)) << "step " << step;
  }
  EXPECT_GT(rig.engine.thermo().temperature, 5);  // a lattice hands half its heat to the potential
  EXPECT_GT(rig.engine.profile().builds, 10);
}

TEST_P(AllPairs, EveryStepOfABoxThatShrinksBelowTwiceTheCutoff) {
  for (const char* barostat :
       {"stage.1.barostat={pressure=4,tau=0.3}", "stage.1.barostat={pressure_y=4,tau=0.3}"}) {
    test::Rig rig(
        in_precision(test::melt(
            2, {"system.density=0.08", "system.origin=[-3,1,0]", "neighbors.block_size=16",
                barostat, "stage.1.thermostat={style='langevin',temperature=2,tau=0.05}"})),
        target());
    for (int step = 1; step <= 1200; ++step) {
      rig.run(1, 0.001);
      ASSERT_TRUE(equals_all_pairs(rig)) << "step " << step;
    }
    EXPECT_LT(rig.engine.domain().box().edges[1], 4);
  }
}

/// Without heat, only the box brings pairs into range.
TEST_P(AllPairs, EveryStepOfAColdCrystalThatIsSqueezedAndLetGo) {
  test::Rig rig(
      in_precision(test::melt(3, {"system.density=0.6", "system.temperature=1e-9",
                                  "stage.1.barostat={pressure=3,tau=3e4}",
                                  "stage.1.thermostat={style='bussi',temperature=1e-9,tau=1}"})),
      target());
  double most = 0;
  for (int step = 1; step <= 300; ++step) {
    rig.run(1, 0.002);
    ASSERT_TRUE(equals_all_pairs(rig, 10)) << "step " << step;  // still far below one missed pair
    most = std::max(most, rig.engine.thermo().density);
  }
  EXPECT_GT(most, 1.05);  // by then, a shell from beyond the first lists is inside the cutoff
}

/// The worst case for the lists: nothing else moves, and the two close in at the largest speed.
TEST_P(AllPairs, HeadOnApproachFromEveryDistance) {
  for (double gap = 2.51; gap < 3.9; gap += 0.013) {
    const std::string deck =
        "pair.cutoff = 2.5\nstage = [{steps = 0}]\n[system]\nboundary = 'open'\n"
        "velocities = [[1,0,0], [-1,0,0]]\npositions = [[0,0,0], [" +
        std::to_string(gap) + ",0,0]]";
    test::Rig rig(in_precision(parse_deck(deck, "two.toml")), target());
    for (int step = 1; step <= 150; ++step) {
      rig.run(1);
      ASSERT_TRUE(equals_all_pairs(rig)) << "gap " << gap << ", step " << step;
    }
  }
}

/// Gives the particles of a random plan so many types, whose values `pair_of(a, b)` sets.
template <class PairOf>
Plan with_types(Plan plan, std::size_t types, const PairOf& pair_of) {
  PairModel& model = *plan.physics.pair;
  model.types = types;
  model.pairs.resize(types * types);
  for (std::size_t a = 0; a < types; ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      model.pairs[a * types + b] = model.pairs[b * types + a] = pair_of(a, b);
  }
  Topology& topology = plan.system.topology;
  topology.types.assign(types, {"", 1.0});
  std::size_t next = 0;
  for (std::int32_t& type : topology.type.edit()) type = static_cast<std::int32_t>(next++ % types);
  return plan;
}

/// A dense liquid with a long cutoff has rows, and with a short one singles.
Plan liquid(const char* cutoff, Truncation truncation) {
  Plan plan = test::melt(4, {cutoff, "neighbors.block_size=100"});
  plan.physics.pair->truncation = truncation;
  return plan;
}

bool has_rows(const test::Rig& rig) {
  return std::ranges::any_of(rig.engine.domain().blocks(),
                             [](const auto& block) { return block->list.rows.size() > 0; });
}

TEST_P(AllPairs, ManyTypesByAMixingRuleOrByNone) {
  for (int variant = 0; variant < 18; ++variant) {
    const double cutoff = variant % 2 == 0 ? 2.9 : 1.1;
    const std::size_t rule = variant / 6, types = rule == 2 && variant % 4 < 2 ? 100 : 150;
    const auto own = [&](std::size_t type) {
      const auto part = static_cast<double>(type * 37 % 101) / 100;
      return PairParameters{0.5 + static_cast<double>(type % 7) / 7, 0.9 + 0.1 * part,
                            cutoff * (0.9 + 0.1 * part)};
    };
    const auto pair_of = [&](std::size_t a, std::size_t b) {
      const auto mean = [&](double x, double y) {
        return rule == 0 ? (x + y) / 2 : std::sqrt(x * y);
      };
      PairParameters pair{std::sqrt(own(a).epsilon * own(b).epsilon),
                          mean(own(a).sigma, own(b).sigma), mean(own(a).cutoff, own(b).cutoff)};
      if (rule == 2 && a == 9 && b == 3) pair.epsilon *= 3;  // one exception breaks the rule
      return pair;
    };
    const Plan start = liquid("pair.cutoff=2.5", static_cast<Truncation>(variant % 3));
    test::Rig rig(in_precision(with_types(start, types, pair_of)), target());
    rig.run(12);
    ASSERT_TRUE(equals_all_pairs(rig)) << "variant " << variant;
    if (rig.engine.neighbors()->kernels().cluster_size < 8) continue;  // rows then always pay
    EXPECT_EQ(has_rows(rig), cutoff > 2 && (rule < 2 || types == 100)) << "variant " << variant;
  }
}

TEST_P(AllPairs, SizeClassesAtEveryStep) {
  int with_classes = 0;
  for (unsigned seed = 500; seed < 540; ++seed) {
    std::mt19937 bits(seed);
    // Of each 24 types, a few reach much farther than the rest, by up to three different amounts.
    const auto reach = [&](std::size_t type) {
      return type < 3 ? 2.4 + 2 * static_cast<double>(type) : 0;
    };
    const double common = seed % 2 == 0 ? 1.2 : 2.7;
    const auto pair_of = [&](std::size_t a, std::size_t b) {
      const double cutoff =
          a == b ? common + reach(a)
                 : common + (reach(a) + reach(b)) * static_cast<double>(bits() % 3) / 4;
      return PairParameters{bits() % 9 == 0 ? 0 : 1.0, 0.85, cutoff};
    };
    Plan plan =
        seed % 4 == 1 ? liquid("pair.cutoff=2.5", Truncation::kShift) : random_plan(seed, 3);
    plan = in_precision(with_types(std::move(plan), 24, pair_of));
    plan.physics.excluded.links_apart[0] = seed % 3 == 0;
    for (std::int64_t p = 1; p < std::ssize(plan.system.position); p += 2)
      plan.system.topology.bonds.push_back({{p - 1, p}});
    test::Rig rig(plan, target());
    for (int step = 0; step < 8; ++step) {
      ASSERT_TRUE(equals_all_pairs(rig)) << "seed " << seed << ", step " << 3 * step;
      rig.run(3, 0.003);
    }
    with_classes += rig.engine.neighbors()->ranges().classes.count > 1 ? 1 : 0;
  }
  EXPECT_GT(with_classes, 30);
}

TEST_P(AllPairs, EveryStepOfAGasWhoseSkinGrows) {
  test::Rig rig(in_precision(test::melt(3, {"system.density=0.02", "system.temperature=3"})),
                target());
  for (int step = 1; step <= 600; ++step) {
    rig.run(1, 0.005);
    ASSERT_TRUE(equals_all_pairs(rig)) << "step " << step;
  }
  EXPECT_GT(rig.engine.neighbors()->ranges().skin, 0.6);  // it began at 0.32
}

/// Each particle's energy and virial are half of what the system loses without it.
TEST_P(AllPairs, SharesOfParticles) {
  for (const char* cutoff : {"pair.cutoff=2.9", "pair.cutoff=1.3"}) {
    test::Rig rig(in_precision(liquid(cutoff, Truncation::kForceShift)), target());
    rig.run(20);
    const test::Snapshot now = rig.snapshot();
    const SharesByBlock shares = rig.engine.shares_by_block();
    const auto sums_of = [&](const std::vector<Vec3>& positions) {
      return reference_forces(*rig.engine.physics().pair, rig.engine.domain().box(), positions,
                              std::vector<std::int32_t>(positions.size()))
          .sums;
    };
    const ForceSums all = sums_of(now.position);
    const double tolerance = std::get<1>(GetParam()) ? 1e-9 : 3e-4;
    for (const auto& block : rig.engine.domain().blocks()) {
      for (std::size_t k = 0; k < block->size(); k += 13) {
        std::vector<Vec3> others = now.position;
        others.erase(others.begin() + block->index[k]);
        const ForceSums rest = sums_of(others);
        const ParticleShare& share = shares[block->slot][k];
        ASSERT_NEAR(share.energy, (all.energy - rest.energy) / 2, tolerance);
        for (std::size_t n = 0; n < all.virial.size(); ++n)
          ASSERT_NEAR(share.virial[n], (all.virial[n] - rest.virial[n]) / 2, tolerance);
      }
    }
  }
}

TEST_P(AllPairs, CountsByDistanceFromTheListsAndFromASearch) {
  for (unsigned seed = 600; seed < 630; ++seed) {
    test::Rig rig(in_precision(random_plan(seed)), target());
    rig.run(7, 0.002);
    const Neighbors* lists = rig.engine.neighbors();
    const Domain& domain = rig.engine.domain();
    const PairHistogram histogram{domain.topology().types.size(), 17, 1.1, domain.box().dimension};
    std::vector<double> expected(histogram.kinds * histogram.kinds * histogram.bins);
    const test::Snapshot now = rig.snapshot();
    for (std::size_t i = 0; i < now.position.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const auto [a, b] = std::minmax({domain.topology().type[i], domain.topology().type[j]});
        for (int image = 0; image < 27; ++image) {  // no edge is shorter than the range
          const Image turns{image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1};
          bool exists = true;
          for (int k = 0; k < 3; ++k) exists &= turns[k] == 0 || domain.box().periodic[k];
          const double r = norm(domain.box().unwrapped(now.position[i] - now.position[j], turns));
          if (exists && r < 1.1)
            ++expected[(a * histogram.kinds + b) * 17 + static_cast<std::size_t>(r / 1.1 * 17)];
        }
      }
    }
    ASSERT_EQ(histogram.count(domain, lists, {}), expected) << "seed " << seed;
    ASSERT_EQ(histogram.count(domain, nullptr, {}), expected) << "seed " << seed;
  }
}

TEST_P(AllPairs, ExcludedPairsAreMasked) {
  for (unsigned seed = 200; seed < 240; ++seed) {
    Plan plan = in_precision(random_plan(seed));
    plan.physics.excluded.links_apart[0] = true;
    System& system = plan.system;
    for (std::int64_t i = 0; i < std::ssize(system.position); ++i) {
      for (std::int64_t j = i % 2; j < i; j += 2) {
        const Vec3 apart = system.box.nearest_image(system.position[i] - system.position[j]);
        if (norm(apart) < 2) system.topology.bonds.push_back({{i, j}});
      }
    }
    test::Rig rig(plan, target());
    rig.run(5, 0.002);
    ASSERT_TRUE(equals_all_pairs(rig)) << "seed " << seed;
  }
}

/// Partners drift across half the box between builds, so the excluded image changes under the list.
TEST_P(AllPairs, EveryStepOfChainsInThinBoxes) {
  const std::array integrators{"velocity-verlet", "stormer", "euler", "fixed-point", "fire"};
  int with_rival_images = 0;
  for (unsigned seed = 300; seed < 400; ++seed) {
    Plan plan = in_precision(random_plan(seed, 2.3, true));
    std::mt19937 bits(seed);
    System& system = plan.system;
    for (std::int64_t p = 1; p < std::ssize(system.position); ++p) {
      if (bits() % 6 != 0)
        system.topology.bonds.push_back({{p - 1, p}, static_cast<std::int32_t>(bits() % 2)});
    }
    const unsigned rule = 1 + bits() % 15;
    plan.physics.excluded.links_apart = {(rule & 1) != 0, (rule & 2) != 0, (rule & 4) != 0};
    if ((rule & 8) != 0) plan.physics.excluded.bond_types = {1};
    Method method{.dt = 0.002, .integrator = integrators[seed % integrators.size()]};
    if (method.integrator == "fire") method.minimizer = {0, 0.05};
    if (seed % 10 == 0 && system.box.periodic[0] && system.size() > 3) {
      method.thermostats = {make_langevin({.temperature = {3, 3}}, 1)};
      method.barostat =
          make_mtk_barostat({.pressure = {{{1, 1}}}, .axes = {true, false, false}, .tau = 1});
    }
    test::Rig rig(plan, target());
    rig.engine.begin(method);
    bool has_rivals = false;
    for (int step = 0; step < 40; ++step) {
      rig.run(step > 0 ? 1 : 0, method.dt);
      // The fixed-point integrator rounds each pair force to 2^-38.
      ASSERT_TRUE(equals_all_pairs(rig, method.integrator == "fixed-point" ? 100 : 1))
          << "seed " << seed << ", step " << step;
      for (const auto& block : rig.engine.domain().blocks())
        has_rivals |= block->list.undecided.size() > 0;
    }
    with_rival_images += has_rivals ? 1 : 0;
  }
  EXPECT_GT(with_rival_images, 30);
}

TEST_P(AllPairs, OneOfTwoEquallyNearImagesIsExcluded) {
  Plan plan = in_precision(
      parse_deck("pair.cutoff = 2\nstage = [{steps = 0}]\n[system]\nbox = [2.5, 9, 9]\n"
                 "positions = [[0.5, 1, 1], [1.75, 1, 1]]",
                 "two.toml"));
  plan.system.topology.bonds = {{{0, 1}}};
  plan.physics.excluded.links_apart[0] = true;
  test::Rig rig(plan, target());
  EXPECT_NEAR(rig.engine.measures().total().energy, 4 * (std::pow(1.25, -12) - std::pow(1.25, -6)),
              1e-5);
}

TEST_P(AllPairs, ExcludedParticlesMayCoincide) {
  Plan plan = in_precision(test::melt(3));
  plan.system.position[40] = plan.system.position[7];
  plan.system.topology.bonds = {{{7, 40}}};
  plan.physics.excluded.bond_types = {0};
  test::Rig rig(plan, target());
  EXPECT_TRUE(equals_all_pairs(rig));
}

TEST_P(AllPairs, MoreImagesThanOnePageOfTheList) {
  test::Rig rig(in_precision(test::melt(1, {"pair.cutoff=30"})), target());
  rig.run(20);
  ASSERT_GT(rig.engine.domain().blocks()[0]->sites(), PairList::kPage);
  EXPECT_TRUE(equals_all_pairs(rig));
}

TEST_P(AllPairs, ADropletThatExplodesKeepsFewBlocks) {
  test::Rig rig(in_precision(test::melt(4, {"system.boundary=open", "system.temperature=40"})),
                target());
  for (int look = 0; look < 12; ++look) {
    rig.run(look < 4 ? 100 : 20, look < 4 ? 0.001 : 0.001 * std::pow(1.1, look));
    ASSERT_TRUE(equals_all_pairs(rig)) << "look " << look;
  }
  EXPECT_LE(rig.engine.domain().blocks().size(), 256U);
}

TEST_P(AllPairs, DistantClustersInANearlyEmptyBox) {
  for (const char* boundary : {"system.boundary=open", "system.boundary=periodic"}) {
    Plan plan = in_precision(test::melt(3, {boundary, "system.box=[1e9,1e9,1e9]"}));
    for (std::size_t p = 0; p < plan.system.size(); ++p)
      plan.system.position[p][p % 3] += p < 54 ? 0 : 5e8;
    test::Rig rig(plan, target());
    rig.run(30);
    EXPECT_LE(rig.engine.domain().blocks().size(), 32U);
    if (!plan.physics.double_precision) {  // at 5e8, doubles themselves are good to 1e-7 only
      EXPECT_TRUE(equals_all_pairs(rig));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, AllPairs,
                         testing::Combine(testing::ValuesIn(simd_targets()), testing::Bool()),
                         [](const auto& test) {
                           std::string name = std::get<0>(test.param).name;
                           std::ranges::replace(name, '-', '_');
                           return name + (std::get<1>(test.param) ? "_double" : "_mixed");
                         });

TEST(Blocks, OneHugeBlockAgreesWithMany) {
  test::Rig many(test::melt(21, {"precision=double"}));
  test::Rig one(test::melt(21, {"precision=double", "neighbors.block_size=1e6"}));
  ASSERT_EQ(one.engine.domain().blocks().size(), 1U);
  many.run(12);
  one.run(12);
  EXPECT_NEAR(one.engine.thermo().pressure, many.engine.thermo().pressure, 1e-11);
}

TEST(MixedPrecision, ForceErrorInALiquidAlsoInALongBox) {
  for (const char* cells : {"system.cells=[9,9,9]", "system.cells=[240,2,2]"}) {
    for (const SimdTarget& target : simd_targets()) {
      test::Rig rig(test::melt(1, {cells, "pair.truncation=force-shift"}), target);
      rig.run(100);
      const test::Snapshot now = rig.snapshot();
      const ReferenceForces exact = reference_for(rig.engine, now, 1);
      double error2 = 0, force2 = 0;
      for (std::size_t p = 0; p < now.force.size(); ++p) {
        error2 += std::pow(norm(now.force[p] - exact.forces[p]), 2);
        force2 += std::pow(norm(exact.forces[p]), 2);
      }
      EXPECT_LT(std::sqrt(error2 / force2), 5e-5) << cells << " " << target.name;
      std::printf("RMS force error %.2g with %s on %s\n", std::sqrt(error2 / force2), cells,
                  target.name.c_str());
    }
  }
}

}  // namespace

// Gives the tests names that do not change from run to run.
void PrintTo(const SimdTarget& target, std::ostream* out) { *out << target.name; }

}  // namespace loup
