#include "system/region.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace loup {

Region block_region(const Vec3& low, const Vec3& high) {
  const auto contains = [low, high](const Vec3& point) {
    for (int k = 0; k < 3; ++k) {
      if (point[k] < low[k] || point[k] > high[k]) return false;
    }
    return true;
  };
  return {contains, low, high};
}

Region leaning_region(const Box& box, const Vec3& low, const Vec3& high) {
  Region block = block_region(low, high);
  if (!box.is_tilted()) return block;
  const auto contains = [box, upright = block.contains](const Vec3& point) {
    return upright(box.upright(point));
  };
  const Extent overhang = Box{.tilt = box.tilt}.bounds();
  return {contains, low + overhang.low, high + overhang.high};
}

Region prism_region(const Vec3& low, const Vec3& high, const Vec3& tilt) {
  Box cell{.origin = low, .edges = high - low, .tilt = tilt, .may_tilt = true};
  Box leaning = cell;  // an axis without ends has no part in the lean
  for (int k = 0; k < 3; ++k) {
    if (std::isinf(cell.edges[k])) leaning.origin[k] = leaning.edges[k] = 0;
  }
  Region region = leaning_region(leaning, low, high);
  region.cell = cell;
  return region;
}

Region sphere_region(const Vec3& centre, double radius) {
  const Vec3 reach(radius, radius, radius);
  return {[=](const Vec3& point) { return norm(point - centre) <= radius; }, centre - reach,
          centre + reach};
}

Region ellipsoid_region(const Vec3& centre, const Vec3& radii, int dimension) {
  const auto contains = [=](const Vec3& point) {
    double sum = 0;
    for (int k = 0; k < dimension; ++k) {
      if (point[k] != centre[k]) sum += std::pow((point[k] - centre[k]) / radii[k], 2);
    }
    return sum <= 1;
  };
  return {contains, centre - radii, centre + radii};
}

Region cylinder_region(int axis, const Vec3& centre, double radius, double low, double high) {
  Region region = sphere_region(centre, radius);
  region.low[axis] = low;
  region.high[axis] = high;
  region.contains = [=](const Vec3& point) {
    Vec3 across = point - centre;
    across[axis] = 0;
    return point[axis] >= low && point[axis] <= high && norm(across) <= radius;
  };
  return region;
}

Region cone_region(int axis, const Vec3& centre, const std::array<double, 2>& radii, double low,
                   double high) {
  Region region = cylinder_region(axis, centre, std::max(radii[0], radii[1]), low, high);
  region.contains = [=](const Vec3& point) {
    Vec3 across = point - centre;
    across[axis] = 0;
    const double radius = radii[0] + (point[axis] - low) * (radii[1] - radii[0]) / (high - low);
    return point[axis] >= low && point[axis] <= high && norm(across) <= radius;
  };
  return region;
}

Region plane_region(const Vec3& point, const Vec3& normal) {
  return {[=](const Vec3& place) { return dot(place - point, normal) >= 0; }};
}

Region union_of(std::vector<Region> parts) {
  Region whole;
  std::swap(whole.low, whole.high);
  for (const Region& part : parts) {
    for (int k = 0; k < 3; ++k) {
      whole.low[k] = std::min(whole.low[k], part.low[k]);
      whole.high[k] = std::max(whole.high[k], part.high[k]);
    }
  }
  whole.contains = [all = std::move(parts)](const Vec3& point) {
    return std::ranges::any_of(all, [&](const Region& part) { return part.contains(point); });
  };
  return whole;
}

Region intersection_of(std::vector<Region> parts) {
  Region shared;
  for (const Region& part : parts) {
    for (int k = 0; k < 3; ++k) {
      shared.low[k] = std::max(shared.low[k], part.low[k]);
      shared.high[k] = std::min(shared.high[k], part.high[k]);
    }
  }
  shared.contains = [all = std::move(parts)](const Vec3& point) {
    return std::ranges::all_of(all, [&](const Region& part) { return part.contains(point); });
  };
  return shared;
}

Region outside_of(Region region) {
  return {[inside = std::move(region.contains)](const Vec3& point) { return !inside(point); }};
}

}  // namespace loup
