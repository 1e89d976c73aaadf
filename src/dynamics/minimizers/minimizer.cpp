#include "dynamics/minimizers/minimizer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/random.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

constexpr std::array kMinimizerStyles{
    MinimizerStyle{"fire", make_fire, 1},
    MinimizerStyle{"cg", make_conjugate_gradients, 3},
    MinimizerStyle{"lbfgs", make_lbfgs, 3 + 2 * kLbfgsMemory},
    MinimizerStyle{"sd", make_steepest_descent, 3},
};

constexpr double kMostStretch = 10;

}  // namespace

std::span<const MinimizerStyle> minimizer_styles() { return kMinimizerStyles; }

const MinimizerStyle& find_minimizer_style(std::string_view name) {
  return *std::ranges::find(kMinimizerStyles, name, &MinimizerStyle::name);
}

Vec3 Minimizer::overlap_force(std::int64_t index, std::int64_t count) const {
  Vec3 force = kOverlapForce * Random(0, Purpose::kMinimizer).normal(index, count);
  if (domain.box().dimension == 2) force[2] = 0;
  return force;
}

/// Both ends stay in one ball about the middle of the bond.
double Minimizer::allowed_part(const Vec3& move, const FiniteBond& bond) {
  const Vec3 from_middle = 0.5 * bond.apart;
  const double radius = (norm(bond.apart) + bond.limit) / 4;
  const double room = std::max(0.0, radius * radius - dot(from_middle, from_middle));
  const double outward = dot(move, from_middle);
  const double move2 = dot(move, move);
  if (move2 + 2 * outward <= room) return 1;
  return (std::sqrt(outward * outward + move2 * room) - outward) / move2;
}

AffineMap Minimizer::stretch_box(const BoxRelaxation& relaxation, Triangular strain, double most,
                                 const Vec3& first_edges) {
  for (int k = 0; k < 6; ++k) strain[k] = std::clamp(strain[k], -most, most);
  Box box = domain.box();
  const AffineMap map =
      box.stretch(relaxation.fixed_point.value_or(box.origin), expm1(strain), relaxation.held);
  for (int k = 0; k < box.dimension; ++k) {
    const bool grows = box.edges[k] > kMostStretch * first_edges[k];
    if (!grows && box.edges[k] * kMostStretch >= first_edges[k]) continue;
    throw RunError(
        fmt::format("the box has {} by a factor of {:g} along {}, and the forces still "
                    "do not balance the pressure",
                    grows ? "grown" : "shrunk", kMostStretch, kAxisNames[k]));
  }
  domain.set_box(box);
  return map;
}

double Minimizer::residual_force() const {
  const auto largest = domain.sum_blocks<Largest>([&](const Block& block, int thread) {
    const std::span<const Vec3> on = forces.on(block, thread);
    Largest part;
    motion.mobility().for_each_free(block, [&](std::size_t k) {
      const double size = norm(on[k]);
      part += {std::isfinite(size) ? size : kOverlapForce};
    });
    return part;
  });
  return std::max(largest.value, settings_.box ? norm(force_on(*settings_.box)) : 0);
}

double Minimizer::spacing() const {
  return std::pow(domain.box().volume() / particles(), 1.0 / domain.box().dimension);
}

Triangular Minimizer::force_on(const BoxRelaxation& box) const {
  return box.forces(domain.box(), forces.measures().total().virial) *
         (1 / (particles() * spacing()));
}

}  // namespace loup
