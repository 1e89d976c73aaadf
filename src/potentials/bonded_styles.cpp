// The potentials of bonds, angles and dihedrals that have a name. BondedStyle says what each field
// means. The bonds that bond_kernels.cpp lists run through a loop of their own.

#include "potentials/bonded_style.hpp"
#include "potentials/style_list.hpp"

namespace loup {
namespace {

std::vector<BondedStyle> declare_bonded_styles() {
  using enum Parameter::Sign;
  const Parameter stiffness{"k", {.energy = 1, .length = -2}, kPositive};
  const Parameter length{"length", {.length = 1}, kNotNegative};
  const Parameter k{"k", {.energy = 1}};
  const Parameter theta0{"theta0", {}, kNotNegative};
  const auto energy = [](const char* name) {
    return Parameter{.name = name, .dimension = {.energy = 1}, .fallback = 0};
  };
  // clang-format off
  return {
      {kBonds, "harmonic", "k/2*(r - length)^2", {stiffness, length}, "harmonic", 2},
      {kBonds, "fene",
       "-k/2*length^2*ln(1 - (r/length)^2)"
       " + ternary(r < 2^(1/6)*sigma, 4*epsilon*((sigma/r)^12 - (sigma/r)^6) + epsilon, 0)",
       {stiffness, length, {"epsilon", {.energy = 1}, kNotNegative, Parameter::kUnmixed, 0},
        {"sigma", {.length = 1}, kPositive, Parameter::kUnmixed, 1}},
       "fene", 1, "length > 0"},
      {kBonds, "morse", "depth*(1 - exp(-a*(r - length)))^2",
       {{"depth", {.energy = 1}, kNotNegative}, {"a", {.length = -1}, kPositive}, length}, "morse"},
      {kBonds, "table", "", {}, "table"},

      {kAngles, "harmonic", "k/2*(theta - theta0*pi/180)^2", {k, theta0}, "harmonic", 2},
      {kAngles, "cosine", "k*(1 + cos_theta)", {k}, "cosine"},
      {kAngles, "cosine-squared", "k/2*(cos_theta - cos(theta0*pi/180))^2", {k, theta0},
       "cosine/squared", 2},
      {kAngles, "cosine-delta", "k*(1 - cos(theta - theta0*pi/180))", {k, theta0}, "cosine/delta"},
      {kAngles, "table", "", {}, "table"},

      {kDihedrals, "harmonic", "k*(1 + d*cos(n*phi))", {k, {"d"}, {"n", {}, kNotNegative}},
       "harmonic", 1, "abs(d) == 1 && n == round(n)"},
      {kDihedrals, "opls",
       "(1 + cos_phi)*(k1/2 + k3/2*(2*cos_phi - 1)^2 + (1 - cos_phi)*(k2 + 4*k4*cos_phi^2))",
       {energy("k1"), energy("k2"), energy("k3"), energy("k4")}, "opls"},
      {kDihedrals, "multi-harmonic", "a1 + cos_phi*(a2 + cos_phi*(a3 + cos_phi*(a4 + cos_phi*a5)))",
       {energy("a1"), energy("a2"), energy("a3"), energy("a4"), energy("a5")}, "multi/harmonic"},
  };
  // clang-format on
}

}  // namespace

const std::vector<BondedStylePointer>& bonded_styles() {
  static const auto styles = compile_styles(declare_bonded_styles());
  return styles;
}

}  // namespace loup
