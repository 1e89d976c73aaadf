#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/h5md/reader.hpp"
#include "stages/analysis_plan.hpp"
#include "stages/foreign_frames.hpp"
#include "stages/schedule.hpp"

// Analyses of saved frames.

namespace loup {

/// What analyses are set up from, before the frames are read.
struct FrameSurvey {
  const TrajectoryHeader& header;
  Frame first;
  double frames;              // roughly how many, for estimates of memory
  std::vector<Stage> stages;  // those that the run has reached; empty for a foreign file
  Parameters parameters;
};

FrameSurvey survey_frames(const H5mdReader& file);
FrameSurvey survey_frames(const ForeignFrames& file);

/// What frames with this header lack for an analysis, as in "needs velocities"; else empty.
std::string missing_from_frames(const Needs& needs, const TrajectoryHeader& header);

/// Feeds each analysis the frames in its spans that lie `every` steps or more apart.
/// Throws InputError if it finds none, or if their spacing does not suit it.
std::vector<AnalysisResult> analyze_frames(const H5mdReader& file,
                                           const std::vector<AnalysisPlan>& plans, Team& team);
std::vector<AnalysisResult> analyze_frames(ForeignFrames& file,
                                           const std::vector<AnalysisPlan>& plans, Team& team);

/// Writes a small output file: the thermo table and the last frame of `file`, and `results`.
void write_summary(const std::filesystem::path& path, const H5mdReader& file,
                   const std::vector<AnalysisResult>& results);

/// Likewise after the analysis of a foreign file. Its thermo table has just the last volume.
void write_summary(const std::filesystem::path& path, const ForeignFrames& file,
                   const std::vector<AnalysisResult>& results);

}  // namespace loup
