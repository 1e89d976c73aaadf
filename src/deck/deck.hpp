#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "stages/plan.hpp"

namespace loup {

/// Validates a deck and builds its start state. Throws InputError.
Plan load_deck(const std::filesystem::path& path, const std::vector<std::string>& overrides = {});

/// As if `text` had been read from `path`.
Plan parse_deck(std::string_view text, const std::filesystem::path& path,
                const std::vector<std::string>& overrides = {});

}  // namespace loup
