// The pair potentials that have a name. PairStyle says what each field means.

#include "potentials/pair_style.hpp"
#include "potentials/style_list.hpp"

namespace loup {
namespace {

std::vector<PairStyle> declare_pair_styles() {
  using enum Parameter::Sign;
  using enum Parameter::Mix;
  const Parameter epsilon{"epsilon", {.energy = 1}, kNotNegative, kLikeEpsilon, 1};
  const Parameter sigma{"sigma", {.length = 1}, kPositive, kLikeSigma, 1};
  // clang-format off
  return {
      {.name = "lj",
       .energy = "4*epsilon*((sigma/r)^12 - (sigma/r)^6)",
       .parameters = {epsilon, sigma},
       .strength = "epsilon", .size = "sigma",
       .forms = {{"lj/cut", "cutoff", "epsilon sigma [cutoff]", /*has_tail=*/true},
                 {.name = "lj/smooth/linear", .settings = "cutoff",
                  .coefficients = "epsilon sigma [cutoff]", .truncation = Truncation::kForceShift},
                 {.name = "lj/cut/sphere", .settings = "cutoff", .coefficients = "epsilon [cutoff]",
                  .uses_diameters = true}}},
      {.name = "lj96",
       .energy = "4*epsilon*((sigma/r)^9 - (sigma/r)^6)",
       .parameters = {epsilon, sigma},
       .strength = "epsilon", .size = "sigma",
       .forms = {{"lj96/cut", "cutoff", "epsilon sigma [cutoff]", /*has_tail=*/true}}},
      {.name = "lj-expanded",
       .energy = "4*epsilon*((sigma/(r - delta))^12 - (sigma/(r - delta))^6)",
       .parameters = {epsilon, sigma, {"delta", {.length = 1}, kAny, kArithmetic}},
       .strength = "epsilon", .size = "sigma + delta", .range = "cutoff + delta",
       .forms = {{"lj/expand", "cutoff", "epsilon sigma delta [cutoff]", /*has_tail=*/true}}},
      {.name = "mie",
       .energy = "n/(n - m)*(n/m)^(m/(n - m))*epsilon*((sigma/r)^n - (sigma/r)^m)",
       .parameters = {epsilon, sigma, {"n", {}, kPositive, kLikeLength},
                      {"m", {}, kPositive, kLikeLength}},
       .strength = "epsilon", .size = "sigma", .condition = "n != m",
       .forms = {{"mie/cut", "cutoff", "epsilon sigma n m [cutoff]", /*has_tail=*/true,
                  "gamr=n gama=m"}}},
      {.name = "inverse-power",
       .energy = "epsilon*(sigma/r)^n",
       .parameters = {epsilon, sigma, {"n", {}, kPositive, kLikeLength}},
       .strength = "epsilon", .size = "sigma"},
      {.name = "morse",
       .energy = "depth*(exp(-2*a*(r - r0)) - 2*exp(-a*(r - r0)))",
       .parameters = {{"depth", {.energy = 1}}, {"a", {.length = -1}, kPositive},
                      {"r0", {.length = 1}, kNotNegative}},
       .strength = "depth", .size = "max(r0 - ln(2)/a, min(1/a, cutoff))",
       .forms = {{"morse", "cutoff", "depth a r0 [cutoff]", /*has_tail=*/false, "d0=depth alpha=a"}}},
      {.name = "yukawa",
       .energy = "A*exp(-kappa*r)/r",
       .parameters = {{"A", {.energy = 1, .length = 1}, kAny, kGeometric},
                      {"kappa", {.length = -1}, kNotNegative, kArithmetic}},
       .strength = "A/cutoff*2.5*exp(-kappa*cutoff/2.5)", .size = "cutoff/2.5",
       .forms = {{"yukawa", "kappa cutoff", "A [cutoff]", /*has_tail=*/false, "alpha=A"}}},
      {.name = "buckingham",
       .energy = "A*exp(-r/rho) - C/r^6",
       .parameters = {{"A", {.energy = 1}}, {"rho", {.length = 1}, kPositive},
                      {"C", {.energy = 1, .length = 6}}},
       .forms = {{"buck", "cutoff", "A rho C [cutoff]", /*has_tail=*/true}}},
      {.name = "gaussian",
       .energy = "epsilon*exp(-(r/sigma)^2)",
       .parameters = {{"epsilon", {.energy = 1}, kAny, kLikeEpsilon, 1}, sigma},
       .strength = "epsilon", .size = "sigma"},
      {.name = "gaussian-well",
       .energy = "-A*exp(-B*r^2)",
       .parameters = {{"A", {.energy = 1}, kAny, kLikeEpsilon},
                      {"B", {.length = -2}, kPositive, kInverseSquare}},
       .strength = "A", .size = "min(1/sqrt(B), cutoff)",
       .forms = {{"gauss", "cutoff", "A B [cutoff]"}}},
      {.name = "harmonic",
       .energy = "epsilon/2*(1 - r/sigma)^2",
       .parameters = {epsilon, sigma},
       .strength = "epsilon", .size = "sigma", .range = "sigma"},
      {.name = "harmonic-cut",
       .energy = "k*(cutoff - r)^2",
       .parameters = {{"k", {.energy = 1, .length = -2}, kNotNegative, kLikeEpsilon}},
       .strength = "k*cutoff^2", .size = "cutoff",
       .forms = {{"harmonic/cut", "", "k cutoff", /*has_tail=*/false, "cut=cutoff"}}},
      {.name = "hertzian",
       .energy = "epsilon/2.5*(1 - r/sigma)^2.5",
       .parameters = {epsilon, sigma},
       .strength = "epsilon", .size = "sigma", .range = "sigma"},
      {.name = "soft",
       .energy = "epsilon*(1 + cos(pi*r/cutoff))",
       .parameters = {{"epsilon", {.energy = 1}, kNotNegative, kGeometric, 1}},
       .strength = "epsilon", .size = "cutoff", .mixing = Mixing::kGeometric,
       .forms = {{"soft", "cutoff", "epsilon [cutoff]", /*has_tail=*/false, "a=epsilon"}}},
      {.name = "cosine-squared",
       .energy = "epsilon*ternary(r < sigma, ternary(wca, (sigma/r)^12 - 2*(sigma/r)^6 + 1, 0)"
                 " - (cutoff > sigma), -cos(pi/2*(r - sigma)/(cutoff - sigma))^2)",
       .parameters = {{"epsilon", {.energy = 1}, kAny, kUnmixed, 1},
                      {"sigma", {.length = 1}, kPositive, kUnmixed, 1}, {"wca", {}, kFlag, kUnmixed, 0}},
       .strength = "epsilon", .size = "sigma",
       .condition = "cutoff > sigma || (wca && cutoff == sigma)",
       .forms = {{"cosine/squared", "cutoff", "epsilon sigma [cutoff] [wca]"}}},
      {.name = "wang-frenkel",
       .energy = "epsilon*2*nu*(cutoff/sigma)^(2*mu)"
                 "*((1 + 2*nu)/(2*nu*((cutoff/sigma)^(2*mu) - 1)))^(2*nu + 1)"
                 "*((sigma/r)^(2*mu) - 1)*((cutoff/r)^(2*mu) - 1)^(2*nu)",
       .parameters = {{"epsilon", {.energy = 1}, kNotNegative, kUnmixed, 1},
                      {"sigma", {.length = 1}, kPositive, kUnmixed, 1},
                      {"nu", {}, kPositive, kUnmixed, 1}, {"mu", {}, kPositive, kUnmixed, 1}},
       .strength = "epsilon", .size = "sigma", .condition = "cutoff > sigma",
       .forms = {{"wf/cut", "cutoff", "epsilon sigma nu mu [cutoff]"}}},
      {.name = "zero",
       .energy = "0",
       .strength = "0", .size = "cutoff",
       .forms = {{"zero", "cutoff", "[cutoff]"}}},
      {.name = "table",
       .parameters = {{"table"}},
       .forms = {{.name = "table", .truncation = Truncation::kCut}}},
  };
  // clang-format on
}

}  // namespace

const std::vector<PairStylePointer>& pair_styles() {
  static const auto styles = compile_styles(declare_pair_styles());
  return styles;
}

}  // namespace loup
