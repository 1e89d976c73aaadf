#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "parallel/pace.hpp"
#include "particles/block.hpp"
#include "particles/columns.hpp"
#include "particles/directory.hpp"

namespace loup {

/// The particles that leave one block in a sort.
struct Departures {
  struct Parcel {
    Cell cell;
    std::optional<std::size_t> number;  // of that cell's block so far
    std::span<const Particle> particles;
    std::span<const std::byte> rows;  // of their columns
  };
  std::vector<std::uint32_t> places;  // in the block, in rising order
  std::vector<Particle> particles;    // by destination
  std::vector<std::byte> rows;        // in the same order
  std::vector<Parcel> parcels;

  void clear() {
    places.clear();
    particles.clear();
    rows.clear();
    parcels.clear();
  }

  /// Calls `visit(k)` for those of the block that stay.
  template <class Visit>
  void for_each_stayer(const Block& block, const Visit& visit) const {
    for (std::size_t k = 0, left = 0; k < block.size(); ++k) {
      if (left < places.size() && places[left] == k) {
        ++left;
      } else {
        visit(k);
      }
    }
  }
};

/// Takes the parcels of one sort to their blocks. On the way, it opens and closes blocks, and moves
/// them between ranks. All its work is for each block or parcel, unless particles change ranks.
class Migration {
 public:
  using Blocks = std::vector<std::unique_ptr<Block>>;

  /// Collective. `departures` follows `blocks`, which it replaces, like the directory.
  Migration(Directory& directory, Blocks& blocks, const std::vector<Departures>& departures,
            const ColumnTable& columns, Pace& pace);

  /// The particles that a block is to hold: those that stay, then the parcels by the number of
  /// their source. That order is the same for any number of ranks.
  void gather(const Block& block, Buffer<Particle>& particles, ColumnTable::Sources& sources) const;

 private:
  struct Arrival {
    std::size_t slot;     // of the block that they go to
    std::uint64_t order;  // 0 for those that stay, else 1 + the number of the source
    std::span<const Particle> particles;
    std::span<const std::byte> rows;
  };
  struct Intake {
    const Departures* departures = nullptr;  // null for a block that is new to this rank
    std::size_t first_arrival = 0;
    std::size_t arrivals = 0;
  };

  void plan(const Directory& before, const Blocks& blocks,
            const std::vector<Departures>& departures, Pace& pace);
  void route(std::size_t number, Arrival arrival, ranks::Mail& outgoing);
  void receive();
  void group_arrivals();

  Directory& directory_;
  const ColumnTable& columns_;
  std::vector<std::optional<std::size_t>> new_numbers_;  // for each old one
  std::vector<Intake> intakes_;                          // for each of this rank's new blocks
  // One array serves all blocks, because all threads wait while it is filled.
  std::vector<Arrival> arrivals_;
  std::vector<std::uint32_t> by_block_;  // their places, block after block
  ranks::Mail incoming_;
};

}  // namespace loup
