#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "system/group.hpp"
#include "system/system.hpp"

// For start states that may be spread over the ranks. All functions are collective.

namespace loup {

/// Gives every rank all particles and bonds.
void make_whole(System& system);

/// Leaves each rank just its slice. Those arrays of a reader that have been cut already stay.
void make_sliced(System& system);

/// Follows the filling of a sliced topology, and tells each rank what the others hold.
void note_other_slices(Topology& topology);

/// The ids, types and diameters of the particles of a fixed group, on the first rank. The others
/// get none.
Topology gather_particles(const Topology& topology, const Group& group);

/// Likewise with their molecules, and the bonds, angles and dihedrals among them.
/// `kept_bonds` gets the numbers of these bonds among those of this rank.
Topology gather_part(const Topology& topology, const Group& group,
                     std::vector<std::size_t>* kept_bonds = nullptr);

/// Follows particles that have come or gone. `values` is this rank's slice for the particles with
/// `ids`. Each one that is among `earlier_ids` gets its value in the slices `earlier` instead.
template <class T>
void carry_over(const Sequence<std::int64_t>& earlier_ids, const std::vector<T>& earlier,
                const Sequence<std::int64_t>& ids, std::vector<T>& values) {
  if (ids == earlier_ids) {
    values = earlier;
    return;
  }
  const std::vector<T> all = ranks::gather(earlier);  // only an edit changes the ids
  const std::size_t first = ranks::slice_of(ids.size()).begin;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const auto old = std::ranges::lower_bound(earlier_ids, ids[first + k]);
    if (old != earlier_ids.end() && *old == ids[first + k])
      values[k] = all[old - earlier_ids.begin()];
  }
}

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
