#pragma once

#include <map>
#include <string>

#include "core/archive_items.hpp"
#include "lammps/language/text.hpp"

namespace loup::lammps {

/// The commands of one file that have been run. Commands are counted without comments and blank
/// lines, so those may change before a run is resumed.
struct FileHistory {
  Words commands;          // empty for one that has not been run
  bool has_ended = false;  // it has run to its end, so no command may be added
  bool is_output = false;  // the script has written this file itself, so it may differ by now

  void note(const Script& script, std::size_t line);
  void note_end(const Script& script);
  /// Fails with the first line of `script` that differs from what was run.
  void require_unchanged(const Script& script) const;
  void state(Archive& archive) { archive_items(archive, commands, has_ended, is_output); }
};

/// By the files' names. That of the main script is empty.
using History = std::map<std::string, FileHistory>;

}  // namespace loup::lammps
