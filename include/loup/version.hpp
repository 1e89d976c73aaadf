#pragma once

#include <string_view>

namespace loup {

/// The release, as "major.minor.patch".
std::string_view version();

/// The git commit that the library was built from, or "unknown".
std::string_view commit();

}  // namespace loup
