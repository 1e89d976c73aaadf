#include "dynamics/constraint_solver.hpp"

#include <algorithm>
#include <cmath>

namespace loup {
namespace {

constexpr double kHopeless = ConstraintSolver::kHopeless;

/// The correction for one constraint. Each end moves by `size` times `direction` over its mass.
struct Push {
  Vec3 direction;
  double size;
  double error;
};

/// Plain sweeps pass a correction down a chain of n links in about n^2 sweeps. Overshooting each
/// correction by a factor near 2 takes about n. The right factor is not known, so it rises as the
/// sweeps go by, and starts again, with a lower ceiling, if the error runs away.
class Overshoot {
 public:
  [[nodiscard]] double factor() const {
    return std::min(2 - 20 / std::max(20.0, sweeps_ + 10), ceiling_);
  }

  void note(double error) {
    ++sweeps_;
    least_ = std::min(least_, error);
    if (error < 30 * least_) return;
    ceiling_ = std::max(1.0, 2 - 2 * (2 - factor()));
    sweeps_ = 0;
    least_ = error;
  }

 private:
  double sweeps_ = 0;
  double ceiling_ = 2;
  double least_ = kHopeless;
};

}  // namespace

ConstraintSolver::ConstraintSolver(std::span<const Constraint> constraints, Team& team)
    : team_(team) {
  for (const Constraint& constraint : constraints) {
    particles_.insert(particles_.end(), constraint.ends.begin(), constraint.ends.end());
  }
  std::sort(particles_.begin(), particles_.end());
  particles_.erase(std::unique(particles_.begin(), particles_.end()), particles_.end());
  inverse_masses_.resize(particles_.size());
  shifts_.resize(particles_.size());

  std::vector<Row> left;
  for (const auto& [ends, length] : constraints) {
    Row& row = left.emplace_back(Row{.length = length});
    for (int end = 0; end < 2; ++end)
      row.ends[end] = std::ranges::lower_bound(particles_, ends[end]) - particles_.begin();
  }
  // Each colour takes, in order, all that are left and still fit.
  std::vector<std::size_t> last_colour(particles_.size());
  for (std::size_t colour = 1; !left.empty(); ++colour) {
    std::vector<Row> passed_over;
    for (const Row& row : left) {
      const bool fits = last_colour[row.ends[0]] != colour && last_colour[row.ends[1]] != colour;
      (fits ? rows_ : passed_over).push_back(row);
      if (fits) last_colour[row.ends[0]] = last_colour[row.ends[1]] = colour;
    }
    left = std::move(passed_over);
    colour_ends_.push_back(rows_.size());
  }
  lines_.resize(rows_.size());
}

template <ConstraintSolver::Kind kKind, class Relax>
ConstraintSolver::Worst ConstraintSolver::iterate(double tolerance, std::int64_t sweeps,
                                                  const Relax& relax) {
  team_.for_each_piece(shifts_.size(), [&](std::size_t begin, std::size_t end) {
    std::fill(shifts_.data() + begin, shifts_.data() + end, Vec3());
  });
  Overshoot overshoot;
  Worst worst;
  for (std::int64_t sweep = 0; sweep < sweeps; ++sweep) {
    const double factor = overshoot.factor();
    worst = {};
    std::size_t first = 0;
    for (const std::size_t end : colour_ends_) {
      worst += team_.sum_pieces<Worst>(end - first, [&](std::size_t n) {
        const Row& row = rows_[first + n];
        Line& line = lines_[first + n];
        const auto [a, b] = row.ends;
        const double inverse_mass = inverse_masses_[a] + inverse_masses_[b];
        if (inverse_mass == 0) return Worst();
        const Push push = relax(row, line, shifts_[a] - shifts_[b]);
        const double size = factor * push.size / inverse_mass;
        shifts_[a] += size * inverse_masses_[a] * push.direction;
        shifts_[b] -= size * inverse_masses_[b] * push.direction;
        if (kKind == Kind::kLinear) line.multiplier += size;
        return Worst{push.error < kHopeless ? push.error : kHopeless, first + n};
      });
      first = end;
    }
    if (worst.error <= tolerance || worst.error == kHopeless) break;
    if (kKind != Kind::kProjection) overshoot.note(worst.error);
  }
  return worst;
}

ConstraintSolver::Worst ConstraintSolver::project(double tolerance, std::int64_t sweeps) {
  return iterate<Kind::kProjection>(
      tolerance, sweeps, [](const Row& row, const Line& line, const Vec3& shift) {
        const Vec3 apart = row.unshifted + shift;
        const double distance = norm(apart);
        if (distance == 0) return Push{line.along, 1, 1};
        return Push{apart, row.length / distance - 1, std::abs(distance / row.length - 1)};
      });
}

ConstraintSolver::Worst ConstraintSolver::shake(double tolerance, std::int64_t sweeps) {
  return iterate<Kind::kShake>(
      tolerance, sweeps, [](const Row& row, const Line& line, const Vec3& shift) {
        const Vec3 apart = row.unshifted + shift;
        const double length2 = row.length * row.length;
        const double excess = (dot(apart, apart) - length2) / 2;
        const double slope = dot(apart, line.along);
        if (!(slope > 0))
          return Push{{}, 0, kHopeless};  // it has turned by a right angle in one step
        return Push{line.along, -excess / slope, std::abs(excess) / length2};
      });
}

ConstraintSolver::Worst ConstraintSolver::solve_linear(double tolerance, std::int64_t sweeps) {
  return iterate<Kind::kLinear>(
      tolerance, sweeps, [](const Row&, const Line& line, const Vec3& shift) {
        const double excess = (line.gap + dot(line.along, shift)) / dot(line.along, line.along);
        return Push{line.along, -excess, std::abs(excess)};
      });
}

}  // namespace loup
