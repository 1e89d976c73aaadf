#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "simulation/analysis_plan.hpp"
#include "simulation/engine.hpp"
#include "simulation/watchdog.hpp"

namespace loup {

/// Feeds a run's analyses, with no more than those that are due need. They run on the first rank.
class Analyst : public Stateful {
 public:
  Analyst(Engine& engine, Team& team, const std::vector<AnalysisPlan>& plans);

  /// Keeps the results in a resumed file that no analysis will write again, because it has moved
  /// on to a new stage.
  void keep_earlier_results(const std::filesystem::path& file);

  [[nodiscard]] bool has_analyses() const { return !measurements_.empty(); }

  /// The first step after this one with a sample; the largest number if there is none.
  [[nodiscard]] std::int64_t next_after(std::int64_t step) const;

  /// Whether the step that ends here must measure energy and virial.
  [[nodiscard]] bool measures_at(std::int64_t step) const { return needs_at(step).thermo; }

  /// Takes the samples that are due, unless it has them from before a restart. Returns false if
  /// the run has to stop before it has them all. The others are then due at this step on resuming.
  bool observe(std::int64_t step, double time, Watchdog& watchdog);

  /// The first analysis that lacks its sample of this step; empty if there is none.
  [[nodiscard]] std::string first_due(std::int64_t step) const;

  [[nodiscard]] std::vector<AnalysisResult> results() const;

  void state(Archive& archive) override;

 private:
  [[nodiscard]] Needs needs_at(std::int64_t step) const;
  void gather(const Needs& needs, Sample& sample);

  Engine& engine_;
  Team& team_;
  std::vector<Measurement> measurements_;
  std::vector<AnalysisResult> earlier_;
  std::vector<Vec3> position_;
  std::vector<Image> image_;
  std::vector<Vec3> velocity_;
  std::vector<ParticleShare> share_;
};

}  // namespace loup
