#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "stages/plan.hpp"
#include "stages/replay.hpp"

namespace loup {

/// What to measure in saved frames. With neither a deck nor styles, the run's own analyses.
struct FrameRequest {
  std::filesystem::path deck;  // only its [[analysis]] and [[group]] tables count
  std::vector<std::string> styles;
  std::vector<std::string> overrides;
};

/// Throws InputError, also for an analysis that needs more than the frames hold.
std::vector<AnalysisPlan> load_frame_analyses(const FrameRequest& request, const FrameSurvey& file);

namespace deck {

class Groups;
class Section;

/// Every [[analysis]]. One that `may_wait` takes no samples until a stage comes that suits it.
std::vector<AnalysisPlan> read_analyses(Section& top, const System& system, const Physics& physics,
                                        const Schedule& schedule, const Groups& groups,
                                        bool may_wait);

/// An analysis of one step alone, which `stage` has led to.
AnalysisPlan read_single_analysis(Section& table, const Topology& topology, const Box& box,
                                  const Physics& physics, const Stage& stage, const Groups& groups);

}  // namespace deck
}  // namespace loup
