#pragma once

#include <fmt/core.h>

#include <utility>

#include "loup/error.hpp"

namespace loup::lammps {

/// Refuses the command at hand. The interpreter puts the file and the line in front.
template <class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
  throw InputError(fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace loup::lammps
