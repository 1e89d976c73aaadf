#include "lammps/resume/history.hpp"

#include "core/text.hpp"
#include "lammps/fail.hpp"

namespace loup::lammps {

void FileHistory::note(const Script& script, std::size_t line) {
  const Script::Line& run = script.lines[line];
  if (commands.size() <= run.commands_before) commands.resize(run.commands_before + 1);
  commands[run.commands_before] = run.command();
}

void FileHistory::note_end(const Script& script) {
  has_ended = true;
  commands.resize(script.commands_before(script.lines.size()));
}

void FileHistory::require_unchanged(const Script& script) const {
  for (std::size_t k = 0; k < commands.size() && !is_output; ++k) {
    const std::size_t line = script.line_of_command(k);
    const bool is_there = line < script.lines.size();
    if (commands[k].empty() || (is_there && script.lines[line].command() == commands[k])) continue;
    const int last = script.lines.empty() ? 0 : script.lines.back().number;
    fail("{}:{} has been edited, or this is another script: what ran there was {}", script.name,
         is_there ? script.lines[line].number : last + 1, excerpt(commands[k]));
  }
  const std::size_t added = script.line_of_command(commands.size());
  if (has_ended && !is_output && added < script.lines.size())
    fail("{}:{} was added after that file had run to its end", script.name,
         script.lines[added].number);
}

}  // namespace loup::lammps
