#include <vector>

#include "dynamics/thermostats/chain.hpp"
#include "dynamics/thermostats/styles.hpp"

namespace loup {
namespace {

/// A Nosé-Hoover chain, which takes half a step before the first kick and half after the second.
class NoseHoover final : public Thermostat {
 public:
  NoseHoover(Coupling shared, double tau, int links, double drag)
      : Thermostat(std::move(shared)), tau_(tau), links_(links), drag_(drag) {}

  [[nodiscard]] std::string_view style() const override { return "nose-hoover"; }
  [[nodiscard]] bool is_canonical() const override { return drag_ == 0; }
  [[nodiscard]] bool acts_at(StepPart part, const Tick& /*tick*/) const override {
    return part != StepPart::kMidDrift;
  }

  double act(const Step& step) override {
    const double dt = step.context.dt;
    const ChainSetting setting{step.freedom, step.freedom, step.thermal_energy, tau_,
                               1 - dt * drag_ / tau_};
    velocities_.resize(links_);  // a chain that it has taken over may be of another length
    bool has_advanced = false;
    const auto advance = [&](double twice_kinetic) {
      has_advanced = true;
      return advance_chain(velocities_, setting, twice_kinetic, dt / 2);
    };
    const double taken = rescale(step, std::cref(advance));
    if (!has_advanced && step.freedom > 0) advance(0);  // it moves even if all else is at rest
    return taken;
  }

  void continue_from(const Thermostat& earlier) override {
    if (const auto* chain = dynamic_cast<const NoseHoover*>(&earlier))
      velocities_ = chain->velocities_;
  }
  void reverse() override {
    for (double& velocity : velocities_) velocity = -velocity;
  }
  void state(Archive& archive) override { archive.array("thermostat", velocities_); }

 private:
  double tau_;
  int links_;
  double drag_;
  std::vector<double> velocities_;  // of the links
};

}  // namespace

ThermostatPointer make_nose_hoover(Thermostat::Coupling coupling, double tau, int links,
                                   double drag) {
  return std::make_shared<NoseHoover>(std::move(coupling), tau, links, drag);
}

ThermostatPointer read_nose_hoover(Options& options, Thermostat::Coupling coupling, double dt) {
  // Under steady heating, the later links brake the first, and the temperature settles too high.
  const int links = options.whole("chain", coupling.is_driven ? 1 : 3, 1, 100);
  const double tau = read_tau(options, "0.5", 2, dt);
  return make_nose_hoover(std::move(coupling), tau, links,
                          options.added_number("drag", 0, 0, tau / dt));
}

}  // namespace loup
