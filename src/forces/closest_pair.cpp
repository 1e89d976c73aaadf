#include "forces/closest_pair.hpp"

#include <algorithm>
#include <vector>

namespace loup {

ClosestPair closest_pair(const Domain& domain, const PairModel& model, std::size_t cluster_size) {
  return domain.sum_blocks<ClosestPair>([&](const Block& block, int) {
    std::vector<Particle> sites(block.sites());
    block.for_each_site([&](std::size_t site, const Block& owner, std::size_t k, Vec3 shift) {
      sites[site] = owner.get(k);
      sites[site].position += shift;
    });
    ClosestPair closest;
    const auto meet = [&](std::size_t first, const Particle& site, unsigned lanes) {
      for (std::size_t k = first; k < std::min(first + cluster_size, block.size()); ++k) {
        const PairParameters& pair = model.of(sites[k].type, site.type);
        const double distance = norm(sites[k].position - site.position);
        if ((lanes >> (k - first) & 1) == 0 || !pair.interacts() || distance >= pair.cutoff)
          continue;
        const auto& id = domain.topology().id;
        const auto [low, high] = std::minmax(id[sites[k].index], id[site.index]);
        closest += {{low, high}, distance, pair.sigma};
      }
    };
    const PairList::Row* row = block.list.rows.data();
    const PairList::Masked* masked = block.list.masked.data();
    const std::uint16_t* listed = block.list.sites.data();
    for (std::size_t page = 0; page < block.sites(); page += PairList::kPage) {
      for (std::size_t first = 0; first < block.size(); first += cluster_size, ++row) {
        for (int n = 0; n < row->masked; ++n, ++masked) {
          meet(first, sites[page + masked->site], masked->lanes);
        }
        for (int n = 0; n < row->ends.back(); ++n) meet(first, sites[page + *listed++], ~0U);
      }
    }
    return closest;
  });
}

}  // namespace loup
