#include "system/group.hpp"

#include <array>

#include "core/random.hpp"
#include "parallel/joined_state.hpp"

namespace loup {

void Group::set_members(std::size_t particles, std::vector<char> own_flags) {
  const std::size_t first = ranks::slice_of(particles).begin;
  std::uint64_t count = 0, hash = 0;
  for (std::size_t k = 0; k < own_flags.size(); ++k) {
    count += own_flags[k] != 0 ? 1 : 0;
    hash += own_flags[k] != 0 ? scrambled(first + k) : 0;
  }
  Membership members{first, std::move(own_flags), 0, 0};
  for (const auto& part : ranks::gather(std::vector{std::array{count, hash}})) {
    members.count += part[0];
    members.hash += part[1];
  }
  members_ =
      members.count < particles ? std::make_shared<const Membership>(std::move(members)) : nullptr;
}

Group Group::gathered() const {
  if (!members_ || ranks::count() == 1 || members_->is_whole) return *this;
  Group whole = *this;
  whole.members_ = std::make_shared<const Membership>(
      Membership{0, ranks::gather(members_->flags), members_->count, members_->hash, true});
  return whole;
}

bool Group::operator==(const Group& other) const {
  if (region_ != other.region_ || !members_ != !other.members_) return false;
  return !members_ ||
         (members_->count == other.members_->count && members_->hash == other.members_->hash);
}

void Group::state(Archive& archive) {
  std::vector<char> flags = members_ ? members_->flags : std::vector<char>();
  const std::size_t particles = joined_state(archive, "members", flags);
  if (archive.loading()) set_members(particles, std::move(flags));
}

}  // namespace loup
