#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/state.hpp"
#include "system/region.hpp"

namespace loup {

/// A set of particles, by their places in the topology. It is cheap to copy.
///
/// A group may follow a region, and then holds only those of its particles that are inside at the
/// moment. Members tells which these are; contains() and count() do not look at the region.
class Group {
 public:
  /// All particles.
  Group() = default;

  /// Those of `particles` for which `is_member(place)` holds.
  template <class Test>
  Group(std::size_t particles, const Test& is_member) {
    auto members = std::make_shared<std::vector<char>>(particles);
    for (std::size_t p = 0; p < particles; ++p) (*members)[p] = is_member(p) ? 1 : 0;
    if (std::count(members->begin(), members->end(), 0) > 0) members_ = std::move(members);
  }

  /// The same particles, but only while they are in `region`.
  [[nodiscard]] Group following(Region region) const {
    Group group = *this;
    group.region_ = std::make_shared<const Region>(std::move(region));
    return group;
  }
  /// All particles that can ever be in this group.
  [[nodiscard]] Group without_region() const {
    Group group = *this;
    group.region_.reset();
    return group;
  }
  [[nodiscard]] bool follows_region() const { return region_ != nullptr; }

  [[nodiscard]] bool is_all() const { return !members_ && !region_; }
  [[nodiscard]] bool contains(std::size_t place) const {
    return !members_ || (*members_)[place] != 0;
  }

  /// How many of the system's `particles` it holds. This counts them anew.
  [[nodiscard]] std::size_t count(std::size_t particles) const {
    return members_ ? std::count(members_->begin(), members_->end(), 1) : particles;
  }

  bool operator==(const Group& other) const {
    return region_ == other.region_ &&
           (members_ == other.members_ ||
            (members_ && other.members_ && *members_ == *other.members_));
  }

  void state(Archive& archive) {
    std::vector<char> members = members_ ? *members_ : std::vector<char>();
    archive.array("members", members);
    if (archive.loading())
      *this = Group(members.size(), [&](std::size_t p) { return members[p] != 0; });
  }

 private:
  friend class Members;

  std::shared_ptr<const std::vector<char>> members_;
  std::shared_ptr<const Region> region_;
};

}  // namespace loup
