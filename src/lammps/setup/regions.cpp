#include <cmath>

#include "lammps/session.hpp"

namespace loup::lammps {
namespace {

void define(Session& session, const Args& args, Region region) {
  if (args["side"].is("out")) region = outside_of(std::move(region));
  if (!session.regions.emplace(args["ID"].text(), std::make_shared<const Region>(std::move(region)))
           .second) {
    fail("there is a region {} already", args["ID"].text());
  }
}

/// The two ends along an axis, from the words at `first`. They may be INF or EDGE, which for all
/// but a prism is a face of the block around a tilted box.
std::array<double, 2> ends_of(Session& session, const Args& args, std::size_t first, int axis) {
  const Argument& bounds = args["BOUNDS"];
  std::array<double, 2> ends{-Region::kFar, Region::kFar};
  for (std::size_t side = 0; side < 2; ++side) {
    const std::string& word = bounds.text(first + side);
    if (word == "EDGE") {
      const Box& box = session.world.box();
      const Extent faces = args["TILTS"] ? Extent{box.origin, box.upper_corner()} : box.bounds();
      ends[side] = (side == 0 ? faces.low : faces.high)[axis];
    } else if (word != "INF") {
      ends[side] = session.scale(args)[axis] * bounds.real(first + side);
    }
  }
  if (ends[0] > ends[1]) fail("the region's lower {} lies above its upper one", kAxisNames[axis]);
  return ends;
}

void block(Session& session, const Args& args) {
  Vec3 low, high;
  for (int k = 0; k < 3; ++k)
    std::tie(low[k], high[k]) = std::tuple_cat(ends_of(session, args, 2 * k, k));
  define(session, args, block_region(low, high));
}

void prism(Session& session, const Args& args) {
  Vec3 low, high, tilt;
  for (int k = 0; k < 3; ++k) {
    std::tie(low[k], high[k]) = std::tuple_cat(ends_of(session, args, 2 * k, k));
    if (low[k] == high[k]) fail("the prism has no length along {}", kAxisNames[k]);
  }
  for (int t = 0; t < 3; ++t) {
    const auto [along, across] = kTiltAxes[t];
    tilt[t] = args["TILTS"].real(t) * session.scale(args)[along];
    if (tilt[t] != 0 && std::isinf(high[across] - low[across]))
      fail("the tilt {} needs bounds without INF along {}", kShapeNames[3 + t], kAxisNames[across]);
  }
  define(session, args, prism_region(low, high, tilt));
}

void sphere(Session& session, const Args& args) {
  const Vec3 scale = session.scale(args);
  define(session, args,
         sphere_region(scaled(args["CENTRE"].vector(), scale),
                       args["RADIUS"].not_negative() * scale[0]));
}

void ellipsoid(Session& session, const Args& args) {
  const Vec3 scale = session.scale(args), centre = scaled(args["CENTRE"].vector(), scale);
  Vec3 radii;
  for (int k = 0; k < 3; ++k) radii[k] = args["RADII"].not_negative(k) * scale[k];
  define(session, args, ellipsoid_region(centre, radii, session.world.dimension()));
}

void cylinder_or_cone(Session& session, const Args& args) {
  const Vec3 scale = session.scale(args);
  const int axis = args["AXIS"].axis();
  const int first = axis == 0 ? 1 : 0;
  Vec3 centre;
  centre[first] = args["CENTRE"].real(0);
  centre[3 - axis - first] = args["CENTRE"].real(1);
  const auto [low, high] = ends_of(session, args, 0, axis);
  const double radius = args["RADIUS"].not_negative() * scale[first];
  if (args["cylinder"])
    return define(session, args, cylinder_region(axis, scaled(centre, scale), radius, low, high));
  if (!std::isfinite(high - low) || low == high)
    fail("a cone needs two different ends, and no INF");
  define(session, args,
         cone_region(axis, scaled(centre, scale),
                     {radius, args["RADIUS"].not_negative(1) * scale[first]}, low, high));
}

void plane(Session& session, const Args& args) {
  const Vec3 scale = session.scale(args);
  if (norm(args["NORMAL"].vector()) == 0) fail("the normal has no direction");
  define(
      session, args,
      plane_region(scaled(args["POINT"].vector(), scale), scaled(args["NORMAL"].vector(), scale)));
}

void combine_region(Session& session, const Args& args) {
  const Words& names = args["REGION"].words;
  if (args["N"].integer(1) != std::ssize(names))
    fail("N is {}, but {} words follow it", args["N"].text(), names.size());
  std::vector<Region> parts;
  for (const std::string& name : names) parts.push_back(session.region(name));
  define(session, args, args["STYLE"].is("union") ? union_of(parts) : intersection_of(parts));
}

void remove_region(Session& session, const Args& args) {
  static_cast<void>(session.region(args["ID"].text()));
  session.regions.erase(args["ID"].text());
}

}  // namespace

Commands region_commands() {
  const std::string keywords = " | side=in,out units=lattice,box";
  return {
      {"region ID block BOUNDS:6" + keywords, block},
      {"region ID prism BOUNDS:6 TILTS:3" + keywords, prism},
      {"region ID sphere CENTRE:3 RADIUS" + keywords, sphere},
      {"region ID ellipsoid CENTRE:3 RADII:3" + keywords, ellipsoid},
      {"region ID cylinder AXIS CENTRE:2 RADIUS BOUNDS:2" + keywords, cylinder_or_cone},
      {"region ID cone AXIS CENTRE:2 RADIUS:2 BOUNDS:2" + keywords, cylinder_or_cone},
      {"region ID plane POINT:3 NORMAL:3" + keywords, plane},
      {"region ID STYLE=union,intersect N REGION..." + keywords, combine_region},
      {"region ID delete", remove_region},
  };
}

}  // namespace loup::lammps
