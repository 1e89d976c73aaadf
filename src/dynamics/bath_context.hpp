#pragma once

#include <cstdint>

#include "core/units.hpp"

namespace loup {

class Domain;
class Forces;
class Motion;

/// What a thermostat or a barostat works on. They hold no part of an engine, so they outlive one.
struct BathContext {
  const Domain& domain;
  const Forces& forces;
  Motion& motion;
  Units units;
  std::uint64_t seed = 0;
  double dt = 0;
  double freedom = 0;         // the degrees of freedom of the whole system
  double free_particles = 0;  // less those that constraints take
};

}  // namespace loup
