#include "neighbors/exclusions.hpp"

#include <bit>
#include <utility>

namespace loup {

std::vector<Exclusions::Mask> Exclusions::find(const Block& block, const Box& box) const {
  if (partners_.empty()) return {};
  // A hash table of the sites by particle. Each bucket is a chain, from the last site down.
  struct Site {
    Vec3 place;
    std::int64_t index;
    std::uint32_t next;  // site 0 ends a chain, since it comes after no particle
  };
  std::vector<Site> sites(block.sites());
  const int bits = static_cast<int>(std::bit_width(sites.size())) + 1;
  std::vector<std::uint32_t> chains(std::size_t{1} << bits);
  const auto chain_of = [&](std::uint64_t index) -> std::uint32_t& {
    return chains[index * 0x9E3779B97F4A7C15 >> (64 - bits)];
  };
  block.for_each_site([&](std::size_t site, const Block& owner, std::size_t k, const Vec3& shift) {
    const auto& [x, y, z] = owner.reference;
    sites[site] = {owner.centre + shift + Vec3(x[k], y[k], z[k]), owner.index[k],
                   std::exchange(chain_of(owner.index[k]), static_cast<std::uint32_t>(site))};
  });

  std::vector<Mask> masks;
  masks.reserve(2 * block.size());
  for (std::size_t k = 0; k < block.size(); ++k) {
    for (const BondGraph::Link& link : partners_.of(block.index[k])) {
      for (std::uint32_t site = chain_of(link.partner); site > k; site = sites[site].next) {
        if (sites[site].index != link.partner) continue;
        const Vec3 separation = sites[site].place - sites[k].place;
        if (box.nearest_image(separation) == separation) masks.push_back({k, site});
      }
    }
  }
  return masks;
}

}  // namespace loup
