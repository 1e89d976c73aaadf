#include "simulation/provenance.hpp"

#include <fmt/format.h>

#include <sstream>

#include "core/machine.hpp"
#include "loup/version.hpp"

namespace loup {

std::string describe_platform(const SimdTarget& target) {
  static const std::string cpu = cpu_name();
  return fmt::format("loup {} ({}), {}, {}", version(), commit(), target.name, cpu);
}

Parameters describe_run(const Plan& plan, const SimdTarget& target) {
  std::string stages;
  for (const Stage& stage : plan.schedule.stages()) {
    stages += fmt::format("{} {} {}\n", stage.first_step, stage.steps, stage.name);
  }
  return {{"deck", plan.resolved_deck},
          {"version", std::string(version())},
          {"commit", std::string(commit())},
          {"simd", target.name},
          {"precision", plan.physics.double_precision ? "double" : "mixed"},
          {"platform", describe_platform(target)},
          {"settings", format_settings(plan.settings)},
          {"stages", stages}};
}

std::string format_settings(const Settings& settings) {
  std::string text;
  for (const auto& [key, value] : settings) text += fmt::format("{} = {}\n", key, value);
  return text;
}

Settings parse_settings(const std::string& text) {
  Settings settings;
  std::istringstream lines(text);
  for (std::string key, equals, value; std::getline(lines >> key >> equals >> std::ws, value);) {
    settings.emplace_back(key, value);
  }
  return settings;
}

std::vector<Stage> stages_in(const Parameters& parameters) {
  std::vector<Stage> stages;
  const auto text = parameters.find("stages");
  std::istringstream lines(text == parameters.end() ? "" : text->second);
  for (Stage stage;
       std::getline((lines >> stage.first_step >> stage.steps).ignore(), stage.name);) {
    stages.push_back(stage);
  }
  return stages;
}

}  // namespace loup
