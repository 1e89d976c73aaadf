#include "cli/sweep/point.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/words.hpp"

namespace loup::cli {

std::string Point::value_of(std::string_view key) const {
  for (const auto& [own, value] : values) {
    if (plain_key(own) == plain_key(key)) return value;
  }
  return {};
}

std::string Point::identity() const {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const auto& [key, value] : values)
    parts.push_back(fmt::format("{}={}", plain_key(key), plain_value(value)));
  std::ranges::sort(parts);
  return fmt::format("{}", fmt::join(parts, "\n"));
}

std::string Point::title() const {
  return fmt::format("point {}{}", number, origin.empty() ? "" : " (" + origin + ")");
}

std::string_view plain_key(std::string_view key) {
  constexpr std::string_view kVariables = "variables.";
  key = trim(key);
  return key.starts_with(kVariables) ? key.substr(kVariables.size()) : key;
}

std::string plain_value(std::string_view value) {
  value = trim(value);
  if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
    value = value.substr(1, value.size() - 2);
  // A seed may have more digits than a double.
  if (const auto whole = parse_integer(value)) return std::to_string(*whole);
  if (const auto real = parse_real(value)) return fmt::format("{}", *real);
  std::string text(value);
  if (text.starts_with('[') && text.find_first_of("\"'") == std::string::npos)
    std::erase_if(text, is_space);
  return text;
}

bool has_key(const std::vector<std::string>& keys, std::string_view key) {
  return std::ranges::count(keys, plain_key(key), plain_key) > 0;
}

}  // namespace loup::cli
