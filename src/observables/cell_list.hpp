#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/box.hpp"
#include "core/sequence.hpp"
#include "parallel/team.hpp"

namespace loup {

/// A particle, or a periodic image of one, as another sees it.
struct Near {
  Vec3 separation;
  double squared = 0;
  std::uint32_t particle = 0;
};

/// Finds the pairs within any range, in double precision and apart from the engine's lists.
/// In a small box it finds every periodic image, also a particle's own.
class CellList {
 public:
  enum class Pairs { kOnce, kBothWays };
  using Visit = std::function<void(std::uint32_t particle, std::span<Near> others)>;

  /// A position and a place in the topology, and there is at most one cell for each.
  static constexpr double kBytesOfMember =
      sizeof(Vec3) + sizeof(std::uint32_t) + sizeof(std::size_t);

  /// Takes the `members` of `positions`, which must be wrapped.
  CellList(const Box& box, std::span<const Vec3> positions, std::span<const std::uint32_t> members,
           double range);

  /// Units of work for threads. They depend on the particles alone.
  [[nodiscard]] std::size_t pieces() const;

  /// Calls `visit` for each particle of a piece.
  void visit(std::size_t piece, Pairs pairs, const Visit& visit) const;

  [[nodiscard]] double range() const { return range_; }

 private:
  /// Consecutive particles, and what to add to their positions.
  struct Run {
    std::size_t begin;
    std::size_t end;
    Vec3 shift;
  };

  void choose_cells(std::span<const Vec3> positions, std::span<const std::uint32_t> members);
  [[nodiscard]] std::size_t cell_of(const Vec3& position) const;
  [[nodiscard]] std::vector<Run> runs_around(std::size_t cell, Pairs pairs) const;

  Box box_;  // on an open axis, the bounds of the particles
  double range_;
  std::array<std::int64_t, 3> cells_{1, 1, 1};
  std::array<std::int64_t, 3> reach_{};  // in cells
  std::vector<std::size_t> first_;       // each cell's first place in the next two
  std::vector<Vec3> position_;
  std::vector<std::uint32_t> particle_;
};

/// Whether a pair counts. Several threads ask at once.
using KeepsPair = std::function<bool(std::uint32_t particle, const Near& near)>;

/// Counts the pairs in `bins` equal shells out to the list's range, also those of a particle with
/// its own periodic images. The count of kinds a <= b is at (a * kinds + b) * bins + bin. A type of
/// kind -1 is left out, and so is a pair that `keeps` rejects, if that is given.
std::vector<std::int64_t> count_pairs(const CellList& list, const Sequence<std::int32_t>& type,
                                      std::span<const std::int32_t> kind_of_type, std::size_t kinds,
                                      std::size_t bins, Team& team, const KeepsPair& keeps = {});

/// The volume of a ball, or the area of a disk.
double ball_volume(double radius, int dimension);

}  // namespace loup
