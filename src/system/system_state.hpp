#pragma once

#include <optional>
#include <string_view>

#include "core/state.hpp"
#include "system/system.hpp"

namespace loup {

/// Saves or loads a whole system, except for which axes are periodic. The layout is that of the
/// restart files of scripts, so anything new must be an optional part. It leaves the system sliced.
/// Collective.
void system_state(Archive& archive, System& system);

/// For a value that is never negative. The padding of an optional would put stray bytes in a file.
void optional_state(Archive& archive, std::string_view name, std::optional<double>& value);

}  // namespace loup
