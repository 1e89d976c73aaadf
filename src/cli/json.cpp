#include "cli/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace loup::cli {

std::string json_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool plain = static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\';
    quoted += plain ? std::string(1, c) : fmt::format("\\u{:04x}", static_cast<int>(c));
  }
  return quoted + '"';
}

std::string json_flag(bool flag) { return flag ? "true" : "false"; }

std::string json_number(double number) {
  return std::isfinite(number) ? fmt::format("{}", number) : "null";
}

std::string json_numbers(std::span<const double> numbers) {
  std::vector<std::string> items;
  for (const double number : numbers) items.push_back(json_number(number));
  return json_list(items);
}

std::string json_list(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string json_object(const JsonMembers& members) {
  std::string text;
  for (const auto& [key, value] : members) {
    const char* separator = text.empty() ? "" : value.size() > 60 ? ",\n" : ", ";
    text += separator + json_text(key) + ": " + value;
  }
  return "{" + text + "}";
}

}  // namespace loup::cli
