#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/vec3.hpp"
#include "parallel/ranks.hpp"

namespace loup {

/// Brings each bond's end the position of its partner on another rank, however far away that is.
class FarPartners {
 public:
  /// One end of a bond between two ranks.
  struct End {
    std::array<std::int64_t, 2> places;  // in the topology: its own, and its partner's
    const Vec3* own;
    const Vec3** partner;  // to be pointed at where its position will arrive
  };

  /// Collective. Finds the rank that holds each end's partner. Neither end knows that, so both
  /// report to a third rank, which is chosen by the lower of their places.
  void introduce(std::vector<End> ends);

  /// Sends and receives the positions as they are now.
  void exchange();

 private:
  std::map<int, std::vector<const Vec3*>> to_send_;
  ranks::Exchange exchange_;
};

}  // namespace loup
