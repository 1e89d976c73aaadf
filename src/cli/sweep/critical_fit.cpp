// The gap between the densities, to the power 1/β, is a straight line that reaches 0 at Tc. So both
// laws are fitted by weighted linear regression, and errors follow from the lines' being linear in
// their data.

#include "cli/sweep/critical_fit.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace loup::cli {
namespace {

constexpr double kIsingExponent2d = 0.125;
constexpr double kIsingExponent3d = 0.3264;

class WeightedLine {
 public:
  WeightedLine(std::span<const Coexistence> points, const std::vector<Estimate>& y) {
    for (std::size_t k = 0; k < y.size(); ++k) {
      weight_.push_back(1 / (y[k].error * y[k].error));
      total_ += weight_[k];
      mean_x_ += weight_[k] * points[k].temperature;
      mean_y_ += weight_[k] * y[k].value;
    }
    mean_x_ /= total_;
    mean_y_ /= total_;
    for (std::size_t k = 0; k < y.size(); ++k) {
      offset_.push_back(points[k].temperature - mean_x_);
      spread_ += weight_[k] * offset_[k] * offset_[k];
      slope_ += weight_[k] * offset_[k] * (y[k].value - mean_y_);
    }
    slope_ /= spread_;
    double chi_squared = 0;
    for (std::size_t k = 0; k < y.size(); ++k)
      chi_squared += weight_[k] * std::pow(y[k].value - at(points[k].temperature), 2);
    widening_ = std::sqrt(std::max(1.0, chi_squared / static_cast<double>(y.size() - 2)));
  }

  [[nodiscard]] double slope() const { return slope_; }
  [[nodiscard]] double at(double x) const { return mean_y_ + slope_ * (x - mean_x_); }
  [[nodiscard]] double root() const { return mean_x_ - mean_y_ / slope_; }

  /// How much the line moves at `x` for an error of 1 in one point. That is widened if the points
  /// scatter about the line by more than their errors.
  [[nodiscard]] double response(double x, std::size_t point) const {
    return widening_ * weight_[point] * (1 / total_ + offset_[point] * (x - mean_x_) / spread_);
  }

 private:
  std::vector<double> weight_;
  std::vector<double> offset_;  // of each x from the mean
  double total_ = 0;
  double mean_x_ = 0;
  double mean_y_ = 0;
  double spread_ = 0;
  double slope_ = 0;
  double widening_ = 1;
};

/// If an error is unknown, all get the same tiny one, and the scatter then sets their size.
std::vector<Coexistence> with_usable_errors(std::span<const Coexistence> given) {
  constexpr double kTinyShare = 1e-9;
  std::vector<Coexistence> points(given.begin(), given.end());
  if (std::ranges::all_of(points, [](const Coexistence& point) {
        return point.liquid.error > 0 && point.vapour.error >= 0;
      }))
    return points;
  for (Coexistence& point : points)
    point.liquid.error = point.vapour.error = kTinyShare * given[0].liquid.value;
  return points;
}

}  // namespace

std::optional<CriticalFit> fit_critical_point(std::span<const Coexistence> given, int dimension) {
  const std::vector<Coexistence> points = with_usable_errors(given);
  const double exponent = dimension == 2 ? kIsingExponent2d : kIsingExponent3d;
  std::vector<Estimate> powers;
  std::vector<double> derivatives;  // of each power by its gap
  std::vector<Estimate> diameters;
  for (const auto& [temperature, liquid, vapour] : points) {
    const double gap = liquid.value - vapour.value;
    const double error = std::hypot(liquid.error, vapour.error);
    const double power = std::pow(gap, 1 / exponent);
    derivatives.push_back(power / (exponent * gap));
    powers.push_back({power, derivatives.back() * error});
    diameters.push_back({(liquid.value + vapour.value) / 2, error / 2});
  }
  const WeightedLine scaling(points, powers);
  const WeightedLine diameter(points, diameters);
  if (!(scaling.slope() < 0)) return {};

  const double critical = scaling.root();
  CriticalFit fit{{critical, 0},
                  {diameter.at(critical), 0},
                  exponent,
                  std::pow(-scaling.slope(), exponent),
                  -diameter.slope()};
  for (std::size_t k = 0; k < points.size(); ++k) {
    for (const double change : {points[k].liquid.error, -points[k].vapour.error}) {
      const double shift =
          -scaling.response(critical, k) * derivatives[k] * change / scaling.slope();
      const double rise = diameter.response(critical, k) * std::abs(change) / 2;
      fit.temperature.error = std::hypot(fit.temperature.error, shift);
      fit.density.error = std::hypot(fit.density.error, rise + diameter.slope() * shift);
    }
  }
  return fit;
}

}  // namespace loup::cli
