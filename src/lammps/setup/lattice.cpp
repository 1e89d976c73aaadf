#include "lammps/setup/lattice.hpp"

#include <algorithm>
#include <cmath>

#include "core/machine.hpp"
#include "lammps/session.hpp"

namespace loup::lammps {
namespace {

using Matrix = LatticeSetting::Matrix;

struct Style {
  int dimension;  // 0 for either
  Vec3 edges;
  std::vector<Vec3> basis;
};

const std::map<std::string, Style> kStyles{
    {"sc", {3, {1, 1, 1}, {{}}}},
    {"bcc", {3, {1, 1, 1}, {{}, {0.5, 0.5, 0.5}}}},
    {"fcc", {3, {1, 1, 1}, {{}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}}},
    {"hcp",
     {3,
      {1, std::sqrt(3.0), std::sqrt(8.0 / 3)},
      {{}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}}}},
    {"diamond",
     {3,
      {1, 1, 1},
      {{},
       {0, 0.5, 0.5},
       {0.5, 0, 0.5},
       {0.5, 0.5, 0},
       {0.25, 0.25, 0.25},
       {0.25, 0.75, 0.75},
       {0.75, 0.25, 0.75},
       {0.75, 0.75, 0.25}}}},
    {"sq", {2, {1, 1, 1}, {{}}}},
    {"sq2", {2, {1, 1, 1}, {{}, {0.5, 0.5, 0}}}},
    {"hex", {2, {1, std::sqrt(3.0), 1}, {{}, {0.5, 0.5, 0}}}},
    {"custom", {0, {1, 1, 1}, {}}},
};

double determinant(const Matrix& m) { return dot(m[0], cross(m[1], m[2])); }

/// The bounds of what `map` makes of a block's corners.
template <class Map>
Region bounds_of(const Vec3& low, const Vec3& high, const Map& map) {
  std::vector<Region> corners;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 point;
    for (int k = 0; k < 3; ++k) point[k] = (corner >> k & 1) != 0 ? high[k] : low[k];
    corners.push_back(block_region(map(point), map(point)));
  }
  return union_of(corners);
}

void read_cell(const Args& args, LatticeSetting& lattice) {
  for (const Argument& option : args.all) {
    if (option.name == "orient") {
      if (norm(option.vector(1)) == 0) fail("orient needs a direction");
      lattice.orientation[option.axis()] = option.vector(1) * (1 / norm(option.vector(1)));
    }
    if (option.name != "basis" && !option.name.starts_with('a')) continue;
    if (!args["STYLE"].is("custom")) fail("{} needs the style custom", option.name);
    (option.name == "basis" ? lattice.basis.emplace_back() : lattice.edges[option.name[1] - '1']) =
        option.vector();
  }
  if (lattice.basis.empty() || determinant(lattice.edges) == 0)
    fail("the lattice needs a basis and a volume");
  for (const Vec3& site : lattice.basis) {
    if (std::ranges::min(site) < 0 || std::ranges::max(site) >= 1)
      fail("a basis must lie from 0 to below 1");
  }
  if (determinant(lattice.orientation) < 1 - 1e-12)
    fail("the orient vectors must be orthogonal and right-handed");
}

void define(Session& session, const Args& args) {
  const double size = args["SCALE"].positive();
  if (args["STYLE"].is("none")) {
    session.lattice = {.spacing = {size, size, size}};
    return;
  }
  const Style& style = kStyles.at(args["STYLE"].text());
  const int dimension = session.world.dimension();
  if (style.dimension != 0 && style.dimension != dimension)
    fail("this lattice needs dimension {}", style.dimension);
  LatticeSetting lattice{style.basis};
  for (int k = 0; k < 3; ++k) lattice.edges[k][k] = style.edges[k];
  read_cell(args, lattice);
  const double density =
      static_cast<double>(lattice.basis.size()) / std::abs(determinant(lattice.edges));
  lattice.scale = session.units.name == "lj" ? std::pow(density / size, 1.0 / dimension) : size;
  const Region cell =
      bounds_of({}, {1, 1, 1}, [&](const Vec3& corner) { return lattice.point(corner); });
  lattice.spacing =
      args["spacing"] ? args["spacing"].vector() * lattice.scale : cell.high - cell.low;
  if (args["origin"]) lattice.origin = scaled(args["origin"].vector(), lattice.spacing);
  if (dimension == 2 && std::ranges::any_of(lattice.basis, [&](const Vec3& site) {
        return lattice.point(site + Vec3(1, 2, 0))[2] != 0;
      })) {
    fail("in two dimensions the lattice must lie in the plane z = 0");
  }
  session.lattice = lattice;
  session.shell.log.say(fmt::format("Lattice spacing in x,y,z = {:.8} {:.8} {:.8}",
                                    lattice.spacing[0], lattice.spacing[1], lattice.spacing[2]));
}

}  // namespace

Vec3 LatticeSetting::point(const Vec3& cells) const {
  const Vec3 upright = (cells[0] * edges[0] + cells[1] * edges[1] + cells[2] * edges[2]) * scale;
  return Vec3(dot(orientation[0], upright), dot(orientation[1], upright),
              dot(orientation[2], upright)) +
         origin;
}

void LatticeSetting::for_each_site(
    const Region& region, int dimension,
    const std::function<void(const Vec3&, std::size_t)>& visit) const {
  if (basis.empty()) fail("there is no lattice");
  if (std::ranges::min(region.high - region.low) < 0) return;
  Matrix cell;
  for (int k = 0; k < 3; ++k) cell[k] = point(kIdentity[k]) - origin;
  const Region span = bounds_of(region.low, region.high, [&](const Vec3& corner) {
    const Vec3 r = corner - origin;
    return Vec3(determinant({r, cell[1], cell[2]}), determinant({cell[0], r, cell[2]}),
                determinant({cell[0], cell[1], r})) *
           (1 / determinant(cell));
  });
  auto sites = static_cast<double>(basis.size());
  std::array<Range, 3> cells{};
  for (int k = 0; k < dimension; ++k) {
    cells[k] = {whole(std::floor(span.low[k] - 1e-9)), whole(std::floor(span.high[k] + 1e-9))};
    sites *= static_cast<double>(cells[k].last - cells[k].first + 1);
  }
  require_memory(sites * sizeof(Vec3), fmt::format("{:.3g} lattice sites", sites));
  for (std::int64_t z = cells[2].first; z <= cells[2].last; ++z) {
    for (std::int64_t y = cells[1].first; y <= cells[1].last; ++y) {
      for (std::int64_t x = cells[0].first; x <= cells[0].last; ++x) {
        const Vec3 corner(static_cast<double>(x), static_cast<double>(y), static_cast<double>(z));
        for (std::size_t b = 0; b < basis.size(); ++b) {
          if (const Vec3 site = point(corner + basis[b]); region.contains(site)) visit(site, b);
        }
      }
    }
  }
}

Commands lattice_commands() {
  return {
      {"lattice STYLE=none,sc,bcc,fcc,hcp,diamond,sq,sq2,hex,custom SCALE | origin:3 orient:4 "
       "spacing:3 a1:3 a2:3 a3:3 basis:3",
       define},
  };
}

}  // namespace loup::lammps
