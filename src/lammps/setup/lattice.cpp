#include "lammps/setup/lattice.hpp"

#include <algorithm>
#include <cmath>

#include "lammps/session.hpp"
#include "system/lattice.hpp"

namespace loup::lammps {
namespace {

constexpr auto determinant = OrientedLattice::determinant;

/// A dimension of 0 stands for either.
Lattice lattice_of_style(const std::string& style) {
  const auto named = [](std::string_view name) {
    return *std::ranges::find(lattices(), name, &Lattice::name);
  };
  if (style == "custom") return {"", 0, {1, 1, 1}};
  if (style == "sq2") return {"", 2, {1, 1, 1}, {{}, {0.5, 0.5, 0}}};
  if (style != "diamond")
    return named(style == "sq" ? "square" : style == "hex" ? "hexagonal" : style);
  Lattice diamond{"", 3, {1, 1, 1}, {{}, {0, 0.5, 0.5}, {0.5, 0, 0.5}, {0.5, 0.5, 0}}};
  for (std::size_t b = 0; b < 4; ++b)
    diamond.basis.push_back(diamond.basis[b] + Vec3(0.25, 0.25, 0.25));
  return diamond;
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
    session.lattice = {{}, {size, size, size}};
    return;
  }
  const Lattice style = lattice_of_style(args["STYLE"].text());
  const int dimension = session.world.dimension();
  if (style.dimension != 0 && style.dimension != dimension)
    fail("this lattice needs dimension {}", style.dimension);
  LatticeSetting lattice{{style.basis}};
  for (int k = 0; k < dimension; ++k) lattice.edges[k][k] = style.shape[k];
  read_cell(args, lattice);
  const double density =
      static_cast<double>(lattice.basis.size()) / std::abs(determinant(lattice.edges));
  lattice.scale = session.units.name == "lj" ? std::pow(density / size, 1.0 / dimension) : size;
  lattice.spacing =
      args["spacing"] ? args["spacing"].vector() * lattice.scale : lattice.extent_of_cell();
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

Commands lattice_commands() {
  return {
      {"lattice STYLE=none,sc,bcc,fcc,hcp,diamond,sq,sq2,hex,custom SCALE | origin:3 orient:4 "
       "spacing:3 a1:3 a2:3 a3:3 basis:3",
       define},
  };
}

}  // namespace loup::lammps
