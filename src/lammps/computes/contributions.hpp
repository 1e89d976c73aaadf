#pragma once

#include <algorithm>

#include "forces/force_sums.hpp"
#include "lammps/language/usage.hpp"

namespace loup::lammps {

/// The keywords that all such computes share. loup has no impropers and no kspace, so those add 0.
inline constexpr const char* kOtherTerms = " angle dihedral improper kspace";

/// Which parts of an energy or a pressure a compute's keywords ask for. No keyword means all.
struct Contributions {
  explicit Contributions(const Args& args) {
    const auto has = [&](const std::string& keyword) { return static_cast<bool>(args[keyword]); };
    if (std::ranges::none_of(split(std::string("ke pair bond fix virial") + kOtherTerms), has))
      return;
    ke = has("ke");
    const bool all = has("virial");
    forces = {all || has("pair"), all || has("bond"), all || has("angle"), all || has("dihedral")};
    fix = has("fix");
  }

  bool ke = true;
  Interactions forces;
  bool fix = true;
};

}  // namespace loup::lammps
