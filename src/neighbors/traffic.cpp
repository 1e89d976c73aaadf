#include "neighbors/traffic.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "parallel/prefetch.hpp"

namespace loup {

LineTraffic count_line_traffic(const Domain& domain, int threads, bool double_precision) {
  const auto& blocks = domain.blocks();
  std::vector<double> costs;
  costs.reserve(blocks.size());
  for (const auto& block : blocks) costs.push_back(domain.directory().cost_of(block->number));
  const Shares shares = share_out(costs, std::min(threads, static_cast<int>(blocks.size())));
  const auto thread_of = [&](const Block& block) {
    return std::ranges::upper_bound(shares, block.slot) - shares.begin() - 1;
  };
  // A line that one thread writes and another reads costs both: the writer has to claim it back.
  std::vector<LineTraffic> of_thread(shares.size());
  const std::size_t force_bytes = double_precision ? kQuad * sizeof(double) : kQuad * sizeof(float);
  for (std::size_t thread = 0; thread + 1 < shares.size(); ++thread) {
    std::set<std::pair<const Block*, std::size_t>> position_lines;
    std::set<const Block*> owners;
    for (std::size_t slot = shares[thread]; slot < shares[thread + 1]; ++slot) {
      const Block& block = *blocks[slot];
      for (const GhostRun& run : block.ghost_runs) {
        const std::size_t other = thread_of(*run.owner);
        if (other == thread) continue;
        LineTraffic lines{static_cast<double>((run.end - run.begin) * force_bytes) / kCacheLine};
        for (std::size_t g = run.begin; g < run.end; ++g) {
          for (const std::size_t end : {std::size_t{0}, sizeof(Vec3) - 1}) {
            const std::size_t line = (block.ghosts[g] * sizeof(Vec3) + end) / kCacheLine;
            lines.in_step += position_lines.emplace(run.owner, line).second ? 1 : 0;
          }
        }
        if (owners.insert(run.owner).second)  // the search reads all its references
          lines.in_build = static_cast<double>(run.owner->size() * 3 * sizeof(float)) / kCacheLine;
        for (const std::size_t side : {thread, other}) {
          of_thread[side].in_step += lines.in_step;
          of_thread[side].in_build += lines.in_build;
        }
      }
    }
  }
  return std::ranges::max(of_thread, {}, &LineTraffic::in_step);
}

}  // namespace loup
