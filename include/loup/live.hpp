#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "loup/loup.hpp"

namespace loup::live {

using Vector = std::array<double, 3>;

/// Whether a simulation writes its deck's output, with the analyses and the checkpoints.
enum class Output { kNone, kAsInDeck };

/// A deck's system, which a program can step, read, edit and step again. Reading changes no bit of
/// the trajectory, and nor does the way in which the steps are cut into calls of run().
///
/// A process may have several, each used by one thread at a time. Bad arguments throw InputError
/// and change nothing. After a RunError, every further call throws it again.
class Simulation {
 public:
  /// Builds the system and computes its first forces.
  explicit Simulation(Deck deck, const RunOptions& options = {}, Output output = Output::kNone);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// Takes the next steps of the deck's stages. A minimising stage that converges skips the rest of
  /// its steps. Returns false if the options' `stop` or `walltime` has ended it early.
  bool run(std::int64_t steps);

  /// Calls `callback` at each later multiple of `every` steps, after that step's output. It may
  /// read and edit the simulation. If it throws, run() does too, and can be called again.
  void observe(std::int64_t every, std::function<void()> callback);

  /// Saves a checkpoint, if there is output. Until then, the newest is the last that fell due.
  RunResult finish();

  [[nodiscard]] std::int64_t step() const;
  [[nodiscard]] std::int64_t last_step() const;  // of the deck's last stage
  [[nodiscard]] double time() const;
  [[nodiscard]] Vector box_edges() const;
  [[nodiscard]] Vector box_tilts() const;  // xy, xz and yz
  /// The values of a thermo row, by the names that they have in the output.
  [[nodiscard]] std::map<std::string, double> thermo() const;

  // One item for each particle, in order of id. Positions are wrapped into the box. While that is
  // being deformed, velocities count from its flow.
  [[nodiscard]] std::vector<std::int64_t> ids() const;
  [[nodiscard]] std::vector<Vector> positions() const;
  [[nodiscard]] std::vector<Vector> velocities() const;
  [[nodiscard]] std::vector<Vector> forces() const;
  void set_positions(std::span<const Vector> positions);
  void set_velocities(std::span<const Vector> velocities);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace loup::live
