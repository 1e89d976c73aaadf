#pragma once

#include <algorithm>

#include "lammps/language/usage.hpp"

namespace loup::lammps {

/// Keywords for terms that loup's force fields lack. A script may ask for them, and they add 0.
inline constexpr const char* kAbsentTerms = " angle dihedral improper kspace";

/// Which parts of an energy or a pressure a compute's keywords ask for. No keyword means all.
struct Contributions {
  explicit Contributions(const Args& args) {
    const auto has = [&](const std::string& keyword) { return static_cast<bool>(args[keyword]); };
    if (std::ranges::none_of(split(std::string("ke pair bond fix virial") + kAbsentTerms), has))
      return;
    ke = has("ke");
    pair = has("pair") || has("virial");
    bond = has("bond") || has("virial");
    fix = has("fix");
  }

  bool ke = true;
  bool pair = true;
  bool bond = true;
  bool fix = true;
};

}  // namespace loup::lammps
