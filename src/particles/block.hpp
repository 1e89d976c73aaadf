#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/vec3.hpp"
#include "particles/grid.hpp"
#include "particles/pair_list.hpp"

namespace loup {

struct Particle {
  Vec3 position;
  Vec3 velocity;
  std::int64_t index;  // its place in the topology
  Image image;
  std::int32_t type;
};

/// The values that the particles of one block have in a registered column.
struct Column {
  Buffer<std::byte> values;
  Buffer<std::uint32_t> first;  // if each has a list: where these begin, and then their end

  template <class T>
  [[nodiscard]] T* as() {
    return reinterpret_cast<T*>(values.data());
  }
  template <class T>
  [[nodiscard]] std::span<const T> list(std::size_t k) {
    return {as<T>() + first[k], as<T>() + first[k + 1]};
  }
};

struct Block;

/// A run of ghosts that are all seen through one periodic shift of one block.
struct GhostRun {
  const Block* owner;
  Image turns;
  Vec3 shift;         // turns times the box
  std::size_t begin;  // in the `ghosts` of the block that sees them
  std::size_t end;
};

/// The particles of one grid cell: the unit of work that a thread takes.
///
/// Consecutive particles form clusters of one SIMD vector each. The block's sites are its own
/// particles, padded to whole clusters, and then its ghosts: the nearby particles of the blocks
/// in the upper half of its surroundings, which may be periodic images of itself.
struct alignas(64) Block {
  Cell cell{};
  std::size_t number = 0;  // its place among the blocks of all ranks
  std::size_t slot = 0;    // and among those of this one

  Buffer<Vec3> position;  // wrapped only when the lists are built
  Buffer<Vec3> velocity;
  Buffer<std::int64_t> index;
  Buffer<Image> image;
  Buffer<std::int32_t> type;
  // The arrays of the ColumnTable. Each belongs to whoever registered it, and not to the block.
  mutable std::vector<Column> columns;

  // The positions that the lists were built for. All that follows can be built again from them.
  Vec3 centre;
  Vec3 half_extent;
  Vec3 spread;                             // standard deviation, which decides the tiling
  std::array<Buffer<float>, 3> reference;  // relative to the centre

  /// Where the changes of the box have carried the centre since. The pair loop's floats count from
  /// here, so a flow costs them no digits.
  Vec3 carried_centre;

  std::size_t first_ghost = 0;   // as a site
  Buffer<std::uint32_t> ghosts;  // each one's place in its owner
  std::vector<GhostRun> ghost_runs;
  /// A run of this block's particles that another block, the borrower, holds as ghosts.
  struct GhostCopy {
    const Block* borrower;
    const GhostRun* run;
  };
  std::vector<GhostCopy> ghost_copies;  // where this block's particles are ghosts, in a fixed order
  PairList list;

  // The largest squared distance from the reference: in each cluster, and in the block.
  // The last is written at every step, so it stays off the cache lines that others read.
  Buffer<float> cluster_moved2;
  alignas(64) double moved2 = 0;

  [[nodiscard]] std::size_t size() const { return index.size(); }
  [[nodiscard]] std::size_t sites() const { return first_ghost + ghosts.size(); }

  [[nodiscard]] Particle get(std::size_t k) const {
    return {position[k], velocity[k], index[k], image[k], type[k]};
  }
  void set(std::size_t k, const Particle& particle) {
    position[k] = particle.position;
    velocity[k] = particle.velocity;
    index[k] = particle.index;
    image[k] = particle.image;
    type[k] = particle.type;
  }
  void reset(std::size_t count) {
    position.reset(count);
    velocity.reset(count);
    index.reset(count);
    image.reset(count);
    type.reset(count);
  }

  /// Calls `visit(site, owner, k, shift)` for every site but the padding: it stands for particle
  /// k of block `owner`, moved by `shift`.
  template <class Visit>
  void for_each_site(const Visit& visit) const {
    for (std::size_t k = 0; k < size(); ++k) visit(k, *this, k, Vec3());
    for (const GhostRun& run : ghost_runs) {
      for (std::size_t g = run.begin; g < run.end; ++g) {
        visit(first_ghost + g, *run.owner, ghosts[g], run.shift);
      }
    }
  }
};

}  // namespace loup
