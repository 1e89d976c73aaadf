#include "observables/member_slice.hpp"

#include <numeric>

namespace loup {

MemberSlice::MemberSlice(const Group& group, std::size_t particles) : all_(group.count(particles)) {
  const ranks::Slice own = ranks::slice_of(particles);
  for (std::uint32_t k = 0; k < own.size(); ++k) {
    if (group.contains(own.begin + k)) places_.push_back(k);
  }
  const std::vector<std::size_t> counts = ranks::gather(std::vector{places_.size()});
  earlier_ = std::accumulate(counts.begin(), counts.begin() + ranks::own(), std::size_t{0});
}

VectorPart MemberSlice::part(std::size_t width) const {
  VectorPart part{{earlier_ * width, (earlier_ + size()) * width}, all_ * width, {0}};
  for (std::size_t m = 1; m <= size(); ++m) {
    if (m == size() || places_[m] / kPlacesInPiece != places_[m - 1] / kPlacesInPiece)
      part.bounds.push_back(m * width);
  }
  return part;
}

}  // namespace loup
