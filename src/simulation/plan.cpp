#include "simulation/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace loup {
namespace {

double numbers_in_frame(const OutputPlan& output) {
  return 3.0 * (1 + static_cast<int>(output.velocity) + static_cast<int>(output.force) +
                2 * static_cast<int>(output.stress)) +
         static_cast<int>(output.energy);
}

double particles_in_frame(const Plan& plan) {
  return static_cast<double>(plan.output.subset.empty() ? plan.system.size()
                                                        : plan.output.subset.size());
}

double bytes_of_analyses(const Plan& plan) {
  double bytes = 0;
  for (const AnalysisPlan& analysis : plan.analyses)
    bytes += analysis.make()->memory(analysis.samples());
  return bytes;
}

/// Those between the frames at fixed intervals.
double log_spaced_frames(const Plan& plan) {
  const auto every = static_cast<double>(plan.output.frames_every);
  double decades = 0;
  for (const Stage& stage : plan.schedule.stages()) {
    const auto steps = static_cast<double>(stage.steps);
    decades += every > 0 ? steps / every * std::log10(every) : std::log10(steps + 1);
  }
  return decades * plan.output.frames_per_decade;
}

/// How many particles and images one cluster has in range, in a uniform system.
double sites_in_range(const Plan& plan, const PairModel& pair) {
  const Box& box = plan.system.box;
  const PairParameters largest = pair.largest();
  const double width = 2 * (largest.cutoff + plan.physics.neighbors.skin + largest.sigma);
  auto sites = static_cast<double>(plan.system.size()) * std::numbers::pi / 6;
  for (int k = 0; k < box.dimension; ++k) {
    if (box.periodic[k]) {
      sites *= width / box.edges[k];
      continue;
    }
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (const Vec3& position : plan.system.position) {
      low = std::min(low, position[k]);
      high = std::max(high, position[k]);
    }
    const double extent = ranks::max(high);
    sites *= width / std::max(width, extent + ranks::max(-low));
  }
  return sites;
}

}  // namespace

std::string stage_title(const Stage& stage, std::size_t index) {
  return fmt::format("stage {}{}", index + 1, stage.name.empty() ? "" : " (" + stage.name + ")");
}

double estimate_memory(const Plan& plan) {
  const auto particles = static_cast<double>(plan.system.size());
  double bytes = 30e6 + 105 * particles;
  bytes += particles_in_frame(plan) * (12 + 8 * numbers_in_frame(plan.output));
  if (const std::size_t bonds = plan.system.topology.bonds.size(); bonds > 0)
    bytes += 24 * particles + 125 * static_cast<double>(bonds);
  if (plan.physics.has_pair_forces()) {
    const double width = plan.physics.double_precision ? 2 : 1;
    double sites = sites_in_range(plan, *plan.physics.pair);
    for (const Stage& stage : plan.schedule.stages()) {
      if (stage.method.pair) sites = std::max(sites, sites_in_range(plan, *stage.method.pair));
    }
    bytes += particles * width * (35 + sites / 8) + 100 * sites;
  }
  return bytes + (plan.analyses.empty() ? 0 : 60 * particles) + bytes_of_analyses(plan);
}

double estimate_disk(const Plan& plan) {
  const OutputPlan& output = plan.output;
  const auto steps = static_cast<double>(plan.schedule.last_step() - plan.schedule.first_step());
  const auto count = [&](std::int64_t every) {
    return every > 0 ? std::ceil(steps / static_cast<double>(every)) + 1 : 2;
  };
  const double row = 8 * static_cast<double>(Thermo::names().size() + 2);
  const double frame =
      particles_in_frame(plan) * (16 + (output.double_frames ? 8 : 4) * numbers_in_frame(output));
  const double other_frames = particles_in_frame(plan) * static_cast<double>(output.also.size()) *
                              (15 + (output.double_frames ? 19 : 10) * numbers_in_frame(output));
  const double checkpoints =
      2 * (84 * static_cast<double>(plan.system.size()) + bytes_of_analyses(plan));
  return 3e5 + 16 * particles_in_frame(plan) + checkpoints + count(output.thermo_every) * row +
         (count(output.frames_every) + log_spaced_frames(plan)) * (frame + row + other_frames);
}

int useful_threads(const Plan& plan, int available) {
  const std::size_t least_share = plan.physics.has_pair_forces() ? 100 : 8192;
  return static_cast<int>(
      std::clamp<std::size_t>(plan.system.size() / ranks::count() / least_share, 1, available));
}

}  // namespace loup
