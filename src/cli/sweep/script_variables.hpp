#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace loup::cli {

/// The variables that a script, or a file that it includes or jumps to, defines or uses. Empty if
/// that cannot be told from the texts. Those files count from `start_folder`.
std::optional<std::vector<std::string>> variables_in_script(
    const std::filesystem::path& script, const std::filesystem::path& start_folder);

}  // namespace loup::cli
