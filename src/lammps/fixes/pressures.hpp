#pragma once

#include <array>
#include <string>

#include "core/box.hpp"
#include "lammps/language/usage.hpp"

namespace loup::lammps {

/// What iso, aniso, x, y, z and couple say. A later keyword overrides an earlier one.
struct PressureKeywords {
  PressureKeywords(const Args& args, int dimension) {
    for (const Argument& option : args.all) {
      const bool is_for_all = option.name == "iso" || option.name == "aniso";
      for (int k = 0; k < 3; ++k) {
        if (is_for_all) linked[k] = option.name == "iso" && k < dimension;
        if (option.name == "couple")
          linked[k] = k < dimension && option.text().find(kAxisNames[k]) != std::string::npos;
        if ((is_for_all && k < dimension) || option.name == std::string{kAxisNames[k]})
          of_axis[k] = &option;
      }
    }
  }

  std::array<const Argument*, 3> of_axis{};  // null for an axis that stays as it is
  Axes linked{};
};

/// The point that stays put as the box changes: by default its centre when the fix is defined.
inline Vec3 fixed_point(const Args& args, const Box& box) {
  return args["fixedpoint"] ? args["fixedpoint"].vector() : box.origin + 0.5 * box.edges;
}

}  // namespace loup::lammps
