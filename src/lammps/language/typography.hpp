#pragma once

#include <string>
#include <string_view>

// Web pages, PDF files and word processors put other characters in place of those of ASCII.

namespace loup::lammps {

/// With plain spaces and signs in place of the typographic ones.
std::string with_plain_signs(std::string text);

/// With straight quotes in place of curly ones, and a minus in place of a dash that begins a
/// number. Curly quotes stay inside straight ones of the same kind, where they are part of a text.
std::string with_plain_quotes(std::string_view line);

}  // namespace loup::lammps
