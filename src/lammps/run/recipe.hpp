#pragma once

#include <vector>

#include "dynamics/method.hpp"
#include "lammps/session.hpp"

namespace loup::lammps {

/// The thermostat of fix langevin.
inline constexpr const char* kLangevin = "langevin-after-step";

/// The method of one run, as the fixes put it together.
struct Recipe {
  Task task;
  Method method;
  std::vector<const Fix*> movers;  // those that integrate
  std::vector<const Fix*> limiters;
  const Fix* barostat = nullptr;
};

/// Gives those atoms of a Langevin thermostat that are in `part` a copy of it, and returns that.
Thermostat& split_off(Recipe& recipe, std::size_t index, const Group& part, std::size_t atoms);

/// Fails if the fixes ask for something that one method cannot do.
Method make_method(Session& session, Task task);

}  // namespace loup::lammps
