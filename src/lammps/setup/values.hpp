#pragma once

#include <algorithm>

#include "lammps/session.hpp"

namespace loup::lammps {

/// A word that is a number, or v_name of any style.
inline Value value_of(Session& session, const Argument& argument, std::size_t k = 0) {
  const std::string& word = argument.text(k);
  return word.starts_with("v_") ? session.shell.value_of(word.substr(2)) : Value{argument.real(k)};
}

/// A type's index, from a word that is its number.
inline std::int32_t type_of(const Session& session, const Argument& argument, std::size_t k = 0) {
  session.world.require_box();
  return static_cast<std::int32_t>(argument.integer(1, session.types(), k) - 1);
}

/// For each atom, a length or a speed along `axis` that goes from one of ENDS to the other as its
/// coordinate ALONG goes through BOUNDS.
inline Value ramp_in_space(Session& session, const Args& args, int axis) {
  const Vec3 scale = session.scale(args);
  const int along = args["ALONG"].axis();
  const double low = args["BOUNDS"].real(0) * scale[along],
               high = args["BOUNDS"].real(1) * scale[along];
  const double from = args["ENDS"].real(0) * scale[axis], to = args["ENDS"].real(1) * scale[axis];
  if (low == high) fail("the ramp's two bounds are the same");
  Value value;
  for (const Vec3& position : session.world.now().position) {
    value.each.push_back(from + std::clamp((position[along] - low) / (high - low), 0.0, 1.0) *
                                    (to - from));
  }
  return value;
}

}  // namespace loup::lammps
