#include "observables/wave_shells.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <queue>
#include <set>

#include "core/interruption.hpp"
#include "core/random.hpp"

namespace loup {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;

/// Listing so many vectors takes about as long as drawing those of the default shells.
constexpr double kMostListed = 1e5;

/// A shell is drawn from only if it has this many times the vectors that are wanted.
constexpr double kLeastSurplus = 8;

}  // namespace

WaveShells::WaveShells(const Box& box, double range, std::size_t shells)
    : box_(box),
      range_(range),
      shells_(shells),
      most_(most_within(range)),
      axes_(static_cast<int>(3 - std::ranges::count(most_, 0))) {}

double WaveShells::length(const Wave& wave) const {
  Vec3 vector;
  for (int k = 0; k < 3; ++k) {
    // Along its own cell vector, it must turn by so many whole waves.
    const double rest = kFullTurn * wave[k] - dot(vector, box_.vector(k));
    vector[k] = box_.periodic[k] ? rest / box_.edges[k] : 0;
  }
  return norm(vector);
}

double WaveShells::inner_radius(std::size_t shell) const {
  return static_cast<double>(shell) / static_cast<double>(shells_) * range_;
}

std::size_t WaveShells::shell_of(const Wave& wave) const {
  return static_cast<std::size_t>(length(wave) / range_ * static_cast<double>(shells_));
}

Wave WaveShells::most_within(double radius) const {
  Wave most{};
  for (int k = 0; k < box_.dimension; ++k) {
    if (box_.periodic[k])
      most[k] = static_cast<int>(std::min(1e9, radius * norm(box_.vector(k)) / kFullTurn));
  }
  return most;
}

/// The vectors of all shells before this one, from their volume in the space of waves.
double WaveShells::estimate_within(std::size_t shell) const {
  constexpr std::array kUnitBall{1.0, 2.0, std::numbers::pi, 4 * std::numbers::pi / 3};
  double count = kUnitBall[axes_] / 2;
  for (int k = 0; k < 3; ++k)
    count *= most_[k] > 0 ? inner_radius(shell) * box_.edges[k] / kFullTurn : 1;
  return count;
}

double WaveShells::estimate(std::size_t per_shell) const {
  double count = 0;
  for (std::size_t shell = 0; shell < shells_; ++shell) {
    count += std::min(static_cast<double>(per_shell),
                      estimate_within(shell + 1) - estimate_within(shell));
  }
  return count;
}

/// A list of all vectors would grow as the volume of the box, so outer shells are drawn from.
std::vector<std::vector<Wave>> WaveShells::choose(std::size_t per_shell) const {
  const auto is_drawn = [&](std::size_t shell) {
    return estimate_within(shell + 1) > kMostListed &&
           estimate_within(shell + 1) - estimate_within(shell) >
               kLeastSurplus * static_cast<double>(per_shell);
  };
  std::size_t listed = 0;
  while (listed < shells_ && !is_drawn(listed)) ++listed;
  std::vector<std::vector<Wave>> chosen = list(listed, per_shell);
  while (chosen.size() < shells_) chosen.push_back(draw(chosen.size(), per_shell));
  return chosen;
}

/// Goes through all vectors of the first `shells`, and keeps those with the lowest hashes.
std::vector<std::vector<Wave>> WaveShells::list(std::size_t shells, std::size_t per_shell) const {
  std::vector<std::priority_queue<std::pair<std::uint64_t, Wave>>> lowest(shells);
  const Wave most = most_within(inner_radius(shells));
  const Random hash(0, Purpose::kTypes);
  std::int64_t number = 0;
  for (int x = 0; x <= most[0]; ++x) {
    for (int y = x == 0 ? 0 : -most[1]; y <= most[1]; ++y) {
      check_interruption(16 * (most[2] + std::size_t{1}));
      for (int z = x == 0 && y == 0 ? 1 : -most[2]; z <= most[2]; ++z) {
        const std::size_t shell = shell_of({x, y, z});
        if (shell >= shells) continue;
        const std::pair entry(hash.bits(number++)[0], Wave{x, y, z});
        if (lowest[shell].size() < per_shell || entry < lowest[shell].top())
          lowest[shell].push(entry);
        if (lowest[shell].size() > per_shell) lowest[shell].pop();
      }
    }
  }
  std::vector<std::vector<Wave>> chosen(shells);
  for (std::size_t shell = 0; shell < shells; ++shell) {
    for (; !lowest[shell].empty(); lowest[shell].pop())
      chosen[shell].push_back(lowest[shell].top().second);
  }
  return chosen;
}

/// Draws points evenly from the shell and a margin around it, and rounds each to the nearest
/// vector. The margin holds all points that round to a vector of the shell, so these are equally
/// likely.
std::vector<Wave> WaveShells::draw(std::size_t shell, std::size_t count) const {
  double margin = 0;
  for (const auto& [y, z] : {std::pair(1, 1), {1, -1}, {-1, 1}, {-1, -1}}) {
    margin = std::max(
        margin,
        length({std::min(most_[0], 1), y * std::min(most_[1], 1), z * std::min(most_[2], 1)}) / 2);
  }
  const double low = std::pow(std::max(0.0, inner_radius(shell) - margin), axes_);
  const double high = std::pow(inner_radius(shell + 1) + margin, axes_);
  const double share_in_shell =
      (std::pow(inner_radius(shell + 1), axes_) - std::pow(inner_radius(shell), axes_)) /
      (high - low);
  // A very thin shell may hold fewer vectors than its volume suggests, so the draws have a limit.
  const auto most_draws =
      static_cast<std::int64_t>(50 * static_cast<double>(count) / share_in_shell);
  const Random random(0, Purpose::kTypes, shell + 1);
  std::set<Wave> found;
  for (std::int64_t n = 0; n < most_draws && found.size() < count; ++n) {
    check_interruption(64);
    Vec3 point = random.normal(n);
    for (int k = 0; k < 3; ++k) point[k] = most_[k] > 0 ? point[k] : 0;
    point *= std::pow(low + (high - low) * random.uniform(n, 1)[0], 1.0 / axes_) / norm(point);
    Wave wave{};
    for (int k = 0; k < 3; ++k)
      wave[k] =
          most_[k] > 0 ? static_cast<int>(std::round(dot(point, box_.vector(k)) / kFullTurn)) : 0;
    wave = std::max(wave, Wave{-wave[0], -wave[1], -wave[2]});
    if (wave != Wave{} && shell_of(wave) == shell) found.insert(wave);
  }
  return {found.begin(), found.end()};
}

}  // namespace loup
