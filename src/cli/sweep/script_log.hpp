#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace loup::cli {

/// The thermo table of one run or minimisation of a script.
struct LoggedRun {
  std::vector<std::string> headings;         // none if the log has no table
  std::vector<std::vector<double>> columns;  // one for each heading, with at least one row
  bool is_minimization = false;
  bool is_last_of_script = false;  // false if the script went on in another log, or in none
};

/// The last that the log holds in full, in any thermo_style. Throws InputError if it cannot be
/// read.
LoggedRun read_last_run(const std::filesystem::path& log);

}  // namespace loup::cli
