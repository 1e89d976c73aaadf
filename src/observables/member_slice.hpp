#pragma once

#include <cstdint>
#include <vector>

#include "parallel/joined_state.hpp"
#include "system/group.hpp"

namespace loup {

/// How many places of the topology make one piece of a sum. No piece then straddles two ranks.
inline constexpr std::size_t kPlacesInPiece = ranks::Slice::kGrain / 8;

/// This rank's part of a vector that has some numbers for each member of a group, in order of id.
struct VectorPart {
  ranks::Slice own;
  std::size_t size = 0;  // of the whole vector
  /// Cuts the own part into pieces, which are the same for any number of ranks. It counts from 0.
  std::vector<std::size_t> bounds;

  /// Saves or loads such a vector as a whole. One of another size, which an analysis has saved
  /// before its group was changed, is loaded as empty. Collective.
  template <class T>
  void state(Archive& archive, std::string_view name, std::vector<T>& values) const {
    joined_state(archive, name, values,
                 [this](std::size_t saved) { return saved == size ? own : ranks::Slice(); });
  }
};

/// The members of a group in this rank's slice of the particles.
///
/// An analysis that remembers many values for each particle keeps them here, and not in the blocks.
/// Sending each sample's one value to its slice costs less than moving all of them at every sort.
class MemberSlice {
 public:
  /// Collective.
  MemberSlice(const Group& group, std::size_t particles);

  [[nodiscard]] std::size_t size() const { return places_.size(); }
  /// Where member `m` is in the slice.
  std::size_t operator[](std::size_t m) const { return places_[m]; }

  /// For `width` numbers for each member.
  [[nodiscard]] VectorPart part(std::size_t width) const;

 private:
  std::vector<std::uint32_t> places_;
  std::size_t earlier_ = 0;  // members on the ranks before this one
  std::size_t all_;
};

}  // namespace loup
