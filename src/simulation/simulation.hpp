#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "io/checkpoint.hpp"
#include "loup/loup.hpp"
#include "parallel/solo_choice.hpp"
#include "simulation/clock.hpp"
#include "simulation/engine.hpp"
#include "simulation/observer.hpp"
#include "simulation/watchdog.hpp"
#include "system/boundary.hpp"

namespace loup {

/// Where and when a simulation saves itself. The watchdog adds the moments that timing decides.
struct CheckpointPlan {
  std::filesystem::path file;      // empty for no checkpoints
  std::filesystem::path previous;  // where the one before is kept, if anywhere
  Trigger trigger;                 // counts the steps that were taken, as step_count does
  /// Makes all output durable that the checkpoint will refer to, and returns its header.
  std::function<CheckpointHeader()> prepare;
  std::function<void()> on_saved;  // may be empty
  /// If this is set, a run on one rank reports a checkpoint that cannot be written to it, and goes
  /// on.
  std::function<void(const RunError&)> on_failure;
};

/// The part of a system that an edit has changed. The positions include the images and the box, and
/// the kinds are the types and the diameters.
enum class Edited { kVelocities, kPositions, kKinds };

/// The threads that so many particles have work for, up to `available`.
int useful_threads(std::size_t particles, const Physics& physics, int available);

/// A system of particles, its clock, the loop that moves it, and its checkpoints. Decks, scripts
/// and library calls are all translated into calls of this class.
///
/// The particles are either in a System, in order of id, or in the blocks of an Engine. start()
/// moves them into an engine, and edit() brings them back. Measurements read particles().
class Simulation {
 public:
  /// The watchdog says when to save and when to stop. It may outlive several simulations.
  Simulation(const RunOptions& options, Watchdog& watchdog);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  // The particles.

  void set_system(System system);
  [[nodiscard]] const Topology& topology() const { return system_.topology; }
  [[nodiscard]] std::size_t size() const { return topology().size(); }
  [[nodiscard]] int dimension() const { return system_.box.dimension; }

  /// The box, with its shrinking faces fitted. Collective.
  const Box& box();

  /// Says that a step has moved the particles. Code that reads them in mid-step calls this first.
  void note_motion() { is_box_current_ = !engine_; }

  /// This rank's particles in blocks, with velocities that are up to date. These are the engine's
  /// blocks. Without an engine they are a **resting copy** of the system, which is made on demand.
  const Domain& particles();
  /// Their pair lists, or null if they have none.
  [[nodiscard]] const Neighbors* lists() const {
    return engine_ && !resting_ && !engine_->is_ahead_of_forces() ? engine_->neighbors() : nullptr;
  }

  /// A resting copy outlasts the start of an engine, so that arrays of its rows stay valid. It goes
  /// with this call, with the next step, and with any edit.
  void drop_resting_copy() { resting_.reset(); }

  /// The force on each of particles(), as an array of rows. It needs an engine. Collective.
  std::vector<Vec3> force_rows();
  /// Likewise each one's share of the energy and the virial.
  std::vector<ParticleShare> share_rows(const Interactions& chosen);

  /// Ends the engine, and gives every rank the whole system for any kind of change. Collective.
  System& edit();
  /// Likewise for a change that each rank can make to the part that it holds.
  System& edit_held();
  /// The system, while there is no engine.
  [[nodiscard]] const System& system() const { return system_; }
  /// Lets `change` alter the velocities in particles(). An engine outlives that. Collective.
  void edit_velocities(const std::function<void(const Domain&)>& change);
  /// A copy of the system as it is now. It needs an engine.
  [[nodiscard]] System copy_system();
  /// Gives the engine what has changed in `edited`: the whole system, with wrapped positions. It
  /// must have the same particles and bonds.
  void edit_in_place(const System& edited, Edited what);
  /// Shrinks the faces onto the particles after an edit.
  void fit_box();

  /// How many particles have left the box through a fixed face. It needs an engine. Collective.
  std::size_t count_lost();

  // Forces and motion.

  /// Makes an engine, and computes the first forces. With a `temperature`, it scales the
  /// velocities to that. Throws if particles overlap or are behind walls.
  void start(Physics physics, const Method& method, std::optional<double> temperature = {});
  /// Makes an engine as start() does, but leaves it to be filled from a checkpoint.
  void make_engine(Physics physics, const Method& method);
  /// Changes what the steps do from now on. With `reverse`, time is turned round.
  void set_method(const Method& method, bool reverse = false);

  [[nodiscard]] bool has_engine() const { return engine_ != nullptr; }
  /// The engine, which must exist.
  Engine& engine() { return *engine_; }
  /// The thermo values. It computes the energy and virial if the last step has not, which changes
  /// no bit of the trajectory.
  Thermo thermo();

  // Running.

  /// Observers act in this order. They must last as long as they are in the list.
  std::vector<Observer*> observers;

  /// Steps on to the clock's last step, or pauses at `until`. Returns false if the watchdog has
  /// asked for a stop before all that was done.
  bool run(std::int64_t until = kNever);

  /// Is called after each stretch of steps, of about 10 ms, once all that is due has been done. So
  /// if it throws, the run can be taken up again as if it had only paused.
  std::function<void()> between_stretches;

  /// For an observer: ends the run at this step, at which all later observers then act.
  void end_run();

  // Checkpoints.

  CheckpointPlan checkpoints;

  /// A checkpoint holds these parts. The engine's join them when it is made.
  StateRegistry& registry() { return registry_; }

  void save_checkpoint();
  /// Whether no step has been taken since the last checkpoint was saved.
  [[nodiscard]] bool is_saved() const { return saved_count_ == step_count; }
  /// Either make_engine() comes first, or else a part of the checkpoint calls it as it loads.
  void load_checkpoint(const std::filesystem::path& file);
  /// Likewise from the bytes of a checkpoint.
  void load_checkpoint(std::string_view bytes, const std::string& name);
  /// The engine's parts, as bytes for load_checkpoint().
  std::string engine_as_bytes();
  /// The whole system, as system_state() has it. Collective.
  void save_system(Archive& archive);
  /// The clock and the whole system, for a front end that cannot make them again from its input.
  void state(Archive& archive);

  [[nodiscard]] Team& team() const { return *team_; }
  [[nodiscard]] Watchdog& watchdog() const { return watchdog_; }
  [[nodiscard]] const SimdTarget& target() const { return target_; }

  Clock clock;
  std::int64_t step_count = 0;  // keys the noise; unlike the clock's step, it never goes back
  Boundary boundary;

 private:
  struct RestingCopy {
    RestingCopy(const System& system, std::shared_ptr<Team> workers)
        : team(std::move(workers)), domain(system, *team, registry, /*wraps=*/false) {}

    std::shared_ptr<Team> team;  // an engine that starts later may choose another
    StateRegistry registry;
    Domain domain;
  };

  /// What swaps have changed. It joins the registry just before the engine's parts, because these
  /// read the topology as they load.
  struct SwapRecord : Stateful {
    SwapRecord(StateRegistry& registry, Topology& its_topology)
        : Stateful(registry, "swaps"), topology(its_topology) {}
    void state(Archive& archive) override;

    Topology& topology;
    bool has_swapped = false;
    double acceptance = 0;  // in the latest round
  };

  [[nodiscard]] std::int64_t next_event(std::int64_t until) const;
  void take_steps(std::int64_t end);
  [[nodiscard]] Trigger swap_trigger() const;
  void attempt_swaps();
  bool notify_observers(bool is_at_minimum);
  void resume_engine();
  void choose_team(const Physics& physics);
  void copy_from_engine();
  void free_system_arrays();

  RunOptions options_;
  Watchdog& watchdog_;
  SimdTarget target_;
  StateRegistry registry_;
  std::size_t first_engine_part_ = 0;  // in the registry
  std::shared_ptr<Team> team_;
  SoloChoice solo_choice_;
  System system_;  // while there is an engine, only its topology and its box are left
  std::optional<SwapRecord> swap_record_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<RestingCopy> resting_;
  bool is_box_current_ = true;
  bool is_running_ = false;
  std::int64_t saved_count_ = -1;
};

}  // namespace loup
