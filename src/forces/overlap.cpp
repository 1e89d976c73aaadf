#include "forces/overlap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "forces/pair_fit.hpp"
#include "loup/error.hpp"
#include "neighbors/listed_pairs.hpp"

namespace loup {
namespace {

/// How close two particles with a hard core may start, in sigma. Below the second of these limits,
/// forces overflow in single precision.
constexpr double kClosestStart = 0.5;
constexpr double kClosestStartOfCappedMoves = 0.003;

struct ClosestPair {
  std::array<std::int64_t, 2> ids{};
  double distance = std::numeric_limits<double>::infinity();
  double sigma = 1;
  double closest = 1;  // that it may be, in sigma

  /// Keeps the closer of the two.
  void operator+=(const ClosestPair& other) {
    if (other.distance / (other.closest * other.sigma) < distance / (closest * sigma))
      *this = other;
  }
};

/// For each shape. It is 0 for a soft one, which may start with any overlap.
std::vector<double> closest_starts(const PairModel& model, bool are_moves_capped) {
  std::vector<double> limits;
  for (const PairShape& shape : model.shapes) {
    const double core = shape.wall(PairShape::kCoreEnergy);
    // The first row of a table is no core, and a pair that is closer has its own message.
    limits.push_back(std::isnan(shape.at(core).energy) ? 0 : core);
  }
  if (limits.empty()) limits = {kClosestStart};
  for (double& limit : limits) {
    if (are_moves_capped) limit = std::min(limit, kClosestStartOfCappedMoves);
  }
  return limits;
}

}  // namespace

void require_defined(const Domain& domain, const Block& block, const PairModel& model,
                     const SearchKernels& kernels) {
  const ListedPairs pairs(domain, block, kernels, model.diameters);
  pairs.for_each([&](std::size_t a, std::size_t b, const Vec3& apart) {
    const PairParameters& pair = model.of(pairs.type(a), pairs.type(b));
    const double r = norm(apart) / pairs.stretch(a, b);
    if (!pair.interacts() || r >= pair.cutoff) return;
    const PotentialValue value = model.plain_value(pairs.type(a), pairs.type(b), r);
    if (std::isfinite(value.energy) && (r == 0 || std::isfinite(value.force))) return;
    std::string why = "where their potential has no finite value";
    const std::size_t shape = model.shape_number(pairs.type(a), pairs.type(b));
    for (const PairShape::Term& term : model.shapes.at(shape).terms()) {
      if (term.table && r < term.table->first())
        why = fmt::format("and their table only begins at {:g}", term.table->first());
    }
    const auto& id = domain.topology().id;
    const auto [low, high] = std::minmax({id[pairs.index(a)], id[pairs.index(b)]});
    throw UndefinedPair(
        fmt::format("particles {} and {} are {:.6g} apart, {}", low, high, norm(apart), why));
  });
}

void require_apart(const Domain& domain, const PairModel& model, const SearchKernels& kernels,
                   bool are_moves_capped, double least_distance) {
  const std::vector<double> limits = closest_starts(model, are_moves_capped);
  if (least_distance >= 1.01 * std::ranges::max(limits) * model.largest().sigma) return;
  const auto& id = domain.topology().id;
  const auto [ids, distance, sigma, closest] =
      domain.sum_blocks<ClosestPair>([&](const Block& block, int) {
        ClosestPair found;
        const ListedPairs pairs(domain, block, kernels, model.diameters);
        pairs.for_each([&](std::size_t a, std::size_t b, const Vec3& apart) {
          const PairParameters& pair = model.of(pairs.type(a), pairs.type(b));
          const double stretch = pairs.stretch(a, b);
          if (!pair.interacts() || norm(apart) >= stretch * pair.cutoff) return;
          const auto [low, high] = std::minmax({id[pairs.index(a)], id[pairs.index(b)]});
          found += {{low, high},
                    norm(apart),
                    stretch * pair.sigma,
                    limits[model.shape_number(pairs.type(a), pairs.type(b))]};
        });
        return found;
      });
  if (distance >= closest * sigma) return;
  const std::string part = closest == 0.5 ? "half" : fmt::format("{:.2g} of", closest);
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
      ids[0], ids[1], distance, part, sigma, are_moves_capped ? "soft" : "minimising or soft"));
}

}  // namespace loup
