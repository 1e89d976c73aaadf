#pragma once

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
    std::int64_t bond;
    const Vec3* own;
    const Vec3** partner;  // to be pointed at where its position will arrive
  };

  /// Collective. Neither end knows where the other is, so both ask a third rank, which the number
  /// of the bond names.
  void introduce(std::vector<End> ends);

  void start();
  void finish() { exchange_.finish(); }

 private:
  std::map<int, std::vector<const Vec3*>> to_send_;
  ranks::Exchange exchange_;
};

}  // namespace loup
