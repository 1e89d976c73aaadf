#pragma once

#include <string_view>

/// Lines for the user on standard error. Tables go to standard output instead.
namespace loup::log {

void info(std::string_view message);
void warn(std::string_view message);
void error(std::string_view message);

}  // namespace loup::log
