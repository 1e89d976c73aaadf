#include "lammps/script.hpp"

#include "lammps/commands.hpp"
#include "lammps/fail.hpp"
#include "lammps/shell.hpp"

namespace loup::lammps {

const Commands& all_commands() {
  static const Commands all = [] {
    Commands commands;
    for (CommandTable* table :
         {control_commands, box_commands,          lattice_commands,  region_commands,
          atom_commands,    group_commands,        velocity_commands, file_commands,
          restart_commands, force_commands,        run_commands,      thermo_commands,
          dump_commands,    source_commands,       motion_fixes,      box_fixes,
          force_fixes,      average_fixes,         chunk_fixes,       chunk_computes,
          pair_computes,    coordination_computes, global_computes,   atom_computes}) {
      for (const Command& command : table()) commands.push_back(command);
    }
    return commands;
  }();
  return all;
}

int run_script(const ScriptOptions& options) {
  const auto script = std::make_shared<const Script>(Script::read(options.path));
  scan(*script, options);
  Shell shell(options);
  int status = 0;
  try {
    shell.include(script);
  } catch (const Exit& exit) {
    status = exit.status;
  } catch (const Error& error) {
    const std::string message = shell.place() + ": " + error.what();
    shell.log.note_error(message);
    if (!shell.has_stepped) throw InputError(message);
    throw RunError(message);
  }
  const auto seconds = static_cast<std::int64_t>(shell.age.seconds());
  shell.log.say(fmt::format("Total wall time: {}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60,
                            seconds % 60));
  shell.log.flush();
  return status;
}

void check_script(const ScriptOptions& options) { scan(Script::read(options.path), options); }

std::string describe_commands() {
  std::string text;
  for (const Command& command : all_commands()) text += command.usage + "\n";
  return text;
}

}  // namespace loup::lammps
