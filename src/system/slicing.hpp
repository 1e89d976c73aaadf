#pragma once

#include <array>
#include <optional>
#include <vector>

#include "system/system.hpp"

// For start states that may be spread over the ranks. Both functions are collective if they are.

namespace loup {

/// Gives every rank all positions, velocities and images.
void make_whole(System& system);

/// What a file says of the particles in a system's arrays, in the same order.
struct Labels {
  std::vector<std::int64_t> id;  // from 1
  std::vector<std::int32_t> type;
  std::vector<std::int64_t> molecule;  // may be empty
};

struct RepeatedId {
  std::int64_t id;
  std::array<std::size_t, 2> rows;  // of the file, rising
};

/// Takes a system whose arrays hold the `rows` of a file, or this rank's slice of them. Puts them
/// in order of id and fills in the topology, unless this rank finds an id twice.
[[nodiscard]] std::optional<RepeatedId> order_by_id(System& system, std::size_t rows,
                                                    Labels labels);

}  // namespace loup
