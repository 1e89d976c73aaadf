#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "neighbors/near_pairs.hpp"
#include "particles/carry.hpp"
#include "potentials/pair_potential.hpp"

namespace loup {

/// Walks a block's list one pair at a time, in double precision. It is several times slower than
/// the pair loop, and serves what that does not: exact sums, and messages.
class ListedPairs {
 public:
  /// With `mixing`, the domain must carry the diameters.
  ListedPairs(const Domain& domain, const Block& block, const SearchKernels& kernels,
              const std::optional<DiameterMixing>& mixing)
      : block_(block), kernels_(kernels), mixing_(mixing), sites_(block.sites()) {
    const std::size_t column = mixing ? carry_diameters(domain) : 0;
    block.for_each_site(
        [&](std::size_t site, const Block& owner, std::size_t k, const Vec3& shift) {
          sites_[site] = {owner.position[k] + shift, owner.index[k], owner.type[k],
                          mixing ? owner.columns[column].as<double>()[k] : 1};
        });
  }

  /// Calls `visit(a, b, position of a - position of b)` once for each pair of sites that is not
  /// excluded and may be inside its cutoff.
  template <class Visit>
  void for_each(const Visit& visit) const {
    NearPairs().for_each_listed(kernels_, block_, HUGE_VAL, [&](const SitePairs& pairs) {
      for (std::size_t n = 0; n < pairs.count; ++n) {
        const std::size_t a = pairs.first[n] / kQuad, b = pairs.second[n] / kQuad;
        visit(a, b, sites_[a].place - sites_[b].place);
      }
    });
  }

  [[nodiscard]] std::int32_t type(std::size_t site) const { return sites_[site].type; }
  [[nodiscard]] std::int64_t index(std::size_t site) const { return sites_[site].index; }
  /// The factor by which the diameters of two sites stretch their potential.
  [[nodiscard]] double stretch(std::size_t a, std::size_t b) const {
    return mixing_ ? mixing_->mean(sites_[a].diameter, sites_[b].diameter) : 1;
  }

 private:
  struct Site {
    Vec3 place;
    std::int64_t index = 0;
    std::int32_t type = 0;
    double diameter = 1;
  };

  const Block& block_;
  const SearchKernels& kernels_;
  std::optional<DiameterMixing> mixing_;
  std::vector<Site> sites_;
};

/// Calls `add(k, value)` with all that the blocks hold for particle k of `block`: its own site's
/// value, and then those of its ghosts. `by_site` has one array for each block.
template <class Array, class Add>
void collect_sites(const Block& block, const std::vector<Array>& by_site, const Add& add) {
  for (std::size_t k = 0; k < block.size(); ++k) add(k, by_site[block.slot][k]);
  for (const auto& [borrower, run] : block.ghost_copies) {
    for (std::size_t g = run->begin; g < run->end; ++g) {
      add(borrower->ghosts[g], by_site[borrower->slot][borrower->first_ghost + g]);
    }
  }
}

}  // namespace loup
