#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "particles/particle_column.hpp"

namespace loup {

/// A point or a direction in the space that a minimiser searches. It has a vector for each
/// particle, and a strain for the box, which counts once for each particle.
struct SearchVector {
  explicit SearchVector(const Domain& domain) : particles(domain) {}

  [[nodiscard]] std::span<Vec3> in(const Block& block) {
    return {&particles.at(block, 0), block.size()};
  }
  void state(Archive& archive, std::string_view name) {
    particles.state(archive, name);
    archive.value("box", box.diagonal);
    if (archive.optional_part("tilts", !box.is_diagonal())) archive.value("", box.upper);
  }

  ParticleColumn<Vec3> particles;
  Triangular box;
};

/// The dot products of several pairs, in one pass and with ordered sums. Collective.
std::vector<double> dot_products(const Domain& domain,
                                 std::span<const std::array<SearchVector*, 2>> pairs);

/// Sets a vector to a weighted sum of others, of which the first may be itself.
struct Combination {
  struct Term {
    double weight;
    SearchVector* vector;
  };

  SearchVector* result;
  std::vector<Term> terms;
};

/// Carries the combinations out in order, in one pass.
void combine(const Domain& domain, std::span<const Combination> combinations);

}  // namespace loup
