#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loup::cli {

/// The numbers of FIRST:LAST, FIRST:LAST:STEP or FIRST:LAST:xFACTOR, as they would be typed. Any
/// other text is one value, and comes back as it is. Throws InputError, which starts with `place`.
std::vector<std::string> expand_range(const std::string& text, std::string_view place);

}  // namespace loup::cli
