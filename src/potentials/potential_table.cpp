#include "potentials/potential_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/archive_items.hpp"
#include "formula/value.hpp"

namespace loup {
namespace {

using Numbers = std::vector<double>;

double secant(const Numbers& x, const Numbers& y, std::size_t k) {
  return (y[k + 1] - y[k]) / (x[k + 1] - x[k]);
}

/// The slopes at both ends, from a parabola through the three rows there.
std::array<double, 2> end_slopes(const Numbers& x, const Numbers& y) {
  const std::size_t n = x.size() - 1;
  const double low = secant(x, y, 0), high = secant(x, y, n - 1);
  if (n == 1) return {low, high};
  return {low + (low - secant(x, y, 1)) * (x[1] - x[0]) / (x[2] - x[0]),
          high + (high - secant(x, y, n - 2)) * (x[n] - x[n - 1]) / (x[n] - x[n - 2])};
}

/// The second derivatives of the cubic spline with the given slopes at its ends. They solve a
/// tridiagonal system, which says that the slope is continuous at each row.
Numbers spline_bends(const Numbers& x, const Numbers& y, const std::array<double, 2>& slopes) {
  const std::size_t n = x.size() - 1;
  Numbers bend(n + 1), upper(n + 1);
  for (std::size_t k = 0; k <= n; ++k) {
    const double before = k > 0 ? x[k] - x[k - 1] : 0, after = k < n ? x[k + 1] - x[k] : 0;
    const double turn =
        (k < n ? secant(x, y, k) : slopes[1]) - (k > 0 ? secant(x, y, k - 1) : slopes[0]);
    const double pivot = 2 * (before + after) - (k > 0 ? before * upper[k - 1] : 0);
    upper[k] = after / pivot;
    bend[k] = (6 * turn - (k > 0 ? before * bend[k - 1] : 0)) / pivot;
  }
  for (std::size_t k = n; k-- > 0;) bend[k] -= upper[k] * bend[k + 1];
  return bend;
}

Dual spline_at(const Numbers& x, const Numbers& y, const Numbers& bend, std::size_t k, double at) {
  const double width = x[k + 1] - x[k], t = at - x[k];
  const double slope = secant(x, y, k) - width * (2 * bend[k] + bend[k + 1]) / 6;
  const double third = (bend[k + 1] - bend[k]) / width;
  return {y[k] + t * (slope + t * (bend[k] / 2 + t * third / 6)),
          slope + t * (bend[k] + t * third / 2)};
}

}  // namespace

void PotentialTable::Rows::state(Archive& archive) {
  archive_items(archive, point, energy, force, force_slopes);
}

PotentialTable::PotentialTable(Rows rows) : rows_(std::move(rows)) {
  const auto& [point, energy, force, force_slopes] = rows_;
  if (force.empty()) {
    energy_bend_ = spline_bends(point, energy, end_slopes(point, energy));
    return;
  }
  energy_bend_ = spline_bends(point, energy, {-force.front(), -force.back()});
  force_bend_ = spline_bends(point, force, force_slopes.value_or(end_slopes(point, force)));
}

PotentialValue PotentialTable::at(double point) const {
  const double rounding = 1e-14 * last();
  if (!(point >= first() - rounding && point <= last() + rounding)) return {NAN, NAN};
  const Numbers& x = rows_.point;
  const std::size_t k = std::upper_bound(x.begin() + 1, x.end() - 1, point) - x.begin() - 1;
  const Dual energy = spline_at(x, rows_.energy, energy_bend_, k, point);
  if (rows_.force.empty()) return {energy.value, -energy.slope};
  return {energy.value, spline_at(x, rows_.force, force_bend_, k, point).value};
}

/// Over an interval, the mean force is the fall of the energy over the width. The forces at its two
/// ends must enclose that mean, give or take their changes nearby and the rounding of the digits.
std::vector<std::size_t> PotentialTable::disagreeing_rows() const {
  const auto& [point, energy, force, force_slopes] = rows_;
  std::vector<std::size_t> found;
  // The last row is left out, because many tables set it to zero.
  for (std::size_t k = 0; k + 2 < force.size(); ++k) {
    const double mean = -secant(point, energy, k);
    const auto [low, high] = std::minmax({force[k], force[k + 1]});
    const double bend = std::abs(force[k] - 2 * force[k + 1] + force[k + 2]);
    const double slack = 0.01 * std::abs(mean) + bend +
                         (1e-6 + 1e-5 * std::abs(energy[k])) / (point[k + 1] - point[k]);
    if (mean < low - slack || mean > high + slack) found.push_back(k);
  }
  return found;
}

std::string PotentialTable::describe(const std::string& name) const {
  return fmt::format("[[{}]]\npoint = [{}]\nenergy = [{}]\nforce = [{}]\n", name,
                     fmt::join(rows_.point, ", "), fmt::join(rows_.energy, ", "),
                     fmt::join(rows_.force, ", "));
}

}  // namespace loup
