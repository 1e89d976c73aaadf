#include <algorithm>
#include <cmath>

#include "dynamics/integrators/integrator.hpp"
#include "neighbors/slices.hpp"

namespace loup {
namespace {

/// The fast inertial relaxation engine (Bitzek and others 2006; Guénolé and others 2020): dynamics
/// that steers downhill, speeds up while it gains, and stops when it overshoots.
///
/// It has velocities of its own, and one mass for all, so the system's velocities outlast it.
/// Forces and moves are capped for each particle, so that overlaps do not throw the rest about.
class Fire final : public Integrator {
 public:
  using Integrator::Integrator;

  void step(const Tick& tick) override {
    if (!velocities_.exists()) {
      velocities_.create();
      pace_ = {method.dt, kFirstSteering};
    }
    const Survey found = survey(tick);
    has_converged_ = found.largest_force <= method.minimizer.tolerance;
    if (!has_converged_) descend(found, tick);
    update_forces(tick.measure || has_converged_, 0);
  }

  void interrupt() override { velocities_.clear(); }
  [[nodiscard]] bool has_converged() const override { return has_converged_; }

  void state(Archive& archive) override {
    velocities_.state(archive, "velocities");
    archive.value("pace", pace_);
  }

 private:
  static constexpr double kFirstSteering = 0.25;
  static constexpr std::int64_t kPatience = 5;  // steps downhill before it speeds up

  struct Pace {
    double dt = 0;
    double steering = 0;
    std::int64_t steps_downhill = 0;
  };

  struct Survey {
    double power = 0;  // these three with accelerations for forces
    double speed2 = 0;
    double force2 = 0;
    double largest_force = 0;

    void operator+=(const Survey& other) {
      *this = {power + other.power, speed2 + other.speed2, force2 + other.force2,
               std::max(largest_force, other.largest_force)};
    }
  };

  /// Calls `visit(k, its velocity, its capped acceleration, size of its force)` for free particles.
  template <class Visit>
  void for_each_particle(const Block& block, int thread, const Tick& tick, const Visit& visit) {
    const std::span<const Vec3> on = forces.on(block, thread);
    const double inverse_mass = std::ranges::max(motion.mobility().inverse_masses());
    const double most = method.minimizer.max_move / (method.dt * method.dt);
    motion.mobility().for_each_free(block, {}, [&](std::size_t k) {
      Vec3 force = on[k];
      if (!std::isfinite(dot(force, force))) {  // two particles on one spot: any direction helps
        force = 1e30 * Random(0, Purpose::kMinimizer).normal(block.index[k], tick.count);
        if (domain.box().dimension == 2) force[2] = 0;
      }
      const double size = norm(force);
      visit(k, velocities_.at(block, k), std::min(inverse_mass, most / size) * force, size);
    });
  }

  Survey survey(const Tick& tick) {
    return domain.sum_blocks<Survey>([&](const Block& block, int thread) {
      Survey part;
      for_each_particle(block, thread, tick,
                        [&](std::size_t, const Vec3& v, const Vec3& a, double force) {
                          part += {dot(a, v), dot(v, v), dot(a, a), force};
                        });
      return part;
    });
  }

  void descend(Survey found, const Tick& tick) {
    const bool overshot = found.power < 0;
    const double retreat = overshot ? pace_.dt / 2 : 0;
    if (overshot) {
      pace_ = {std::max(pace_.dt / 2, method.dt / 50), kFirstSteering};
      found.power = found.speed2 = 0;
    } else if (++pace_.steps_downhill > kPatience) {
      pace_.dt = std::min(pace_.dt * 1.1, 10 * method.dt);
      pace_.steering *= 0.99;
    }
    const double dt = pace_.dt;
    const double speed2 =
        found.speed2 + dt * (2 * found.power + dt * found.force2);  // after the kick
    const double turn = pace_.steering * std::sqrt(speed2 / found.force2);
    const double most = method.minimizer.max_move;
    motion.move([&](Block& block, int thread) {
      for_each_particle(block, thread, tick, [&](std::size_t k, Vec3& v, const Vec3& a, double) {
        const Vec3 back = retreat * v;
        v = (1 - pace_.steering) * ((overshot ? Vec3() : v) + dt * a) + turn * a;
        v *= std::min(1.0, most / (dt * norm(v)));
        block.position[k] += dt * v - back;
      });
    });
  }

  Baggage<Vec3> velocities_{domain};
  Pace pace_;
  bool has_converged_ = false;
};

}  // namespace

std::unique_ptr<Integrator> make_fire(const Mechanics& mechanics) {
  return std::make_unique<Fire>(mechanics);
}

}  // namespace loup
