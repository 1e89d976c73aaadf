#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "core/random.hpp"
#include "observables/average.hpp"
#include "observables/fluctuations.hpp"
#include "observables/green_kubo.hpp"

namespace loup {
namespace {

/// Mean 0 and variance 1, with correlation `memory` between neighbours.
std::vector<double> correlated(int number, int length, double memory = 0.9) {
  const Random random(5, Purpose::kVelocities);
  std::vector<double> series{random.normal(number)[0]};
  for (int k = 1; std::ssize(series) < length; ++k) {
    for (const double noise : random.normal(number, k))
      series.push_back(memory * series.back() + std::sqrt(1 - memory * memory) * noise);
  }
  series.resize(length);
  return series;
}

/// How often the truth lies within one and within two error bars.
class Coverage {
 public:
  void add(double deviation, double error) {
    ++trials_;
    within_one_ += std::abs(deviation) < error ? 1 : 0;
    within_two_ += std::abs(deviation) < 2 * error ? 1 : 0;
  }

  /// The claim is 68% and 95%, and with about 20 blocks 67% and 94%. Allows three times the
  /// scatter of these counts.
  void expect_as_claimed() const {
    EXPECT_NEAR(within_one_ / trials_, 0.675, 3 * std::sqrt(0.675 * 0.325 / trials_));
    EXPECT_NEAR(within_two_ / trials_, 0.945, 3 * std::sqrt(0.945 * 0.055 / trials_));
  }

 private:
  double trials_ = 0;
  double within_one_ = 0;
  double within_two_ = 0;
};

Quantity mean_by_blocks(const std::vector<double>& series) {
  BlockSums sums;
  for (const double value : series) sums.next(1)[0] += value;
  const auto mean = [](BlockSums::Means means) {
    return AnalysisResult{{}, {{.data = {means[0]}}}};
  };
  return sums.estimate(mean).values[0];
}

TEST(Average, ErrorBarOfACorrelatedSeries) {
  constexpr int kLength = 16384;
  double error = 0;
  for (int number = 0; number < 40; ++number) {
    const Average found = average(correlated(number, kLength));
    EXPECT_TRUE(found.settled);
    error += found.error / 40;
  }
  EXPECT_NEAR(error / std::sqrt((1 + 0.9) / (1 - 0.9) / kLength), 1, 0.06);
}

TEST(Average, SaysWhenASeriesIsTooShort) {
  EXPECT_FALSE(average(correlated(0, 40)).settled);
  EXPECT_FALSE(average(std::vector{1.0}).settled);
  EXPECT_EQ(average(std::vector(50, 0.1)).error, 0);
  EXPECT_FALSE(mean_by_blocks(correlated(0, 30, 0.99)).settled);
  EXPECT_TRUE(std::isnan(mean_by_blocks({1.0}).error[0]));
}

TEST(ErrorBars, CoverTheTruthAsOftenAsTheyClaim) {
  Coverage of_rows;
  Coverage of_blocks;
  Coverage of_capacity;
  for (int number = 0; number < 1000; ++number) {
    const std::vector<double> series = correlated(number, 5000);
    const Average found = average(series);
    of_rows.add(found.mean, found.error);
    const Quantity blocked = mean_by_blocks(series);
    of_blocks.add(blocked.data[0], blocked.error[0]);
    // One particle with a potential energy of variance 1, at kT = 1.
    const std::vector<double> ones(series.size(), 1);
    const Quantity capacity =
        from_fluctuations({"nvt", 1}, {ones, ones, series, ones}, 1, kUnitSystems[0]).at(0);
    of_capacity.add(capacity.data[0] - 2, capacity.error[0]);
  }
  of_rows.expect_as_claimed();
  of_blocks.expect_as_claimed();
  of_capacity.expect_as_claimed();
}

TEST(Drift, IsFoundInATrendAndInASlowStartButSeldomByChance) {
  int false_alarms = 0;
  for (int number = 0; number < 200; ++number) {
    std::vector<double> trend = correlated(number, 1000);
    false_alarms += drifts(trend) ? 1 : 0;
    std::vector<double> start = trend;
    for (int k = 0; k < 1000; ++k) {
      trend[k] += 0.008 * k;
      start[k] += 25 * std::exp(-k / 50.0);
    }
    EXPECT_TRUE(drifts(trend));
    EXPECT_TRUE(drifts(start));
  }
  EXPECT_LE(false_alarms, 2);
  EXPECT_FALSE(drifts(std::vector(100, 0.3)));
}

/// A strong part that changes sign at every step, which no coarse level resolves, and a slow one.
TEST(Correlator, AveragingOverBlocksKeepsTheIntegral) {
  constexpr int kLength = 1 << 17;
  Team team(1);
  Correlator correlator(Correlator::Kind::kFlux, 16);
  const std::vector<double> slow = correlated(1, kLength, 0.95);
  const std::vector<double> fast = correlated(2, kLength, -0.5);
  std::vector<double> flux(kLength);
  for (int k = 0; k < kLength; ++k) {
    flux[k] = slow[k] + 10 * fast[k];
    correlator.add(0.5 * k, std::span(&flux[k], 1), team);
  }
  std::vector<double> plain{0};  // the trapezoid sum, from every origin
  for (int lag = 0; lag <= 256; ++lag) {
    double mean = 0;
    for (int k = lag; k < kLength; ++k) mean += flux[k] * flux[k - lag] / (kLength - lag);
    if (lag > 0) plain.back() += 0.25 * mean;
    plain.push_back(plain.back() + 0.25 * mean);
  }
  const auto table = [&](Correlator::Means means) {
    return AnalysisResult{{{.data = correlator.integral(means, 1)}}};
  };
  const std::vector<double> integral = correlator.sums().estimate(table).columns[0].data;
  const std::vector<double> times = correlator.times();
  for (std::size_t row = 1; times[row] <= 128; ++row) {
    const double expected = plain[std::lround(2 * times[row])];
    EXPECT_NEAR(integral[row], expected, row < 16 ? 1e-9 : 0.015 * expected) << times[row];
  }
}

class Defaults final : public Options {
  [[nodiscard]] bool has(std::string_view /*key*/) const override { return false; }
  bool flag(std::string_view /*key*/, bool fallback) override { return fallback; }
  double positive(std::string_view /*key*/, double fallback) override { return fallback; }
  std::vector<double> positives(std::string_view, double fallback) override { return {fallback}; }
  std::string word(std::string_view, const std::vector<std::string>& words) override {
    return words[0];
  }
  double required(std::string_view key, std::string_view) override { fail(key, "has no default"); }
  double number(std::string_view, double fallback, double, double) override { return fallback; }
  double added_number(std::string_view, double fallback, double, double) override {
    return fallback;
  }
  std::int64_t steps(std::string_view, std::int64_t fallback) override { return fallback; }
  int whole(std::string_view /*key*/, int fallback, int /*low*/, int /*high*/) override {
    return fallback;
  }
  std::vector<std::int64_t> wholes(std::string_view /*key*/, std::vector<std::int64_t> fallback,
                                   int /*low*/, int /*high*/) override {
    return fallback;
  }
  std::optional<std::array<double, 2>> interval(std::string_view /*key*/) override { return {}; }
  int axis(std::string_view /*key*/, const Box& /*box*/) override { return 2; }
  [[noreturn]] void fail(std::string_view /*key*/, std::string_view message) const override {
    throw std::invalid_argument(std::string(message));
  }
};

/// Each shear stress is a fast and a slow exponential, like that of a dense liquid.
TEST(GreenKubo, PlateauCoversAKnownViscosity) {
  constexpr int kLength = 12'000;
  constexpr int kTrials = 200;
  const double truth = (1 + 0.6) / (1 - 0.6) / 2 + 0.09 * (1 + 0.93) / (1 - 0.93) / 2;
  const Topology topology{{{"", 1}}, {1}, {0}};
  const Box box{.edges = {1, 1, 0}, .dimension = 2};
  Defaults defaults;
  const auto style = std::ranges::find(analysis_styles(), "viscosity", &AnalysisStyle::name);
  const AnalysisMaker make = style->read(defaults, {topology, box, kUnitSystems[0]});
  Team team(1);
  Coverage coverage;
  double mean = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const std::vector<double> fast = correlated(2 * trial, 2 * kLength, 0.6);
    const std::vector<double> slow = correlated(2 * trial + 1, 2 * kLength, 0.93);
    const auto viscosity = make();
    for (int k = 0; k < kLength; ++k) {
      const double normal = fast[kLength + k] + 0.3 * slow[kLength + k];
      viscosity->add({.topology = topology,
                      .step = k,
                      .time = 1.0 * k,
                      .box = box,
                      .temperature = 1,
                      .pressure = {7 + normal, 7 - normal, 0, fast[k] + 0.3 * slow[k]}},
                     team);
    }
    const Quantity found = viscosity->result().values[0];
    coverage.add(found.data[0] - truth, found.error[0]);
    mean += found.data[0] / kTrials;
  }
  coverage.expect_as_claimed();
  EXPECT_NEAR(mean / truth, 1, 0.03);
}

}  // namespace
}  // namespace loup
