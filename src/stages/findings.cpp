#include "stages/findings.hpp"

#include <fmt/format.h>

#include "stages/plan.hpp"

namespace loup {

Findings::Findings(const std::filesystem::path& path)
    : file(path),
      table(file.thermo()),
      stages(average_stages(file, table)),
      analyses(file.analyses()) {}

std::string Findings::parameter(const std::string& name) const {
  return file.parameters().contains(name) ? file.parameters().at(name) : "";
}

std::string Findings::state() const {
  if (stages.empty() || table.step.empty()) return {};
  if (is_finished(stages, table)) return "finished";
  return fmt::format("not finished, at step {} of {}", table.step.back(),
                     stages.back().stage.last_step());
}

std::vector<std::string> Findings::warnings() const {
  std::vector<std::string> all;
  for (std::size_t k = 0; k < stages.size(); ++k) {
    for (const std::string& warning : stages[k].warnings)
      all.push_back(fmt::format("{}: {}", stage_title(stages[k].stage, k), warning));
  }
  for (const AnalysisResult& result : analyses) {
    if (!result.note.empty())
      all.push_back(fmt::format("analysis {}: {}", result.name, result.note));
  }
  return all;
}

}  // namespace loup
