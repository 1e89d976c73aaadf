#include <cmath>
#include <optional>

#include "dynamics/motion.hpp"
#include "dynamics/thermostats/noise.hpp"
#include "dynamics/thermostats/styles.hpp"

namespace loup {
namespace {

/// Friction and noise for a whole step, solved exactly. In the middle of the drift, this is the O
/// of BAOAB (Leimkuhler and Matthews 2013).
class Langevin final : public Thermostat {
 public:
  Langevin(Coupling shared, double tau, bool zero_net_noise)
      : Thermostat(std::move(shared)), tau_(tau), zero_net_noise_(zero_net_noise) {}

  [[nodiscard]] std::string_view style() const override { return "langevin"; }
  [[nodiscard]] bool only_rescales() const override { return false; }
  [[nodiscard]] bool conserves_momentum() const override { return zero_net_noise_; }
  [[nodiscard]] bool is_canonical() const override { return true; }
  [[nodiscard]] bool acts_at(StepPart part, const Tick& /*tick*/) const override {
    return part == StepPart::kMidDrift;
  }

  /// It acts in the pass of the drift that follows, so its heat is booked only then.
  double act(const Step& step) override {
    const BathContext& context = step.context;
    context_ = &context;
    noise_.emplace(Random(context.seed, Purpose::kThermostat, coupling.stream), step.tick.count,
                   context.forces.target());
    friction_ = -std::expm1(-context.dt / tau_);
    impulse_ = std::sqrt(-std::expm1(-2 * context.dt / tau_) * step.thermal_energy);
    kick_ = {Noise::Use::kKick, zero_net_noise_ ? impulse_ * net_noise() : Vec3(), step.axes};
    context.motion.sum_later([this](Block& block) { return -kick(block); }, step.book_heat);
    // The next drift may stretch the box first, which would change who is in the region.
    if (coupling.group.follows_region()) context.motion.settle();
    return 0;
  }

 private:
  /// Lets the noise act on a block, with `response_of(type)` for the particles in the bath.
  template <class ResponseOf>
  Vec3 act_on(Block& block, Noise::Target target, const ResponseOf& response_of) const {
    const Mobility& mobility = context_->motion.mobility();
    const Members members(coupling.group, context_->domain, block);
    target.velocity = block.velocity.data();
    const bool is_uniform = mobility.all_free() && members.is_all() && mobility.has_one_mass();
    return noise_->act(block, context_->domain.topology().id, target, is_uniform,
                       [&](std::size_t k) {
                         const bool acts = mobility.is_free(block, k) && members.contains(k);
                         return acts ? response_of(block.type[k]) : Noise::Response();
                       });
  }

  /// Returns the kinetic energy that the block gains.
  double kick(Block& block) const {
    const Mobility& mobility = context_->motion.mobility();
    const auto response_of = [&](std::int32_t type) -> Noise::Response {
      return {mobility.mass(type), impulse_ * mobility.inverse_root_mass(type), friction_};
    };
    return sum_along(act_on(block, kick_, response_of), kAllAxes);
  }

  /// The velocity that noise of variance 1 / mass gives to the group's centre of mass.
  [[nodiscard]] Vec3 net_noise() const {
    const Mobility& mobility = context_->motion.mobility();
    const auto response_of = [&](std::int32_t type) -> Noise::Response {
      return {1, mobility.mass(type) * mobility.inverse_root_mass(type), 0};
    };
    const auto impulses = context_->motion.update_and_sum<VectorMean>([&](Block& block) {
      VectorMean part{act_on(block, {Noise::Use::kSum, {}, kAllAxes}, response_of), 0};
      mobility.for_each_free({coupling.group, context_->domain, block},
                             [&](std::size_t k) { part.weight += mobility.mass(block.type[k]); });
      return part;
    });
    return impulses.mean();
  }

  double tau_;
  bool zero_net_noise_;

  // These are for the step that is being taken.
  const BathContext* context_ = nullptr;
  std::optional<Noise> noise_;
  Noise::Target kick_{};
  double friction_ = 0;  // the part of a velocity that is lost
  double impulse_ = 0;   // the spread of the velocity that a mass of 1 gains
};

}  // namespace

ThermostatPointer make_langevin(Thermostat::Coupling coupling, double tau, bool zero_net_noise) {
  return std::make_shared<Langevin>(std::move(coupling), tau, zero_net_noise);
}

ThermostatPointer read_langevin(Options& options, Thermostat::Coupling coupling, double /*dt*/) {
  const bool zero_net_noise =
      options.has("zero_net_noise") && options.flag("zero_net_noise", false);
  return make_langevin(std::move(coupling), read_tau(options, "0.5"), zero_net_noise);
}

}  // namespace loup
