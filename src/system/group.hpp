#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/state.hpp"
#include "parallel/ranks.hpp"
#include "system/region.hpp"

namespace loup {

/// A set of particles, by their places in the topology. It is cheap to copy. Each rank knows the
/// members in its own slice of the places, and Members tells those in a block.
///
/// A group may follow a region, and then holds only those of its particles that are inside at the
/// moment. Members knows which these are; contains() and count() do not look at the region.
class Group {
 public:
  /// All particles.
  Group() = default;

  /// Those of `particles` for which `is_member(place)` holds. It is asked about the places of this
  /// rank's slice, in rising order. Collective.
  template <class Test>
  Group(std::size_t particles, const Test& is_member) {
    const ranks::Slice own = ranks::slice_of(particles);
    std::vector<char> flags(own.size());
    for (std::size_t p = own.begin; p < own.end; ++p) flags[p - own.begin] = is_member(p) ? 1 : 0;
    set_members(particles, std::move(flags));
  }

  /// The same particles, but only while they are in `region`. A null region is all space.
  [[nodiscard]] Group following(std::shared_ptr<const Region> region) const {
    Group group = *this;
    group.region_ = std::move(region);
    return group;
  }
  /// All particles that can ever be in this group.
  [[nodiscard]] Group without_region() const { return following(nullptr); }
  [[nodiscard]] bool follows_region() const { return region_ != nullptr; }
  [[nodiscard]] const std::shared_ptr<const Region>& region() const { return region_; }

  /// The same group, of which every rank knows all members. It is for edits of a whole system.
  /// Collective.
  [[nodiscard]] Group gathered() const;

  [[nodiscard]] bool is_all() const { return !members_ && !region_; }
  /// The place must be in this rank's slice, unless the group is gathered().
  [[nodiscard]] bool contains(std::size_t place) const {
    return !members_ || members_->flags[place - members_->first] != 0;
  }

  /// How many of the system's `particles` it holds, on all ranks.
  [[nodiscard]] std::size_t count(std::size_t particles) const {
    return members_ ? members_->count : particles;
  }

  /// All ranks get the same answer without a message, because it compares hashes of the members.
  bool operator==(const Group& other) const;

  /// For a group that is not gathered(). It leaves the region out. Collective.
  void state(Archive& archive);

 private:
  friend class Members;

  struct Membership {
    std::size_t first;  // the place of the first flag
    std::vector<char> flags;
    std::size_t count;  // these two cover all ranks
    std::uint64_t hash;
    bool is_whole = false;
  };

  void set_members(std::size_t particles, std::vector<char> own_flags);

  std::shared_ptr<const Membership> members_;  // null if all particles are members
  std::shared_ptr<const Region> region_;
};

}  // namespace loup
