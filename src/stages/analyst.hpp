#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "stages/analysis_plan.hpp"
#include "stages/recorder.hpp"

namespace loup {

/// Gives a run's analyses their samples, and measures only what those that are due need.
class Analyst : public Observer, public Stateful {
 public:
  /// It hands the results to the recorder, if there is one, at the end of the schedule and whenever
  /// it is asked to.
  Analyst(Simulation& simulation, const std::vector<AnalysisPlan>& plans, const Schedule& schedule,
          Recorder* recorder);

  /// Follows a change of the stages. An analysis goes on if the samples that it has belong to its
  /// new plan, and if it `may_keep_samples`. Otherwise it starts afresh.
  void replan(std::vector<AnalysisPlan> plans, bool may_keep_samples);
  /// Follows a change to the length of the last stage.
  void resize_last();
  /// As AnalysisPlan::spare().
  void spare(std::int64_t old_end, std::int64_t steps);

  /// There must be one of this name.
  [[nodiscard]] const Measurement& measurement(std::string_view name) const;

  /// The results so far, of those analyses that have a sample.
  [[nodiscard]] std::vector<AnalysisResult> results() const;
  /// The result of an analysis of the present step alone.
  AnalysisResult measure_once(const AnalysisPlan& plan);

  /// Keeps the results in a resumed file that no analysis will write again, because it has moved
  /// on to a new stage.
  void keep_earlier_results(const std::filesystem::path& file);

  /// Takes the samples that are due, unless it has them from before a restart.
  bool observe() override;
  [[nodiscard]] bool needs_energy() const override { return needs_at(next).thermo; }

  /// The first analysis that lacks its sample of this step; empty if there is none.
  [[nodiscard]] std::string first_due(std::int64_t step) const;

  /// Returns false if the run has to stop first. A checkpoint holds all that the results come from.
  bool record_results();
  /// Whether the last record_results() was given up.
  [[nodiscard]] bool has_old_results() const { return has_old_results_; }

  void state(Archive& archive) override;

 private:
  [[nodiscard]] Needs needs_at(std::int64_t step) const;
  Sample make_sample(const Needs& needs, SharesByBlock& shares);
  bool take_samples(std::int64_t step);

  Simulation& simulation_;
  const Schedule& schedule_;
  Recorder* recorder_;
  bool has_old_results_ = false;
  std::vector<Measurement> measurements_;
  std::vector<AnalysisResult> earlier_;
};

}  // namespace loup
