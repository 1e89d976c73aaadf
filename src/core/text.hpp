#pragma once

#include <string>
#include <string_view>

// What the readers of files, scripts and formulas all do with their text.

namespace loup {

/// Control characters count, which covers tabs and the carriage return of a Windows line end.
constexpr bool is_space(char c) { return static_cast<unsigned char>(c) <= ' '; }

std::string_view trim(std::string_view text);

/// A user's text for a message: in quotes, short and printable.
std::string excerpt(std::string_view text);

}  // namespace loup
