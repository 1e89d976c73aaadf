#pragma once

#include <memory>
#include <span>

#include "forces/pair_forces.hpp"
#include "neighbors/domain.hpp"

namespace loup {

/// The sum of all forces on the particles.
class Forces {
 public:
  /// `pair` is null in a system without pair forces.
  Forces(const Domain& domain, std::unique_ptr<PairForces> pair)
      : pair_(std::move(pair)), totals_(domain.team()) {}

  /// Energy and virial cost extra, so they are measured only on the steps that need them.
  void compute(bool measure) {
    if (pair_) pair_->compute(measure);
  }

  /// The force on each particle of a block. It stays valid until this thread asks again.
  std::span<const Vec3> on(const Block& block, int thread) {
    Buffer<Vec3>& totals = totals_[thread];
    totals.grow(block.size());
    const std::span<Vec3> forces(totals.data(), block.size());
    if (pair_) {
      pair_->collect(block, forces);
    } else {
      std::fill(forces.begin(), forces.end(), Vec3());
    }
    return forces;
  }

  [[nodiscard]] PairSums sums() const { return pair_ ? pair_->sums() : PairSums(); }
  [[nodiscard]] const PairForces* pair() const { return pair_.get(); }

 private:
  std::unique_ptr<PairForces> pair_;
  PerThread<Buffer<Vec3>> totals_;
};

}  // namespace loup
