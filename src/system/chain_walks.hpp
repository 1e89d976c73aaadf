#pragma once

#include <cstdint>
#include <vector>

#include "core/random.hpp"
#include "system/chains.hpp"

namespace loup {

/// One chain among all.
struct ChainPlace {
  std::int64_t number;
  std::int64_t first;  // the place of its first particle
  std::int64_t length;
};

/// The positions of one chain, which depend only on the random numbers of its own ids.
std::vector<Vec3> walk_chain(const Chains& chains, const ChainPlace& chain, const Random& random);

}  // namespace loup
