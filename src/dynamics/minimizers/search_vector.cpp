#include "dynamics/minimizers/search_vector.hpp"

#include <array>
#include <numeric>

#include "parallel/simd.hpp"

namespace loup {
namespace {

LOUP_VECTORISED double dot_of_rows(const double* a, const double* b, std::size_t count) {
  // A fixed number of partial sums, so that every SIMD target adds in the same order.
  std::array<double, 16> sums{};
  std::size_t n = 0;
  for (; n + sums.size() <= count; n += sums.size()) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += a[n + k] * b[n + k];
  }
  for (; n < count; ++n) sums[0] += a[n] * b[n];
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

/// to = weight * from, plus what `to` held if `adds`.
LOUP_VECTORISED void weigh_row(double weight, const double* from, std::size_t count, bool adds,
                               double* to) {
  if (adds) {
    for (std::size_t n = 0; n < count; ++n) to[n] += weight * from[n];
  } else {
    for (std::size_t n = 0; n < count; ++n) to[n] = weight * from[n];
  }
}

}  // namespace

std::vector<double> dot_products(const Domain& domain,
                                 std::span<const std::array<SearchVector*, 2>> pairs) {
  auto products = domain.sum_blocks<SumVector>([&](const Block& block, int) {
    SumVector part;
    part.reserve(pairs.size());
    for (const auto& [a, b] : pairs)
      part.push_back(dot_of_rows(a->in(block)[0].data(), b->in(block)[0].data(), 3 * block.size()));
    return part;
  });
  for (std::size_t n = 0; n < pairs.size(); ++n)
    products[n] += static_cast<double>(domain.size()) * dot(pairs[n][0]->box, pairs[n][1]->box);
  return {products.begin(), products.end()};
}

void combine(const Domain& domain, std::span<const Combination> combinations) {
  for (const auto& [result, terms] : combinations) {
    if (!result->particles.exists()) result->particles.create();
    Triangular box;
    for (const auto& [weight, vector] : terms) box += weight * vector->box;
    result->box = box;
  }
  domain.for_each_block([&](const Block& block, int) {
    for (const auto& [result, terms] : combinations) {
      for (const Combination::Term& term : terms) {
        weigh_row(term.weight, term.vector->in(block)[0].data(), 3 * block.size(),
                  &term != terms.data(), result->in(block)[0].data());
      }
    }
  });
}

}  // namespace loup
