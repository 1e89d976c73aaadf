#include "potentials/curve_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "loup/error.hpp"

namespace loup {
namespace {

/// Compares the fall of the energy over each interval with the integral of the force, and halves
/// the intervals in which they differ. That closes in on a jump or a pole, and passes over a kink.
class FlawSearch {
 public:
  FlawSearch(const Curve& curve, double unit) : curve_(curve), unit_(unit) {}

  std::optional<CurveFlaw> run(double low, double high) {
    constexpr int kIntervals = 1000;
    Point upper = at(high);
    for (int n = kIntervals - 1; n >= 0 && !flaw_; --n) {
      // The intervals are shorter towards the low end, where pair potentials are steep.
      const Point lower = at(low + (high - low) * std::pow(1.0 * n / kIntervals, 2));
      search(lower, upper, 0);
      upper = lower;
    }
    return flaw_;
  }

 private:
  static constexpr int kDeepest = 32;
  static constexpr int kMostPoints = 50'000;

  struct Point {
    double x;
    PotentialValue value;
  };

  Point at(double x) {
    const Point point{x, curve_.at(x)};
    if (!std::isfinite(point.value.energy)) note(x, "is not finite");
    if (!std::isfinite(point.value.force)) note(x, "has no finite slope");
    if (++points_ > kMostPoints) note(x, "changes too fast to be fitted");
    return point;
  }

  void note(double x, std::string what) {
    if (!flaw_) flaw_ = {x, std::move(what)};
  }

  void search(const Point& lower, const Point& upper, int depth) {
    if (flaw_) return;
    const Point middle = at((lower.x + upper.x) / 2);
    const double fall = lower.value.energy - upper.value.energy;
    const double work =
        (upper.x - lower.x) * (lower.value.force + 4 * middle.value.force + upper.value.force) / 6;
    const double scale =
        unit_ + std::min(std::abs(lower.value.energy), std::abs(upper.value.energy));
    if (std::abs(fall - work) <= 1e-5 * scale) return;
    if (depth < kDeepest) {
      search(middle, upper, depth + 1);
      search(lower, middle, depth + 1);
    } else if (std::abs(lower.value.energy) > 1e4 * unit_) {
      note(middle.x, "is not finite");
    } else {
      note(middle.x, "cannot be fitted, because it jumps");
    }
  }

  const Curve& curve_;
  double unit_;
  int points_ = 0;
  std::optional<CurveFlaw> flaw_;
};

/// The distance of the flaw is in the shape's unit.
std::optional<CurveFlaw> flaw_of(const PairShape& shape) {
  // No pair gets behind a wall this high, so the formula may do anything there.
  constexpr double kUnreachable = 100 * PairShape::kCoreEnergy;
  double low = shape.range() / 1000;
  for (double x = shape.wall(kUnreachable); x > low && x <= shape.range(); x *= 1.001) {
    const double energy = shape.at(x).energy;
    if (energy >= kUnreachable && std::isfinite(energy)) low = x * (1 - 1e-9);
    if (energy < kUnreachable) break;
  }
  for (const PairShape::Term& term : shape.terms()) {
    if (term.table) low = std::max(low, term.table->first() / term.length);
  }
  for (std::size_t t = 0; t < shape.terms().size(); ++t) {
    const PairShape::Term& term = shape.terms()[t];
    const double high = just_inside(std::min(term.cutoff, shape.range() * term.length));
    if (term.table || high <= low * term.length) continue;
    std::optional<CurveFlaw> flaw =
        find_flaw(shape.curve(t), low * term.length, high, 1 / term.energy);
    if (!flaw) continue;
    flaw->point /= term.length;
    return flaw;
  }
  return {};
}

}  // namespace

std::optional<CurveFlaw> find_flaw(const Curve& curve, double low, double high, double unit) {
  return FlawSearch(curve, unit).run(low, high);
}

void check_potentials(const PairModel& model, int dimension) {
  std::vector<bool> is_checked(model.shapes.size());
  for_each_type_pair(model.shapes.empty() ? 0 : model.types, [&](int a, int b) {
    const std::size_t number = model.shape_number(a, b);
    if (!model.of(a, b).interacts() || is_checked[number]) return;
    is_checked[number] = true;
    const std::string energy = model.types == 1
                                   ? "the energy"
                                   : fmt::format("the energy of types {} and {}", a + 1, b + 1);
    if (const std::optional<CurveFlaw> flaw = flaw_of(model.shapes[number])) {
      throw InputError(fmt::format("{} {} at r = {:.6g}, inside the cutoff of {:g}", energy,
                                   flaw->what, flaw->point * model.of(a, b).sigma,
                                   model.of(a, b).cutoff));
    }
    if (model.tail && !std::isfinite(model.tail_of(a, b, dimension).virial)) {
      throw InputError(fmt::format(
          "{} has no tail correction: beyond the cutoff it must be finite, and fall faster than "
          "1/r^{}",
          energy, dimension));
    }
  });
}

}  // namespace loup
