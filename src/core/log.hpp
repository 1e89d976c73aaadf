#pragma once

#include <string_view>

/// Lines for the user on standard error. Tables go to standard output instead.
namespace loup::log {

void info(std::string_view message);
void warn(std::string_view message);
void error(std::string_view message);

/// From now on, only errors are shown.
void keep_to_errors();

}  // namespace loup::log
