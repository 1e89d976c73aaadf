#include "neighbors/exclusions.hpp"

#include <algorithm>

namespace loup {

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
    for (const BondGraph::Link& link : partners_.of(block.index[k])) {
      auto found = std::lower_bound(sites_by_index.begin(), sites_by_index.end(),
                                    std::pair(link.partner, k + 1));
      for (; found != sites_by_index.end() && found->first == link.partner; ++found) {
        const Vec3 separation = places[found->second] - places[k];
        if (box.nearest_image(separation) == separation) masks.push_back({k, found->second});
      }
    }
  }
  return masks;
}

}  // namespace loup
