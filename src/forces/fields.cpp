#include "forces/fields.hpp"

#include <fmt/format.h>

#include "loup/error.hpp"

namespace loup {
namespace {

class Constant final : public Field {
 public:
  Constant(const Vec3& value, bool per_mass, Group group)
      : Field(std::move(group)), value_(value), per_mass_(per_mass) {}

  FieldSums apply(const FieldContext& context, const Block& block,
                  std::span<Vec3> forces) const override {
    double energy = 0;
    Vec3 total;
    for_each_member(context, block, [&](std::size_t k) {
      const Vec3 force = (per_mass_ ? context.masses[block.type[k]] : 1) * value_;
      forces[k] += force;
      energy -= dot(force, context.domain.box().unwrapped(block.position[k], block.image[k]));
      total += force;
    });
    // A force that acts in a region alone has no potential.
    return {group().follows_region() ? 0 : energy, total};
  }

  [[nodiscard]] bool is_constant() const override { return !group().follows_region(); }
  [[nodiscard]] Axes drives() const override {
    return {value_[0] != 0, value_[1] != 0, value_[2] != 0};
  }

 private:
  Vec3 value_;
  bool per_mass_;
};

class Central final : public Field {
 public:
  Central(double gm, const Vec3& centre, Group group)
      : Field(std::move(group)), gm_(gm), centre_(centre) {}

  [[gnu::flatten]] FieldSums apply(const FieldContext& context, const Block& block,
                                   std::span<Vec3> forces) const override {
    FieldSums sums;
    const Box& box = context.domain.box();
    for_each_member(context, block, [&](std::size_t k) {
      // Wrapping first makes the rounding the same, whenever the lists last wrapped the particle.
      Vec3 position = block.position[k];
      Image image{};
      if (box.periodic != Axes{}) context.domain.wrap(block.index[k], position, image);
      const Vec3 r = box.nearest_image(position - centre_);
      const double r2 = dot(r, r);
      if (r2 == 0) {
        throw RunError(
            fmt::format("particle {} is at the centre of the central field, where the force is "
                        "infinite; move it, or leave it out of the field's group",
                        context.domain.topology().id[block.index[k]]));
      }
      const double energy = -gm_ * context.masses[block.type[k]] / std::sqrt(r2);
      forces[k] += energy / r2 * r;
      sums += {energy, energy / r2 * r};
    });
    return sums;
  }

  [[nodiscard]] Axes exchanges_momentum() const override { return kAllAxes; }

 private:
  double gm_;
  Vec3 centre_;
};

class Drag final : public Field {
 public:
  Drag(double rate, bool per_mass, Group group)
      : Field(std::move(group)), rate_(rate), per_mass_(per_mass) {}

  FieldSums apply(const FieldContext& context, const Block& block,
                  std::span<Vec3> forces) const override {
    FieldSums sums;
    const double rate = per_mass_ ? rate_ / (1 + rate_ * context.lag) : rate_;
    for_each_member(context, block, [&](std::size_t k) {
      const Vec3 force = -rate * (per_mass_ ? context.masses[block.type[k]] * block.velocity[k] +
                                                  context.lag * forces[k]
                                            : block.velocity[k]);
      forces[k] += force;
      sums.force += force;
    });
    return sums;
  }

  [[nodiscard]] bool uses_velocity() const override { return true; }

 private:
  double rate_;
  bool per_mass_;
};

class Replacement final : public Field {
 public:
  Replacement(const Vec3& force, Axes axes, bool adds_mean, Group group)
      : Field(std::move(group)), force_(force), axes_(axes), adds_mean_(adds_mean) {}

  FieldSums apply(const FieldContext& context, const Block& block,
                  std::span<Vec3> forces) const override {
    FieldSums sums;
    const Vec3 force = adds_mean_ ? force_ + context.mean_force : force_;
    for_each_member(context, block, [&](std::size_t k) {
      sums.force += forces[k];
      for (int axis = 0; axis < 3; ++axis) {
        if (axes_[axis]) forces[k][axis] = force[axis];
      }
    });
    return sums;
  }

  [[nodiscard]] Axes exchanges_momentum() const override {
    return adds_mean_ && group().is_all() ? Axes{} : axes_;
  }
  [[nodiscard]] bool uses_mean_force() const override { return adds_mean_; }

 private:
  Vec3 force_;
  Axes axes_;
  bool adds_mean_;
};

}  // namespace

FieldPointer uniform_field(const Vec3& acceleration, Group group) {
  return std::make_shared<Constant>(acceleration, true, std::move(group));
}

FieldPointer constant_force(const Vec3& force, Group group) {
  return std::make_shared<Constant>(force, false, std::move(group));
}

FieldPointer central_field(double gm, const Vec3& centre, Group group) {
  return std::make_shared<Central>(gm, centre, std::move(group));
}

FieldPointer drag(double rate, Group group) {
  return std::make_shared<Drag>(rate, true, std::move(group));
}

FieldPointer viscous_force(double gamma, Group group) {
  return std::make_shared<Drag>(gamma, false, std::move(group));
}

FieldPointer set_force(const Vec3& force, Axes axes, Group group) {
  return std::make_shared<Replacement>(force, axes, false, std::move(group));
}

FieldPointer average_force(const Vec3& force, Axes axes, Group group) {
  return std::make_shared<Replacement>(force, axes, true, std::move(group));
}

}  // namespace loup
