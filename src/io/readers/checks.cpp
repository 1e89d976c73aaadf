#include "io/readers/checks.hpp"

#include <cmath>

#include "core/machine.hpp"

namespace loup::readers {

std::int64_t read_particle_count(const LineReader& lines) {
  const std::int64_t count = lines.integer(0, "the number of particles");
  if (count < 1) lines.fail("the number of particles is {}; it must be at least 1", count);
  return count;
}

void require_memory_for(const LineReader& lines, std::int64_t count) {
  require_memory(kRunBytesPerParticle * static_cast<double>(count),
                 fmt::format("{}: {} particles", lines.where(), count));
}

double read_mass(const LineReader& lines, std::size_t column) {
  const double mass = lines.real(column, "the mass");
  if (mass <= 0) lines.fail("the mass is {}; it must be positive", mass);
  return mass;
}

Vec3 read_vector(const LineReader& lines, std::size_t first_column, std::string_view what) {
  return {lines.real(first_column, what), lines.real(first_column + 1, what),
          lines.real(first_column + 2, what)};
}

double edge_between(const LineReader& lines, double low, double high) {
  if (high < low || !std::isfinite(high - low)) {
    lines.fail("the box runs from {} to {}; give the lower bound, then the upper", low, high);
  }
  return high - low;
}

void require_no_tilt(const LineReader& lines, double tilt, double edge) {
  // A cell built from lengths and angles has tilts of edge * cos(90 degrees), near 1e-16 * edge.
  if (std::abs(tilt) <= 1e-14 * std::abs(edge)) return;
  lines.fail("the box is tilted (triclinic) by {}; loup needs an orthogonal box along x, y and z",
             tilt);
}

double edge_along(const LineReader& lines, const Vec3& cell_vector, std::size_t axis) {
  const double edge = cell_vector[axis];
  require_no_tilt(lines, cell_vector[(axis + 1) % 3], edge);
  require_no_tilt(lines, cell_vector[(axis + 2) % 3], edge);
  if (edge < 0) lines.fail("the box edge along {} is {}; make it positive", kAxisNames[axis], edge);
  return edge;
}

std::string known_units(const LineReader& lines, std::string_view name) {
  std::string units = lower_case(name);
  if (units != "lj" && units != "real" && units != "metal") {
    lines.fail("the file is in {} units; convert it to lj, real or metal", excerpt(name));
  }
  return units;
}

}  // namespace loup::readers
