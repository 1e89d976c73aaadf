#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Each returns a piece of JSON.

namespace loup::cli {

using JsonMembers = std::vector<std::pair<std::string, std::string>>;

std::string json_text(std::string_view text);
std::string json_flag(bool flag);

/// What is not finite becomes null.
std::string json_number(double number);
std::string json_numbers(std::span<const double> numbers);

/// The items and the members' values must be JSON already.
std::string json_list(const std::vector<std::string>& items);
std::string json_object(const JsonMembers& members);

}  // namespace loup::cli
