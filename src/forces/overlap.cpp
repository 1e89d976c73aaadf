#include "forces/overlap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "loup/error.hpp"
#include "neighbors/listed_pairs.hpp"

namespace loup {
namespace {

struct ClosestPair {
  std::array<std::int64_t, 2> ids{};
  double distance = std::numeric_limits<double>::infinity();
  double sigma = 1;

  /// Keeps the closer of the two.
  void operator+=(const ClosestPair& other) {
    if (other.distance / other.sigma < distance / sigma) *this = other;
  }
};

}  // namespace

void require_apart(const Domain& domain, const PairModel& model, const SearchKernels& kernels,
                   double closest) {
  const auto& id = domain.topology().id;
  const auto [ids, distance, sigma] = domain.sum_blocks<ClosestPair>([&](const Block& block, int) {
    ClosestPair found;
    const ListedPairs pairs(block, kernels);
    pairs.for_each([&](std::size_t a, std::size_t b, const Vec3& apart) {
      const PairParameters& pair = model.of(pairs.type(a), pairs.type(b));
      if (!pair.interacts() || norm(apart) >= pair.cutoff) return;
      const auto [low, high] = std::minmax({id[pairs.index(a)], id[pairs.index(b)]});
      found += {{low, high}, norm(apart), pair.sigma};
    });
    return found;
  });
  if (distance >= closest * sigma) return;
  const std::string part = closest == 0.5 ? "half" : fmt::format("{:g} of", closest);
  if (ids[0] == ids[1]) {
    throw InputError(
        fmt::format("particle {} starts {:.6g} from its own periodic image, closer than {} its "
                    "sigma of {:g}; make the box longer, or open that axis",
                    ids[0], distance, part, sigma));
  }
  throw InputError(fmt::format(
      "particles {} and {} start {:.6g} apart, closer than {} their sigma of {:g}, and would blow "
      "up; move them apart with a {} stage, lower the density, or check that the box, the "
      "positions and sigma are in the same units",
      ids[0], ids[1], distance, part, sigma, closest == 0.5 ? "minimising or soft" : "soft"));
}

}  // namespace loup
