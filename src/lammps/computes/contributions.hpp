#pragma once

#include <algorithm>

#include "lammps/language/usage.hpp"
#include "system/group.hpp"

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

/// The velocities without what a temperature compute does not count. NULL counts all.
class ThermalVelocity {
 public:
  ThermalVelocity(Session& session, const std::string& compute_id);

  Vec3 operator()(std::size_t place) const {
    return inside_.contains(place) ? scaled(velocity_[place] - drift_, mask_) : Vec3();
  }

 private:
  const std::vector<Vec3>& velocity_;
  Group inside_;
  Vec3 drift_;
  Vec3 mask_{1, 1, 1};
};

}  // namespace loup::lammps
