#pragma once

#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/tick.hpp"
#include "neighbors/domain.hpp"
#include "system/group.hpp"

namespace loup {

/// What a field reports.
struct FieldSums {
  double energy = 0;
  Vec3 force;  // the total that it exerts; for one that replaces forces, the total that it found

  FieldSums& operator+=(const FieldSums& other) {
    energy += other.energy;
    force += other.force;
    return *this;
  }
};

/// What a field may look at, beside the block.
struct FieldContext {
  const Domain& domain;
  std::span<const double> masses;  // for each type, as force per acceleration
  const Tick& tick;
  double lag;       // the velocities are those of so much earlier
  Vec3 mean_force;  // on the field's group so far, if it asks for that
};

/// A force from outside, on each particle of a group by itself. Fields act in order, after pairs
/// and bonds, and each sees the sum so far. They hold no state that a checkpoint needs.
class Field {
 public:
  explicit Field(Group group) : group_(std::move(group)) {}
  virtual ~Field() = default;

  /// Comes before each round of apply(), on the leading thread, once the particles have moved.
  virtual void prepare(const FieldContext& /*context*/) const {}
  virtual FieldSums apply(const FieldContext& context, const Block& block,
                          std::span<Vec3> forces) const = 0;

  /// The axes along which it couples the centre of mass to the other degrees of freedom.
  [[nodiscard]] virtual Axes exchanges_momentum() const {
    return group_.is_all() ? Axes{} : kAllAxes;
  }
  /// The axes along which it pushes its whole group one way, for as long as it acts.
  [[nodiscard]] virtual Axes drives() const { return {}; }
  /// Whether each particle feels the same force from it at all times.
  [[nodiscard]] virtual bool is_constant() const { return false; }
  [[nodiscard]] virtual bool uses_velocity() const { return false; }
  [[nodiscard]] virtual bool uses_mean_force() const { return false; }
  [[nodiscard]] virtual const Group& group() const { return group_; }

 protected:
  /// Calls `visit(k)` for the particles of `block` that are in the group.
  template <class Visit>
  void for_each_member(const Block& block, const Visit& visit) const {
    for (std::size_t k = 0; k < block.size(); ++k) {
      if (group_.contains(block.index[k])) visit(k);
    }
  }

 private:
  Group group_;
};

using FieldPointer = std::shared_ptr<const Field>;
using Fields = std::vector<FieldPointer>;

}  // namespace loup
