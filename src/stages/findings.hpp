#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/h5md/reader.hpp"
#include "stages/stage_averages.hpp"

namespace loup {

/// All that a file says about its run. `loup info`, sweeps and loup::results all report from it.
struct Findings {
  explicit Findings(const std::filesystem::path& path);

  /// Empty if the file has no such parameter.
  [[nodiscard]] std::string parameter(const std::string& name) const;

  /// As in "finished" or "not finished, at step 5 of 9"; empty if the file cannot tell.
  [[nodiscard]] std::string state() const;

  /// Those of all stages and analyses, each with the name of its source.
  [[nodiscard]] std::vector<std::string> warnings() const;

  H5mdReader file;
  ThermoTable table;
  std::vector<StageAverages> stages;
  std::vector<AnalysisResult> analyses;
};

}  // namespace loup
