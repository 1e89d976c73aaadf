#include "forces/pair_fit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace loup {
namespace {

/// The largest error of a piece, relative to the Envelope.
template <typename Real>
constexpr double kFitTolerance = sizeof(Real) == 4 ? 1e-5 : 1e-10;

/// Pairs closer than a 64th of the range are rare enough to be evaluated one by one.
constexpr int kMostDoublings = 12;
constexpr std::size_t kMostPieces = 1 << 20;  // of all shapes, for a finer fit than the coarsest

/// A shape at some values of s, with its force in the form that the fits have.
std::vector<PotentialValue> values_at(const PairShape& shape, std::span<const double> s) {
  std::vector<double> distances(s.size());
  std::vector<PotentialValue> values(s.size());
  for (std::size_t n = 0; n < s.size(); ++n) distances[n] = shape.range() * std::sqrt(s[n]);
  shape.at(distances, values);
  for (std::size_t n = 0; n < s.size(); ++n)
    values[n].force = s[n] > 0 ? values[n].force * shape.range() / std::sqrt(s[n]) : 0;
  return values;
}

/// The size against which an error at some distance counts. It is the largest value that a pair has
/// met on its way in. Where a potential fades out, or lies beyond a well, it is at least a tenth of
/// the values a little further in, or of the attraction, because other pairs will have those.
class Envelope {
 public:
  Envelope(const PairShape& shape, int doublings) {
    for (int n = 0; n < doublings * kPerDoubling; ++n)
      points.push_back(std::exp2(-(n + 0.5) / kPerDoubling));
    values = values_at(shape, points);
    PotentialValue most, attraction;
    for (const PotentialValue& value : values) {
      most = {std::fmax(most.energy, std::abs(value.energy)),
              std::fmax(most.force, std::abs(value.force))};
      sizes_.push_back(most);
    }
    // An attraction counts only if it ends in a well, and does not grow without bound.
    for (std::size_t n = 1; n < values.size() && attraction.force == 0; ++n) {
      if (values[n - 1].force < 0 && values[n].force >= 0) attraction = sizes_[n - 1];
    }
    for (std::size_t n = 0; n < sizes_.size(); ++n) {
      const PotentialValue& inner = sizes_[std::min(n + kPerDoubling / 4, sizes_.size() - 1)];
      sizes_[n] = {std::max({sizes_[n].energy, inner.energy / 10, attraction.energy / 10}),
                   std::max({sizes_[n].force, inner.force / 10, attraction.force / 10})};
    }
  }

  [[nodiscard]] bool allows(double s, const PotentialValue& fitted, const PotentialValue& exact,
                            double tolerance) const {
    const double place =
        std::clamp(-std::log2(s) * kPerDoubling, 0.0, static_cast<double>(sizes_.size() - 1));
    const PotentialValue& size = sizes_[static_cast<std::size_t>(place)];
    return std::abs(fitted.force - exact.force) <= tolerance * size.force &&
           std::abs(fitted.energy - exact.energy) <= tolerance * size.energy;
  }

  std::vector<double> points;  // values of s, falling from 1
  std::vector<PotentialValue> values;

 private:
  static constexpr int kPerDoubling = 32;
  std::vector<PotentialValue> sizes_;
};

/// Interpolation at Chebyshev's nodes, which is nearly the best that a polynomial can do. Its error
/// is largest halfway between the nodes and at the two ends, so it is checked there.
class Interpolation {
 public:
  using Polynomial = std::array<PotentialValue, RegisterFit::kMostTerms>;

  /// For polynomials of t from `low` to `low + 1`.
  Interpolation(std::size_t terms, double low) : terms_(terms) {
    for (std::size_t n = 0; n <= 2 * terms; ++n) {
      const double angle =
          std::numbers::pi * static_cast<double>(n) / static_cast<double>(2 * terms);
      points.push_back(low + (1 - std::cos(angle)) / 2);
    }
  }

  /// `values` are those at all `points`. It takes divided differences, and multiplies them out.
  [[nodiscard]] Polynomial through(const PotentialValue* values) const {
    Polynomial c{};
    const auto node = [&](std::size_t k) { return points[2 * k + 1]; };
    for (std::size_t k = 0; k < terms_; ++k) c[k] = values[2 * k + 1];
    for (std::size_t order = 1; order < terms_; ++order) {
      for (std::size_t k = terms_ - 1; k >= order; --k) {
        const double width = node(k) - node(k - order);
        c[k] = {(c[k].energy - c[k - 1].energy) / width, (c[k].force - c[k - 1].force) / width};
      }
    }
    for (std::size_t first = terms_ - 1; first-- > 0;) {
      for (std::size_t k = first; k + 1 < terms_; ++k) {
        c[k].energy -= node(first) * c[k + 1].energy;
        c[k].force -= node(first) * c[k + 1].force;
      }
    }
    return c;
  }

  [[nodiscard]] PotentialValue at(const Polynomial& c, double t) const {
    PotentialValue sum;
    for (std::size_t k = terms_; k-- > 0;)
      sum = {sum.energy * t + c[k].energy, sum.force * t + c[k].force};
    return sum;
  }

  /// `s` and `values` are those at all `points`.
  [[nodiscard]] bool is_accurate(const Polynomial& c, const double* s, const PotentialValue* values,
                                 const Envelope& envelope, double tolerance) const {
    for (std::size_t n = 0; n < points.size(); n += 2) {
      if (!envelope.allows(s[n], at(c, points[n]), values[n], tolerance)) return false;
    }
    return true;
  }

  std::vector<double> points;  // the odd ones are the nodes

 private:
  std::size_t terms_;
};

/// Fills the pieces of one shape, and returns how many of those outside its core have no fit.
template <typename Real>
std::size_t fit_in_memory(PairFit<Real>& fit, std::size_t number, const Envelope& envelope,
                          double core) {
  using Bits = typename PairFit<Real>::Bits;
  constexpr std::size_t kTerms = PairFit<Real>::kTerms;
  const Interpolation interpolation(kTerms, 0);
  const auto start_of = [&](std::size_t piece) -> double {
    return std::bit_cast<Real>(
        static_cast<Bits>(std::bit_cast<Bits>(fit.least) + (Bits(piece) << fit.shift)));
  };
  std::vector<double> s;
  for (std::size_t piece = 0; piece < fit.pieces; ++piece) {
    for (const double t : interpolation.points)
      s.push_back(std::lerp(start_of(piece), start_of(piece + 1), t));
  }
  const std::vector<PotentialValue> values = values_at(fit.shapes[number], s);
  std::size_t gaps = 0;
  for (std::size_t piece = 0; piece < fit.pieces; ++piece) {
    const std::size_t first = piece * interpolation.points.size();
    const Interpolation::Polynomial c = interpolation.through(&values[first]);
    bool is_good = piece > 0 && interpolation.is_accurate(c, &s[first], &values[first], envelope,
                                                          kFitTolerance<Real>);
    Real* force = &fit.force[(number * fit.pieces + piece) * kTerms];
    Real* energy = &fit.energy[(number * fit.pieces + piece) * kTerms];
    const double per_width = 1 / (start_of(piece + 1) - start_of(piece));
    double factor = 1;
    for (std::size_t k = 0; k < kTerms; ++k, factor *= per_width) {
      force[k] = static_cast<Real>(c[k].force * factor);
      energy[k] = static_cast<Real>(c[k].energy * factor);
      is_good = is_good && std::isfinite(force[k] + energy[k]);
    }
    if (!is_good) force[0] = std::numeric_limits<Real>::quiet_NaN();
    if (!is_good && piece > 0 && start_of(piece) > core) ++gaps;
  }
  return gaps;
}

/// Fits from s = `most` down to `least`, with x running from `first` - 1/2 over `lanes` pieces. The
/// larger `first` is, the more nearly x is linear in s.
RegisterFit try_registers(const PairShape& shape, const Envelope& envelope, std::size_t lanes,
                          std::size_t terms, double least, double most, std::size_t first) {
  // The margin keeps rounding from taking a pair out of the first or the last piece.
  const double low = static_cast<double>(first) - 0.499;
  const double high = static_cast<double>(first + lanes) - 0.501;
  const double offset = (low * most - high * least) / (high - low);
  RegisterFit fit{terms,
                  static_cast<float>(low * (most + offset)),
                  static_cast<float>(offset),
                  static_cast<float>(least + offset),
                  static_cast<float>(most + offset),
                  most < 1};
  const Interpolation interpolation(terms, -0.5);
  std::array<Interpolation::Polynomial, RegisterFit::kMostLanes> pieces;
  std::vector<double> s(interpolation.points.size());
  for (std::size_t piece = first; piece < first + lanes; ++piece) {
    for (std::size_t n = 0; n < s.size(); ++n) {
      const double x = static_cast<double>(piece) + interpolation.points[n];
      s[n] = std::clamp(fit.numerator / x - fit.offset, least, most);
    }
    const std::vector<PotentialValue> values = values_at(shape, s);
    const Interpolation::Polynomial& c = pieces[piece % lanes] =
        interpolation.through(values.data());
    for (std::size_t n = 0; n < s.size(); n += 2) {
      const double t = fit.numerator / (s[n] + fit.offset) - static_cast<double>(piece);
      if (!envelope.allows(s[n], interpolation.at(c, t), values[n], kFitTolerance<float>))
        return {};
    }
    for (std::size_t k = 0; k < terms; ++k) {
      fit.force[k][piece % lanes] = static_cast<float>(c[k].force);
      fit.energy[k][piece % lanes] = static_cast<float>(c[k].energy);
    }
  }
  // These pieces are wide, so a narrow bump could hide between their points.
  for (std::size_t n = 0; n < envelope.points.size() && envelope.points[n] > least; ++n) {
    if (envelope.points[n] > most) continue;
    const double x = fit.numerator / (envelope.points[n] + fit.offset), piece = std::round(x);
    const PotentialValue fitted =
        interpolation.at(pieces[static_cast<std::size_t>(piece) % lanes], x - piece);
    if (!envelope.allows(envelope.points[n], fitted, envelope.values[n], kFitTolerance<float>))
      return {};
  }
  return fit;
}

/// Takes the first fit that is accurate. It prefers few terms, and a reach far up the core.
RegisterFit fit_in_registers(const PairShape& shape, const Envelope& envelope, std::size_t lanes) {
  struct Goal {
    std::size_t terms;
    double energy, distance;  // it must reach one of these, in epsilon and sigma
  };
  constexpr std::array kGoals{
      Goal{RegisterFit::kFewTerms, 100, 0.1}, Goal{RegisterFit::kFewTerms, 25, 0.3},
      Goal{RegisterFit::kMostTerms, 100, 0.1}, Goal{RegisterFit::kMostTerms, 25, 0.3},
      Goal{RegisterFit::kMostTerms, 10, 0.5}};
  for (const double most : {1.0, 0.996, 0.992}) {
    for (const auto [terms, energy, distance] : kGoals) {
      const double least = std::pow(std::max(shape.wall(energy), distance) / shape.range(), 2);
      if (least > 0.9) continue;
      for (const std::size_t first : {1, 2, 3, 4, 6, 9, 14, 24}) {
        const RegisterFit fit = try_registers(shape, envelope, lanes, terms, least, most, first);
        if (fit.terms > 0) return fit;
      }
    }
  }
  return {};
}

}  // namespace

template <typename Real>
PairFit<Real>::PairFit(std::vector<PairShape> its_shapes, std::size_t lanes)
    : shapes(std::move(its_shapes)) {
  std::vector<double> cores;  // as values of s
  for (const PairShape& shape : shapes)
    cores.push_back(std::pow(shape.wall(PairShape::kCoreEnergy) / shape.range(), 2));
  const double deepest = std::max(std::ranges::min(cores), std::exp2(-kMostDoublings));
  const int doublings = std::max(1, static_cast<int>(std::ceil(-std::log2(deepest))));

  // A kink leaves a gap in any fit, but many gaps call for finer pieces.
  for (int bits = 6;; bits += 2) {
    shift = std::numeric_limits<Real>::digits - 1 - bits;
    pieces = (std::size_t{1} << bits) * doublings + 1;
    least = std::bit_cast<Real>(static_cast<Bits>(
        std::bit_cast<Bits>(std::ldexp(Real{1}, -doublings)) - (Bits{1} << shift)));
    force.reset(shapes.size() * pieces * kTerms);
    energy.reset(force.size());
    std::size_t most_gaps = 0;
    for (std::size_t number = 0; number < shapes.size(); ++number) {
      const Envelope envelope(shapes[number], doublings);
      most_gaps = std::max(most_gaps, fit_in_memory(*this, number, envelope, 1.1 * cores[number]));
    }
    if (most_gaps <= (std::size_t{1} << bits) / 8 || bits == 10 ||
        4 * pieces * shapes.size() > kMostPieces)
      break;
  }
  if (lanes > 0 && shapes.size() == 1)
    in_registers = fit_in_registers(shapes[0], Envelope(shapes[0], doublings), lanes);
}

template <typename Real>
void PairFit<Real>::fill_gaps(std::span<const Real> s, const Bits* first_pieces, Real* forces,
                              Real* energies) const {
  // A minimiser may start from particles so close that their force is too large for a float.
  constexpr double kLargest = std::numeric_limits<Real>::max() / 1e4;
  for (std::size_t lane = 0; lane < s.size(); ++lane) {
    if (!std::isnan(forces[lane])) continue;
    const PairShape& shape = shapes[first_pieces[lane] / pieces];
    const double distance = std::sqrt(static_cast<double>(s[lane]));
    const PotentialValue value = shape.at(distance * shape.range());
    const double over_r = distance > 0 ? value.force * shape.range() / distance : 0;
    if (!std::isfinite(value.energy + over_r))
      throw UndefinedPair("two particles are at a distance for which their potential has no value");
    forces[lane] = static_cast<Real>(std::clamp(over_r, -kLargest, kLargest));
    energies[lane] = static_cast<Real>(std::clamp(value.energy, -kLargest, kLargest));
  }
}

template struct PairFit<float>;
template struct PairFit<double>;

}  // namespace loup
