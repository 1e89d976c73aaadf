#include "io/writers/type_names.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>
#include <string_view>

namespace loup {
namespace {

constexpr std::string_view kElements =
    " H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se"
    " Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb"
    " Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm"
    " Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og ";

}  // namespace

bool types_are_elements(const Topology& topology) {
  return types_have_names(topology) &&
         std::ranges::all_of(topology.types, [](const ParticleType& type) {
           return kElements.find(" " + type.name + " ") != std::string_view::npos;
         });
}

std::vector<std::string> element_symbols(const Topology& topology) {
  std::vector<std::string> symbols(topology.types.size(), "X");
  if (types_are_elements(topology)) {
    for (std::size_t t = 0; t < symbols.size(); ++t) symbols[t] = topology.types[t].name;
  } else if (symbols.size() > 1) {
    std::istringstream elements{std::string(kElements)};
    for (std::string& symbol : symbols) elements >> symbol;  // X stays once they run out
  }
  return symbols;
}

bool types_have_names(const Topology& topology) {
  return std::ranges::all_of(topology.types, [](const ParticleType& type) {
    return !type.name.empty() && std::isalpha(static_cast<unsigned char>(type.name[0])) != 0 &&
           type.name.find_first_of(" \t\r\n#") == std::string::npos;
  });
}

bool types_have_distinct_names(const Topology& topology) {
  std::set<std::string_view> names;
  for (const ParticleType& type : topology.types) names.insert(type.name);
  return types_have_names(topology) && names.size() == topology.types.size();
}

}  // namespace loup
