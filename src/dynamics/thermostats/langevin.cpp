#include <cmath>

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

  double act(const Step& step) override {
    const BathContext& context = step.context;
    const double kept = std::exp(-context.dt / tau_);
    const double impulse = std::sqrt(-std::expm1(-2 * context.dt / tau_) * step.thermal_energy);
    const Mobility& mobility = context.motion.mobility();
    const Noise noise(Random(context.seed, Purpose::kThermostat, coupling.stream), step.tick.count);
    const Vec3 net = zero_net_noise_ ? impulse * net_noise(context, noise) : Vec3();
    const Vec3 acts(step.axes[0] ? 1 : 0, step.axes[1] ? 1 : 0, step.axes[2] ? 1 : 0);
    std::vector<double> spreads;  // of the velocity, for each type
    for (const double inverse_mass : mobility.inverse_masses())
      spreads.push_back(impulse * std::sqrt(inverse_mass));
    return context.motion.update_and_sum<double>([&](Block& block) {
      return sum_draws<double>(
          context, noise, block, [&, kept, net, acts](std::size_t k, const Vec3& normal) {
            const Vec3 before = block.velocity[k];
            const Vec3 change =
                scaled((kept - 1) * before + spreads[block.type[k]] * normal - net, acts);
            block.velocity[k] = before + change;
            return -mobility.mass(block.type[k]) * dot(change, before + 0.5 * change);
          });
    });
  }

 private:
  /// The sum of `term(k, three normal numbers)` over the particles of `block` that it acts on.
  template <class Sum, class Term>
  [[nodiscard]] Sum sum_draws(const BathContext& context, const Noise& noise, const Block& block,
                              const Term& term) const {
    const Mobility& mobility = context.motion.mobility();
    const Members members(coupling.group, context.domain, block);
    const bool takes_all = mobility.all_free() && members.is_all();
    const auto takes = [&](std::size_t k) {
      return takes_all || (mobility.is_free(block, k) && members.contains(k));
    };
    return noise.sum_over<Sum>(block, context.domain.topology().id, takes, term);
  }

  /// The velocity that noise of variance 1 / mass gives to the group's centre of mass.
  [[nodiscard]] Vec3 net_noise(const BathContext& context, const Noise& noise) const {
    const auto impulses = context.motion.update_and_sum<VectorMean>([&](const Block& block) {
      return sum_draws<VectorMean>(context, noise, block, [&](std::size_t k, const Vec3& normal) {
        const double mass = context.motion.mobility().mass(block.type[k]);
        return VectorMean{std::sqrt(mass) * normal, mass};
      });
    });
    return impulses.mean();
  }

  double tau_;
  bool zero_net_noise_;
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
