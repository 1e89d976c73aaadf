#include "loup/live.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>
#include <thread>

#include "support/scratch.hpp"

namespace loup::live {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Deck liquid(const std::vector<std::string>& overrides = {}) {
  return Deck::parse(R"(
    system = { lattice = "fcc", density = 0.8, cells = [4, 4, 4], temperature = 1.5 }
    pair = { cutoff = 2.5 }
    [[stage]]
    steps = 35
    dt = 0.004
    thermostat = { style = "langevin", temperature = [1.5, 1.0], tau = 0.5 }
    [[stage]]
    steps = 45
    dt = 0.005
    thermostat = { style = "nose-hoover", temperature = 1.0, tau = 0.5 }
    barostat = { pressure = 1.0, tau = 2.0 }
  )",
                     overrides);
}

TEST(Live, PiecesAndReadingGiveTheBitsOfOneRunOfTheDeck) {
  const test::Scratch scratch;
  const RunResult whole = loup::run(liquid({"output.file=" + (scratch / "whole.h5md").string()}));

  Simulation simulation(liquid());
  std::vector<std::int64_t> seen;
  simulation.observe(25, [&] { seen.push_back(simulation.step()); });
  for (const int steps : {0, 1, 13, 21, 0, 30, 15}) {
    EXPECT_TRUE(simulation.run(steps));
    EXPECT_EQ(simulation.forces().size(), 256);
    EXPECT_GT(simulation.thermo().at("temperature"), 0);
  }
  EXPECT_EQ(simulation.thermo(), whole.thermo);
  EXPECT_THAT(seen, testing::ElementsAre(25, 50, 75));
  EXPECT_DOUBLE_EQ(simulation.time(), 35 * 0.004 + 45 * 0.005);
}

TEST(Live, WritesOutputAndResumes) {
  const test::Scratch scratch;
  const std::string file = "output.file=" + (scratch / "live.h5md").string();
  {
    Simulation first(liquid({file}), {}, Output::kAsInDeck);
    first.run(50);
    EXPECT_FALSE(first.finish().finished);
  }
  Simulation second(liquid({file}), {.existing = Existing::kResume}, Output::kAsInDeck);
  EXPECT_EQ(second.step(), 50);
  second.run(30);
  EXPECT_TRUE(second.finish().finished);

  Simulation unbroken(liquid());
  unbroken.run(80);
  EXPECT_EQ(second.positions(), unbroken.positions());
}

TEST(Live, SeveralRunSideBySide) {
  std::array<std::vector<Vector>, 3> velocities;
  const auto run_one = [&](int k) {
    Simulation simulation(liquid(), {.threads = 1});
    simulation.run(60);
    velocities.at(k) = simulation.velocities();
  };
  run_one(0);
  std::thread other(run_one, 1);
  run_one(2);
  other.join();
  EXPECT_EQ(velocities[0], velocities[1]);
  EXPECT_EQ(velocities[0], velocities[2]);
}

TEST(Live, ForcesFollowNewPositions) {
  Simulation pair(Deck::parse(R"(
    precision = "double"
    system = { positions = [[1, 1, 1], [9, 9, 9]], box = [30, 30, 30] }
    pair = { cutoff = 2.5 }
    stage = [{ steps = 10, dt = 0.001 }]
  )"));
  pair.run(3);
  EXPECT_EQ(pair.forces()[0], Vector());
  pair.set_positions(std::array<Vector, 2>{{{0.2, 5, 5}, {29.2, 5, 5}}});
  EXPECT_NEAR(pair.forces()[0][0], 24, 1e-10);  // 24 epsilon / sigma at a distance of sigma
  pair.run(1);
  EXPECT_NEAR(pair.velocities()[1][0], -24 * 0.001, 1e-5);
}

TEST(Live, RefusesBadArgumentsAndGoesOn) {
  Simulation simulation(liquid());
  std::vector<Vector> positions = simulation.positions();
  positions[6][1] = std::nan("");
  EXPECT_THAT([&] { simulation.set_positions(positions); },
              ThrowsMessage<InputError>(HasSubstr("position of particle 7")));
  EXPECT_THROW(simulation.set_velocities(std::span(positions).first(3)), InputError);
  EXPECT_THAT([&] { simulation.run(81); }, ThrowsMessage<InputError>(HasSubstr("80 left")));

  simulation.observe(30, [&] {
    if (simulation.step() == 30) throw std::domain_error("enough");
    EXPECT_THROW(simulation.run(1), InputError);
  });
  EXPECT_THROW(simulation.run(80), std::domain_error);
  simulation.run(50);
  Simulation untouched(liquid());
  untouched.run(80);
  EXPECT_EQ(simulation.positions(), untouched.positions());
}

TEST(Live, AnEditThatFailsChangesNothing) {
  Simulation simulation(liquid()), untouched(liquid());
  simulation.run(40);
  std::vector<Vector> positions = simulation.positions();
  positions[1] = positions[0];
  EXPECT_THROW(simulation.set_positions(positions), InputError);
  simulation.run(40);
  untouched.run(80);
  EXPECT_EQ(simulation.positions(), untouched.positions());
}

TEST(Live, StaysFailedAfterARunError) {
  Simulation simulation(liquid());
  simulation.add_stage(100, "dt = 0.5");
  EXPECT_THROW(simulation.run(100), RunError);
  EXPECT_THROW(simulation.run(0), RunError);
}

TEST(Live, AddedStagesAndARestoredCheckpointGiveTheBitsOfTheDeck) {
  Simulation first(Deck::open({.text = R"(
    system = { lattice = "fcc", density = 0.8, cells = [4, 4, 4], temperature = 1.5 }
    pair = { cutoff = 2.5 })"}));
  first.add_stage(35, R"(dt = 0.004
    thermostat = { style = "langevin", temperature = [1.5, 1.0], tau = 0.5 })");
  first.run(35);
  first.add_stage(5, R"(dt = 0.005
    thermostat = { style = "nose-hoover", temperature = 1.0, tau = 0.5 }
    barostat = { pressure = 1.0, tau = 2.0 })");
  Simulation second = Simulation::restore(first.checkpoint());
  second.lengthen(45);
  second.run(45);

  Simulation whole(liquid());
  whole.run(80);
  EXPECT_EQ(second.positions(), whole.positions());
  EXPECT_EQ(second.thermo(), whole.thermo());
}

}  // namespace
}  // namespace loup::live
