#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "dynamics/minimizers/minimizer.hpp"
#include "particles/particle_column.hpp"
#include "particles/vector_loops.hpp"

namespace loup {
namespace {

/// Learns the longest time step that the stiffest vibration allows.
///
/// FIRE lengthens its step until it overshoots. Among stiff bonds that is soon an instability and
/// not a passed minimum, and stopping for each one would keep soft motions from gathering speed.
/// It is a part of its own in a checkpoint, because those of earlier releases lack it.
class StepLimit final : public Stateful {
 public:
  explicit StepLimit(StateRegistry& parts) : Stateful(parts, "minimiser's step limit") {}

  [[nodiscard]] double value() const { return limit_; }
  void forget() { limit_ = least_force2_ = kNone; }

  /// The limit slowly rises again, since a system softens as its overlaps go.
  void note_descent(double force2) {
    least_force2_ = std::min(least_force2_, force2);
    limit_ *= 1.001;
  }

  /// Forces are small where a descent passes a minimum, and have grown if `dt` was unstable.
  void note_overshoot(double force2, double dt, double lowest_limit) {
    if (force2 > 2 * least_force2_) limit_ = std::max(0.8 * dt, lowest_limit);
    least_force2_ = kNone;
  }

  void state(Archive& archive) override {
    archive.value("limit", limit_);
    archive.value("least force", least_force2_);
  }

 private:
  static constexpr double kNone = std::numeric_limits<double>::infinity();

  double limit_ = kNone;
  double least_force2_ = kNone;  // since the last overshoot
};

/// The fast inertial relaxation engine (Bitzek and others 2006; Guénolé and others 2020): dynamics
/// that steers downhill, speeds up while it gains, and stops when it overshoots.
///
/// It has velocities of its own, and one mass for all, so the system's velocities outlast it.
/// Forces and moves are capped for each particle, so that overlaps do not throw the rest about,
/// and no move takes a FENE bond to its limit, where the energy has no value.
class Fire final : public Minimizer {
 public:
  using Minimizer::Minimizer;

  void step(const Tick& tick) override {
    const std::int64_t evaluations = settings_.evaluations_per_step;
    for (std::int64_t done = 0; done < evaluations; ++done) {
      Tick part = tick;
      part.count = tick.count * evaluations + done;
      has_converged_ = iterate(part);
      update_forces((tick.measure && done + 1 == evaluations) || has_converged_, 0);
      if (has_converged_) return;
    }
  }

  [[nodiscard]] Descent last_descent() const override { return {settings_.evaluations_per_step}; }

  void interrupt() override { velocities_.clear(); }

  void state(Archive& archive) override {
    velocities_.state(archive, "velocities");
    archive.value("pace", adaptation_);
    if (!settings_.box) return;
    archive.value("box velocity", box_velocity_.diagonal);
    archive.value("first edges", first_edges_);
    if (settings_.box->tilts != Axes{}) archive.value("shear rate", box_velocity_.upper);
  }

 private:
  static constexpr double kFirstSteering = 0.25;
  static constexpr std::int64_t kPatience = 5;  // steps downhill before it speeds up

  struct Adaptation {
    double dt = 0;
    double steering = 0;
    std::int64_t steps_downhill = 0;
  };

  struct Survey {
    double power = 0;  // these three with accelerations for forces
    double speed2 = 0;
    double force2 = 0;
    double largest_force = 0;
    double tautest = 0;  // the largest part of its limit that a bond has reached

    void operator+=(const Survey& other) {
      *this = {power + other.power, speed2 + other.speed2, force2 + other.force2,
               std::max(largest_force, other.largest_force), std::max(tautest, other.tautest)};
    }
  };

  /// Moves the particles once, by the forces as they are. Returns true, and moves nothing, if those
  /// are within the tolerance.
  bool iterate(const Tick& tick) {
    if (!velocities_.exists()) {
      velocities_.create();
      adaptation_ = {method.dt, kFirstSteering};
      step_limit_.forget();
      box_velocity_ = {};
      first_edges_ = {};
    }
    const std::optional<BoxRelaxation>& box = settings_.box;
    box_velocity_ =
        box ? box->allowed(box_velocity_) : Triangular();  // an earlier stage may differ
    if (!box || first_edges_[0] == 0) first_edges_ = box ? domain.box().edges : Vec3();
    Survey found = survey(tick);
    if (box) found += survey_box(*box);
    if (found.largest_force <= settings_.tolerance) return true;
    descend(found, tick);
    return false;
  }

  /// Calls `visit(k, its velocity, its capped acceleration, size of its force)` for free particles.
  template <class Visit>
  void for_each_particle(const Block& block, int thread, const Tick& tick, const Visit& visit) {
    const std::span<const Vec3> on = forces.on(block, thread);
    const double inverse_mass = std::ranges::max(motion.mobility().inverse_masses());
    const double most = settings_.max_move / (method.dt * method.dt);
    motion.mobility().for_each_free(block, [&](std::size_t k) {
      const Vec3 force = finite(on[k], block, k, tick.count);
      const double size = norm(force);
      visit(k, velocities_.at(block, k), std::min(inverse_mass, most / size) * force, size);
    });
  }

  /// Also notes the finite bonds, whose ends can only be compared while no block moves.
  Survey survey(const Tick& tick) {
    finite_bonds_.resize(domain.blocks().size());
    return domain.sum_blocks<Survey>([&](const Block& block, int thread) {
      Survey part;
      for_each_particle(block, thread, tick,
                        [&](std::size_t, const Vec3& v, const Vec3& a, double force) {
                          part += {dot(a, v), dot(v, v), dot(a, a), force};
                        });
      finite_bonds_[block.slot] = forces.bonds().finite_bonds(block);
      std::ranges::sort(finite_bonds_[block.slot], {}, &FiniteBond::particle);
      for (const FiniteBond& bond : finite_bonds_[block.slot])
        part += {.tautest = norm(bond.apart) / bond.limit};
      return part;
    });
  }

  /// Also sets the box's acceleration.
  Survey survey_box(const BoxRelaxation& box) {
    const Triangular force = force_on(box);
    const double size = norm(force);
    box_acceleration_ = {};
    if (!std::isfinite(size)) return {};  // an overlap, which the particles have to undo first
    const double inverse_mass = std::ranges::max(motion.mobility().inverse_masses());
    const double most = box.max_strain * spacing() / (method.dt * method.dt);
    const Triangular& a = box_acceleration_ = std::min(inverse_mass, most / size) * force;
    const Triangular& v = box_velocity_;
    return {particles() * dot(a, v), particles() * dot(v, v), particles() * dot(a, a), size};
  }

  void descend(Survey found, const Tick& tick) {
    const bool overshot = found.power < 0;
    const double retreat = overshot ? adaptation_.dt / 2 : 0;
    if (overshot) {
      step_limit_.note_overshoot(found.force2, adaptation_.dt, method.dt);
      adaptation_ = {std::max(adaptation_.dt / 2, method.dt / 50), kFirstSteering};
      found.power = found.speed2 = 0;
    } else {
      step_limit_.note_descent(found.force2);
      if (++adaptation_.steps_downhill > kPatience) {
        adaptation_.dt = std::min({adaptation_.dt * 1.1, 10 * method.dt, step_limit_.value()});
        adaptation_.steering *= 0.99;
      }
    }
    const double dt = adaptation_.dt;
    const double speed2 =
        found.speed2 + dt * (2 * found.power + dt * found.force2);  // after the kick
    const double turn = adaptation_.steering * std::sqrt(speed2 / found.force2);
    const auto next_move = [&]<class Vector>(Vector& v, const Vector& a, double most) {
      const Vector back = retreat * v;
      v = (1 - adaptation_.steering) * ((overshot ? Vector() : v) + dt * a) + turn * a;
      v *= std::min(1.0, most / (dt * norm(v)));
      return dt * v - back;
    };
    const std::optional<BoxRelaxation>& box = settings_.box;
    AffineMap map;
    if (box) {
      // The particles may take half of a bond's slack, so the box takes less than the rest.
      const double most = std::min(box->max_strain, (1 - found.tautest) / 4);
      const Triangular move = next_move(box_velocity_, box_acceleration_, most * spacing());
      map = stretch_box(*box, move * (1 / spacing()), most, first_edges_);
    }
    motion.move([&](Block& block, int thread) {
      const std::vector<FiniteBond>& bonds = finite_bonds_[block.slot];
      auto bond = bonds.begin();
      for_each_particle(block, thread, tick, [&](std::size_t k, Vec3& v, const Vec3& a, double) {
        const Vec3 move = next_move(v, a, settings_.max_move);
        double part = 1;
        for (; bond != bonds.end() && bond->particle <= k; ++bond) {
          if (bond->particle == k) part = std::min(part, allowed_part(move, *bond));
        }
        v *= part;
        block.position[k] += part * move;
      });
      if (box) map_all(block.position, map);
    });
  }

  ParticleColumn<Vec3> velocities_{domain};
  Adaptation adaptation_;
  StepLimit step_limit_{registry};
  Vec3 first_edges_;  // 0 unless the box relaxes
  Triangular box_velocity_;
  Triangular box_acceleration_;                        // of this step
  std::vector<std::vector<FiniteBond>> finite_bonds_;  // for each block, in this step
};

}  // namespace

std::unique_ptr<Integrator> make_fire(const Mechanics& mechanics) {
  return std::make_unique<Fire>(mechanics);
}

}  // namespace loup
