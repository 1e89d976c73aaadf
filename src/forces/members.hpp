#pragma once

#include <cstddef>

#include "core/box.hpp"
#include "particles/block.hpp"
#include "system/group.hpp"

namespace loup {

/// Tells which particles of a block are in a group at this moment. It is a view, which must not
/// outlive any of the three things that it is made from.
class Members {
 public:
  Members(const Group& group, const Box& box, const Block& block)
      : listed_(group.members_ ? group.members_->data() : nullptr),
        region_(group.region_.get()),
        box_(box),
        block_(block) {}

  [[nodiscard]] bool is_all() const { return listed_ == nullptr && region_ == nullptr; }
  [[nodiscard]] const Block& block() const { return block_; }

  /// Whether the particle at place `k` of the block is one.
  [[nodiscard]] bool contains(std::size_t k) const {
    return (listed_ == nullptr || listed_[block_.index[k]] != 0) &&
           (region_ == nullptr || is_inside(*region_, box_, block_.position[k]));
  }

  /// Calls `visit(k)` for each member. Keep it to two loops: with a third, the compiler stops
  /// inlining `visit`, which doubles the time of a short one.
  template <class Visit>
  [[gnu::always_inline]] void for_each(const Visit& visit) const {
    const std::size_t size = block_.size();
    if (is_all()) {
      for (std::size_t k = 0; k < size; ++k) visit(k);
      return;
    }
    for (std::size_t k = 0; k < size; ++k) {
      if (contains(k)) visit(k);
    }
  }

 private:
  /// Blocks wrap their positions only when the lists are built, so this wraps a copy. It is
  /// out of line to keep the loops for fixed groups short.
  [[gnu::noinline, gnu::pure]] static bool is_inside(const Region& region, const Box& box,
                                                     const Vec3& given) {
    Vec3 position = given;
    Image image{};
    return box.wrap(position, image) && region.contains(position);
  }

  const char* listed_;    // for each place in the topology; null if all are
  const Region* region_;  // null for a fixed group
  const Box& box_;
  const Block& block_;
};

}  // namespace loup
