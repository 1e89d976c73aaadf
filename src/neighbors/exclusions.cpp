#include "neighbors/exclusions.hpp"

#include <algorithm>
#include <numeric>

namespace loup {

Exclusions::Exclusions(const std::vector<std::array<std::int64_t, 2>>& pairs,
                       std::size_t particles) {
  if (pairs.empty()) return;
  first_.resize(particles + 1);
  for (const auto& pair : pairs) {
    for (const std::int64_t end : pair) ++first_[end];
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  partners_.resize(first_.back());
  for (const auto& [a, b] : pairs) {
    partners_[--first_[a]] = b;
    partners_[--first_[b]] = a;
  }
}

std::vector<Exclusions::Mask> Exclusions::find(const Block& block, const Box& box) const {
  if (partners_.empty()) return {};
  std::vector<std::pair<std::int64_t, std::size_t>> sites_by_index;
  std::vector<Vec3> places(block.sites());
  block.for_each_site([&](std::size_t site, const Block& owner, std::size_t k, const Vec3& shift) {
    sites_by_index.emplace_back(owner.index[k], site);
    const auto& [x, y, z] = owner.reference;
    places[site] = owner.centre + shift + Vec3(x[k], y[k], z[k]);
  });
  std::sort(sites_by_index.begin(), sites_by_index.end());

  std::vector<Mask> masks;
  for (std::size_t k = 0; k < block.size(); ++k) {
    for (std::size_t p = first_[block.index[k]]; p < first_[block.index[k] + 1]; ++p) {
      auto found = std::lower_bound(sites_by_index.begin(), sites_by_index.end(),
                                    std::pair(partners_[p], k + 1));
      for (; found != sites_by_index.end() && found->first == partners_[p]; ++found) {
        const Vec3 separation = places[found->second] - places[k];
        if (box.nearest_image(separation) == separation) masks.push_back({k, found->second});
      }
    }
  }
  return masks;
}

}  // namespace loup
