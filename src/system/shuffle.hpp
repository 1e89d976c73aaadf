#pragma once

#include <utility>
#include <vector>

#include "core/random.hpp"
#include "system/system.hpp"

namespace loup {

/// Puts `values`, one for each of the last particles, in a random order. It is keyed by their ids,
/// so every rank finds the same.
template <class T>
void shuffle_among_particles(std::vector<T>& values, const Topology& topology,
                             const Random& random) {
  const std::size_t first = topology.size() - values.size();
  for (std::size_t p = 1; p < values.size(); ++p)
    std::swap(values[p], values[random.bits(topology.id[first + p])[0] % (p + 1)]);
}

}  // namespace loup
