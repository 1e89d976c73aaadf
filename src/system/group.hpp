#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/state.hpp"

namespace loup {

/// A fixed set of particles, by their places in the topology. It is cheap to copy.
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

  [[nodiscard]] bool is_all() const { return !members_; }
  [[nodiscard]] bool contains(std::size_t place) const {
    return !members_ || (*members_)[place] != 0;
  }

  /// How many of the system's `particles` it holds. This counts them anew.
  [[nodiscard]] std::size_t count(std::size_t particles) const {
    return members_ ? std::count(members_->begin(), members_->end(), 1) : particles;
  }

  bool operator==(const Group& other) const {
    return members_ == other.members_ ||
           (members_ && other.members_ && *members_ == *other.members_);
  }

  void state(Archive& archive) {
    std::vector<char> members = members_ ? *members_ : std::vector<char>();
    archive.array("members", members);
    if (archive.loading())
      *this = Group(members.size(), [&](std::size_t p) { return members[p] != 0; });
  }

 private:
  std::shared_ptr<const std::vector<char>> members_;
};

}  // namespace loup
