#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "deck/open_deck.hpp"
#include "library/access.hpp"
#include "loup/live.hpp"
#include "stages/staged_run.hpp"

namespace loup::live {

/// A StagedRun, and the deck that it came from, which stays open for more stages.
struct Simulation::State {
  /// What a program has done to the run that its deck does not say. A checkpoint holds this.
  struct Changes {
    std::string last_keys;  // of the stage that add_stage() gave last
    bool has_added_stage = false;
    bool is_edited = false;
    bool has_new_kinds = false;

    void state(Archive& archive);
  };

  struct Callback {
    Trigger trigger;
    std::function<void()> function;
    std::int64_t next = 0;
  };

  /// Calls the callbacks that are due, in the order in which they were added.
  struct Caller final : Observer {
    explicit Caller(State& owner) : state(owner) {}
    bool observe() override;
    State& state;
  };

  State(const RunOptions& run_options, Output output)
      : options(run_options), writes_output(output == Output::kAsInDeck) {}

  /// Makes the run from the deck's plan.
  void start(const SavedRun* saved = nullptr);
  /// Makes the deck and the run from a checkpoint.
  void restore(std::string_view bytes, const std::string& name,
               const std::vector<std::string>& overrides);
  [[nodiscard]] std::string checkpoint();

  /// Whether the particles are still those of the deck, so that the run can be made anew.
  [[nodiscard]] bool is_fresh();
  /// Does that for another first stage, which decides how a start state is set up.
  void restart(const deck::Recipe& recipe);
  /// Begins the output again, with the particles as they are now.
  void reopen_output();

  /// These throw the error that has ended the run, if there is one.
  StagedRun& run();
  loup::Simulation& core() { return run().simulation(); }

  /// An error in the middle of a step leaves the particles in no state to go on from.
  template <class Work>
  auto attempt(const Work& work) {
    try {
      return work(run());
    } catch (const RunError& error) {
      failure = error.what();
      throw;
    }
  }
  /// Takes the steps up to `step`, and does all that is due there.
  bool run_to(std::int64_t step);

  /// Lets `work` change the engine. If it fails, the engine gets its last bit back, and the error
  /// becomes an InputError.
  void change_engine(const std::function<void()>& work);

  void require_rest(std::string_view verb) const;
  /// Follows each change to the stages or the analyses.
  void note_new_deck() { has_old_parameters_ = writes_output; }
  /// Tells the output of those changes.
  void update_parameters();

  RunOptions options;
  bool writes_output;
  std::unique_ptr<deck::OpenDeck> deck;
  std::unique_ptr<StagedRun> staged;
  Changes changes;
  std::map<std::int64_t, Callback> callbacks;
  std::int64_t callbacks_added = 0;
  Caller caller{*this};
  Poller poller;
  std::string failure;
  bool is_running = false;

 private:
  void between_stretches();
  void complete_header(CheckpointHeader& header);

  std::optional<OutputPlan> output_plan_;  // with absolute paths, since a program may change folder
  bool has_old_parameters_ = false;
  Stopwatch age_;
  double parameters_due_ = 0;  // by that watch
};

}  // namespace loup::live
