#include "simulation/step_series.hpp"

#include <cmath>
#include <cstdint>

#include "loup/error.hpp"
#include "simulation/observer.hpp"

namespace loup {
namespace {

void require_log_series(double start, double count, double factor) {
  constexpr double kMostPerFactor = 1e6;
  if (!(start >= 1 && count >= 1 && count <= kMostPerFactor && factor >= 2))
    throw InputError("logfreq needs a start, a count up to a million, and a factor above 1");
}

}  // namespace

double next_staggered(double step, double period, double offset) {
  const double last = std::floor(step / period) * period;
  return last + (step < last + offset ? offset : period);
}

double next_log_multiple(double step, double start, double count, double factor) {
  require_log_series(start, count, factor);
  if (step < start) return start;
  double lower = start;
  while (lower * factor <= step) lower *= factor;
  const double k = std::floor(step / lower);
  return k < count ? (k + 1) * lower : lower * factor;
}

double next_log_even(double step, double start, double count, double factor) {
  require_log_series(start, count, factor);
  // Adding the gaps one by one rounds as LAMMPS does, which moves some steps by one.
  double next = start, gap = start * (factor - 1) / count;
  for (std::int64_t taken = 1; next <= step; ++taken) {
    next += gap;
    if (taken % static_cast<std::int64_t>(count) == 0) gap *= factor;
  }
  return std::ceil(next);
}

double next_in_stride(double step, double first, double last, double gap) {
  if (step < first) return first;
  const double next = first + (std::floor((step - first) / gap) + 1) * gap;
  return next > last ? static_cast<double>(kNever) : next;
}

}  // namespace loup
