#include "system/chain_walks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "loup/error.hpp"

namespace loup {
namespace {

/// The least distance between second neighbours, in bond lengths. It gives a walk about the size
/// that a bead-spring chain has in its melt (Kremer and Grest 1990).
constexpr double kLeastFold = 1.05;
constexpr std::int64_t kMostTries = 1000;

class Walk {
 public:
  Walk(const Chains& chains, const ChainPlace& chain, const Random& random)
      : chains_(chains), chain_(chain), random_(random) {}

  std::vector<Vec3> open() {
    std::vector<Vec3> beads{chains_.graft_axis ? graft(*chains_.graft_axis) : start(0)};
    Vec3 heading;
    while (std::ssize(beads) < chain_.length) {
      const Vec3 before = heading;
      std::int64_t attempt = 0;
      do {
        if (attempt == kMostTries) give_up();
        heading = direction(std::ssize(beads), attempt++);
      } while ((beads.size() > 1 && folds(before, heading)) || !fits(beads.back(), heading));
      beads.push_back(beads.back() + chains_.bond_length * heading);
    }
    return beads;
  }

  /// The bonds of small regular polygons add up to nothing in any order. So taking them in a random
  /// order gives a random walk that closes.
  std::vector<Vec3> ring() {
    for (std::int64_t attempt = 0; attempt < kMostTries; ++attempt) {
      std::vector<Vec3> headings = polygon_sides(attempt), beads{start(attempt)};
      Vec3 before;
      while (headings.size() > 1 && pick_last(headings, before, beads, attempt)) {
        before = headings.back();
        headings.pop_back();
        beads.push_back(beads.back() + chains_.bond_length * before);
      }
      if (headings.size() == 1) return beads;
    }
    give_up();
  }

 private:
  [[noreturn]] void give_up() const {
    throw InputError(fmt::format(
        "chain {} finds no room between the walls; move them apart, or lower the margin",
        chain_.number + 1));
  }

  static bool folds(const Vec3& before, const Vec3& heading) {
    return norm(before + heading) < kLeastFold;
  }

  [[nodiscard]] Vec3 direction(std::int64_t bead, std::int64_t attempt) const {
    Vec3 heading = random_.normal(chain_.first + bead + 1, attempt);
    heading *= 1 / norm(heading);
    return heading;
  }

  [[nodiscard]] bool fits(const Vec3& from, const Vec3& heading) const {
    const Vec3 to = from + chains_.bond_length * heading;
    for (int k = 0; k < 3; ++k) {
      if (chains_.box.periodic[k]) continue;
      if (to[k] < chains_.margin || to[k] > chains_.box.edges[k] - chains_.margin) return false;
    }
    return true;
  }

  /// From fractions of the room that the walls leave.
  [[nodiscard]] Vec3 point_at(Vec3 fractions) const {
    for (int k = 0; k < 3; ++k) {
      const double margin = chains_.box.periodic[k] ? 0 : chains_.margin;
      fractions[k] = margin + fractions[k] * (chains_.box.edges[k] - 2 * margin);
    }
    return fractions;
  }

  [[nodiscard]] Vec3 start(std::int64_t attempt) const {
    return point_at(random_.uniform(chain_.first + 1, attempt));
  }

  /// The anchors lie in even rows, which differ by one anchor at most.
  [[nodiscard]] Vec3 graft(int axis) const {
    const int along = (axis + 1) % 3, across = (axis + 2) % 3;
    const auto count = static_cast<double>(chains_.count()),
               own = static_cast<double>(chain_.number);
    const double rows = std::clamp(
        std::round(std::sqrt(count * chains_.box.edges[across] / chains_.box.edges[along])), 1.0,
        count);
    const double row = std::floor(own * rows / count);
    const double first = std::ceil(row * count / rows), end = std::ceil((row + 1) * count / rows);
    Vec3 fractions;
    fractions[along] = (own - first + 0.5) / (end - first);
    fractions[across] = (row + 0.5) / rows;
    return point_at(fractions);
  }

  [[nodiscard]] std::vector<Vec3> polygon_sides(std::int64_t attempt) const {
    std::vector<Vec3> sides;
    while (std::ssize(sides) < chain_.length) {
      const std::int64_t left = chain_.length - std::ssize(sides), corners = left < 6 ? left : 3;
      const Vec3 x = direction(std::ssize(sides) + 1, attempt);
      Vec3 y = cross(x, direction(std::ssize(sides) + 2, attempt));
      y *= 1 / norm(y);
      for (std::int64_t k = 0; k < corners; ++k) {
        const double angle =
            2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(corners);
        sides.push_back(std::cos(angle) * x + std::sin(angle) * y);
      }
    }
    return sides;
  }

  /// Moves a heading that fits to the end of `headings`. It prefers one that does not fold back.
  bool pick_last(std::vector<Vec3>& headings, const Vec3& before, const std::vector<Vec3>& beads,
                 std::int64_t attempt) const {
    constexpr std::int64_t kPicks = 100;
    for (std::int64_t pick = 0; pick < kPicks; ++pick) {
      const std::uint64_t bits =
          random_.bits(chain_.first + std::ssize(beads) + 1, -1 - attempt * kPicks - pick)[0];
      std::swap(headings[bits % headings.size()], headings.back());
      const bool may_fold = beads.size() == 1 || pick > kPicks / 2;
      if (fits(beads.back(), headings.back()) && (may_fold || !folds(before, headings.back())))
        return true;
    }
    return false;
  }

  const Chains& chains_;
  ChainPlace chain_;
  const Random& random_;
};

}  // namespace

std::vector<Vec3> walk_chain(const Chains& chains, const ChainPlace& chain, const Random& random) {
  Walk walk(chains, chain, random);
  return chains.are_rings ? walk.ring() : walk.open();
}

}  // namespace loup
