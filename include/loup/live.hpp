#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "loup/loup.hpp"
#include "loup/results.hpp"
#include "loup/view.hpp"

namespace loup::live {

/// Whether a simulation writes its deck's output, with the checkpoints.
enum class Output { kNone, kAsInDeck };

/// A deck's system, which a program can step, read, edit and step again. Reading changes no bit of
/// the trajectory, and nor does the way in which the steps are cut into calls of run().
///
/// A process may have several, each used by one thread at a time. Bad arguments throw InputError
/// and change nothing. After a RunError, every further call throws it again.
class Simulation final : public View {
 public:
  /// Builds the system and computes its first forces.
  explicit Simulation(Deck deck, const RunOptions& options = {}, Output output = Output::kNone);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation() override;

  // Running.

  /// Takes the next steps of the stages. A minimising stage that converges skips the rest of its
  /// steps. Returns false if the options' `stop` or `walltime` has ended it early.
  bool run(std::int64_t steps);
  [[nodiscard]] std::int64_t last_step() const;  // of the last stage

  /// Puts a stage of so many steps in place of all that have not been run. `keys` are its other
  /// keys, in TOML. If they are those of the last call, that stage is lengthened if it can be.
  void add_stage(std::int64_t steps, std::string_view keys);
  /// Lengthens the last stage, unless so many steps are left already.
  void lengthen(std::int64_t steps);

  /// Calls `callback` at each later multiple of `every` steps, after that step's output. It may
  /// read and edit the simulation. If it throws, run() does too, and can be called again.
  /// Returns a number for forget().
  std::int64_t observe(std::int64_t every, std::function<void()> callback);
  void forget(std::int64_t observer);
  void poll(std::function<void()> function) override;

  // Measuring.

  /// The values of a thermo row, by the names that they have in the output.
  [[nodiscard]] std::map<std::string, double> thermo() const;
  /// An analysis of the present step alone. `keys` are those of its table, in TOML.
  [[nodiscard]] results::Analysis analyze(std::string_view keys) const;
  /// Adds an analysis to those of the deck. It takes its samples from now on.
  void add_analysis(std::string_view keys);
  /// The results so far, of those of the deck's analyses that have a sample.
  [[nodiscard]] std::vector<results::Analysis> analyses() const;

  // Editing. Groups, and the rest lengths that come from the start state, stay as they are.

  /// Pinned particles, and those of a [[move]], keep theirs.
  void set_velocities(std::span<const Vector> velocities) override;
  /// With `scales`, the particles keep their places relative to the box. Otherwise they stay, and
  /// their images and the analyses start afresh.
  void set_box(const Vector& edges, const Vector& tilts, const Vector& origin, bool scales);
  /// These two start the analyses afresh. Neither works once the output has a frame.
  void set_types(std::span<const std::int64_t> types);
  void set_diameters(std::span<const double> diameters);

  // Saving.

  /// The bytes of a checkpoint that holds all but the callbacks, and the tables of potentials that
  /// are in files of their own.
  [[nodiscard]] std::string checkpoint() const;
  /// Replaces the file by such a checkpoint, so that it is never half written.
  void save_checkpoint(const std::filesystem::path& path) const;
  /// Makes a simulation that goes on from such a checkpoint with the same bits. The overrides may
  /// change `seed` and the keys of `output`. With Existing::kResume it goes on with the output,
  /// which loses what came after the checkpoint. `name` is for messages.
  static Simulation restore(std::string_view checkpoint, const std::string& name = "the checkpoint",
                            const std::vector<std::string>& overrides = {},
                            const RunOptions& options = {}, Output output = Output::kNone);

  /// The output file; empty if there is none.
  [[nodiscard]] std::filesystem::path output() const;
  /// Brings the output up to date, with the stages and the analyses.
  void flush();
  /// Saves a checkpoint, if there is output. Until then, the newest is the last that fell due.
  RunResult finish();

  /// Holds all that is not part of this interface.
  struct State;

 private:
  explicit Simulation(std::unique_ptr<State> state);
  [[nodiscard]] Access access(Need need) const override;
  void place(std::span<const Vector> wrapped, const Images& images) override;

  std::unique_ptr<State> state_;
};

}  // namespace loup::live
