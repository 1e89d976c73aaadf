#include "io/h5md/narrow.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/h5md/hdf5.hpp"

namespace loup::h5 {

static_assert(std::numeric_limits<float>::is_iec559, "too large a double must become infinity");
constexpr float kLargest = std::numeric_limits<float>::max();

Narrower::Narrower() {
  lowest_accepted_.fill(-kLargest);
  highest_accepted_.fill(kLargest);
  lowest_stored_ = lowest_accepted_;
  highest_stored_ = highest_accepted_;
}

Narrower::Narrower(const Box& box) : Narrower() {
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    const std::size_t axis = lane % 3;
    if (!box.periodic[axis] ||
        Triangular{{}, box.tilt}.row(static_cast<int>(axis)) != Vec3(0, 0, 0))
      continue;
    const auto low = static_cast<float>(box.origin[axis]);
    const auto high = static_cast<float>(box.origin[axis] + box.edges[axis]);
    lowest_accepted_[lane] = std::max(low, -kLargest);
    highest_accepted_[lane] = std::min(high, kLargest);
    lowest_stored_[lane] = low < box.origin[axis] ? std::nextafter(low, kLargest) : low;
    highest_stored_[lane] = std::nextafter(high, -kLargest);
    if (lowest_stored_[lane] > highest_stored_[lane]) {
      throw Failure(
          fmt::format("floats cannot resolve the box along {}; set frame_precision to "
                      "\"double\"",
                      kAxisNames[axis]));
    }
  }
}

std::optional<std::size_t> Narrower::narrow(std::span<const Vec3> vectors, float* floats) const {
  const auto* doubles = reinterpret_cast<const double*>(vectors.data());
  const std::size_t count = 3 * vectors.size();
  const auto rejects = [this](float value, std::size_t lane) {
    return static_cast<int>(!(value >= lowest_accepted_[lane])) |
           static_cast<int>(value > highest_accepted_[lane]);
  };
  int rejected = 0;
  const auto convert = [&](std::size_t first, std::size_t lanes) {
#pragma omp simd reduction(| : rejected)
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const auto value = static_cast<float>(doubles[first + lane]);
      const float low = lowest_stored_[lane];
      const float high = highest_stored_[lane];
      const float raised = value < low ? low : value;
      rejected |= rejects(value, lane);
      floats[first + lane] = raised > high ? high : raised;
    }
  };
  for (std::size_t first = 0; first < count; first += kLanes) {
    convert(first, std::min(kLanes, count - first));
  }
  for (std::size_t i = 0; rejected != 0 && i < count; ++i) {
    if (rejects(static_cast<float>(doubles[i]), i % 3) != 0) return i / 3;
  }
  return std::nullopt;
}

}  // namespace loup::h5
