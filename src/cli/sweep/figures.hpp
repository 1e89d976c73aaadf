#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/commands.hpp"

// The figures of --plot, which the program loup-plot draws.

namespace loup::cli {

/// Throws InputError if loup-plot or one of its libraries is missing, or if it finds fault with
/// what is `wanted`. `names` are the keys and results that the sweep will have, if they are known.
void check_figures(const std::vector<std::string>& wanted, const std::vector<std::string>& names);

ExitStatus draw_figures(const std::vector<std::string>& wanted,
                        const std::filesystem::path& folder);

}  // namespace loup::cli
