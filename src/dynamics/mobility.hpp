#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "core/units.hpp"
#include "forces/members.hpp"
#include "system/system.hpp"

namespace loup {

/// How each particle responds to a force. A pinned one keeps its velocity and moves with it. A
/// frozen one keeps its velocity and does not move. All others are free.
class Mobility {
 public:
  /// `pinned` holds places in the topology.
  Mobility(const Topology& topology, const Units& units, std::span<const std::int64_t> pinned = {},
           const std::optional<Group>& frozen = {}) {
    for (const ParticleType& type : topology.types) {
      masses_.push_back(type.mass.value() * units.kinetic);
      inverse_masses_.push_back(1 / masses_.back());
    }
    has_one_mass_ = std::ranges::count(masses_, masses_[0]) == std::ssize(masses_);
    if (!pinned.empty() || frozen) kinds_.assign(topology.size(), kFree);
    for (const std::int64_t index : pinned) kinds_[index] = kPinned;
    for (std::size_t index = 0; frozen && index < kinds_.size(); ++index) {
      if (frozen->contains(index)) kinds_[index] = kFrozen;
    }
  }

  [[nodiscard]] bool all_free() const { return kinds_.empty(); }
  [[nodiscard]] bool is_free(std::int64_t index) const {
    return all_free() || kinds_[index] == kFree;
  }
  [[nodiscard]] bool moves(std::int64_t index) const {
    return all_free() || kinds_[index] != kFrozen;
  }

  /// Force per acceleration, which is also twice the kinetic energy per squared speed.
  [[nodiscard]] double mass(std::int32_t type) const { return masses_[type]; }
  [[nodiscard]] bool has_one_mass() const { return has_one_mass_; }
  [[nodiscard]] std::span<const double> inverse_masses() const { return inverse_masses_; }

  /// 0 unless the particle is free.
  [[nodiscard]] double inverse_mass(const Block& block, std::size_t k) const {
    return is_free(block.index[k]) ? inverse_masses_[block.type[k]] : 0;
  }

  /// Calls `visit(k)` for the free particles of `block`.
  template <class Visit>
  [[gnu::always_inline]] void for_each_free(const Block& block, const Visit& visit) const {
    for_each_free(Members({}, Box(), block), visit);
  }

  /// The same for those of them that are in a group.
  template <class Visit>
  [[gnu::always_inline]] void for_each_free(const Members& members, const Visit& visit) const {
    const Block& block = members.block();
    const std::size_t size = block.size();
    if (all_free() && members.is_all()) {
      for (std::size_t k = 0; k < size; ++k) visit(k);
      return;
    }
    for (std::size_t k = 0; k < size; ++k) {
      if (is_free(block.index[k]) && members.contains(k)) visit(k);
    }
  }

  bool operator==(const Mobility&) const = default;

 private:
  enum Kind : char { kFree, kPinned, kFrozen };

  std::vector<double> masses_;
  std::vector<double> inverse_masses_;
  bool has_one_mass_;
  std::vector<Kind> kinds_;
};

}  // namespace loup
