#include "lammps/copies.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <sstream>

#include "parallel/launcher.hpp"

namespace loup::lammps {
namespace {

/// Adds a script's lines, the files that they name as scripts, and what they read from the
/// environment, which is how one script can give each task work of its own.
void add_commands(const Script& script, std::set<std::string>& seen, std::string& work,
                  Environment& environment) {
  for (const Script::Line& line : script.lines) {
    work += line.text + '\n';
    std::string bare(without_comment(line.text));
    std::ranges::replace_if(
        bare, [](char c) { return c == '"' || c == '\''; }, ' ');
    std::istringstream words(bare);
    for (std::string before, word; words >> word; before = word) {
      std::error_code error;
      if (before == "getenv") {
        environment[word] = value_in_environment(word);
      } else if ((before == "include" || before == "jump") &&
                 std::filesystem::is_regular_file(word, error) && seen.insert(word).second) {
        add_commands(Script::read(word), seen, work, environment);
      }
    }
  }
}

}  // namespace

std::string describe_work(const Script& script, const ScriptOptions& options) {
  if (!launcher::own_task()) return {};
  std::string work = fmt::format("{}\n{}\n{}\n", options.log, options.screen, options.variables);
  std::set<std::string> seen;
  Environment environment;
  add_commands(script, seen, work, environment);
  return fmt::format("{}{}", work, environment);
}

Environment environment_of(const Script& script) {
  std::set<std::string> seen;
  std::string commands;
  Environment environment;
  add_commands(script, seen, commands, environment);
  return environment;
}

std::string value_in_environment(const std::string& name) {
  // A name that comes from a variable might be that of the task's number.
  const auto task = name.find('$') == std::string::npos ? std::nullopt : launcher::own_task();
  const char* value = std::getenv(name.c_str());
  return task ? task->number : value != nullptr ? value : "";
}

}  // namespace loup::lammps
