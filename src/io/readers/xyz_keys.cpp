#include "io/readers/xyz_keys.hpp"

#include <algorithm>

namespace loup::readers {
namespace {

/// The length of the quoted or bracketed group that starts `text`; 0 if none starts and ends.
std::size_t group_length(std::string_view text) {
  const std::size_t kind = std::string_view("\"'[{").find(text[0]);
  if (kind == std::string_view::npos) return 0;
  const char closer = "\"']}"[kind];
  int depth = 1;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == closer) {
      if (--depth == 0) return i + 1;
    } else if (text[i] == text[0]) {
      ++depth;
    }
  }
  return 0;
}

/// Removes a group or a bare word, and the space after it, from the start of `text`.
std::string_view take_token(std::string_view& text) {
  if (text.empty()) return {};
  std::size_t length = group_length(text);
  if (length == 0) length = std::min(text.find_first_of(" \t=", 1), text.size());
  const std::string_view token = text.substr(0, length);
  text = trim(text.substr(length));
  return token;
}

std::vector<std::string> items_of(std::string text) {
  const auto is_punctuation = [](char c) {
    return std::string_view("\"'[]{},").find(c) != std::string_view::npos;
  };
  std::replace_if(text.begin(), text.end(), is_punctuation, ' ');
  const std::vector<std::string_view> words = words_of(text);
  return {words.begin(), words.end()};
}

}  // namespace

XyzKeys::XyzKeys(const LineReader& lines) : lines_(lines) {
  std::string_view text = trim(lines.line());
  while (!text.empty()) {
    const std::vector<std::string> key = items_of(lower_case(take_token(text)));
    if (!text.starts_with('=')) continue;
    text = trim(text.substr(1));
    // After "note= ", the next word may be another key rather than this one's value.
    std::string_view rest = text;
    const std::string_view value = take_token(rest);
    if (rest.starts_with('=')) continue;
    text = rest;
    if (key.size() == 1) pairs_.emplace_back(key[0], value);
  }
}

std::optional<std::vector<std::string>> XyzKeys::items(std::string_view key) const {
  std::optional<std::vector<std::string>> found;
  for (const auto& [name, value] : pairs_) {
    if (name != lower_case(key)) continue;
    if (found) lines_.fail("the key {} is given twice; keep one", key);
    found = items_of(value);
  }
  return found;
}

std::optional<std::string> XyzKeys::word(std::string_view key) const {
  const auto found = items(key);
  if (!found) return {};
  if (found->size() != 1) lines_.fail("{} has {} values; give it one", key, found->size());
  return found->front();
}

std::optional<std::vector<double>> XyzKeys::numbers(std::string_view key, std::size_t count) const {
  const auto found = items(key);
  if (!found) return {};
  if (found->size() != count) {
    lines_.fail("{} needs {} numbers but has {}; put them all between one pair of quotes", key,
                count, found->size());
  }
  std::vector<double> values;
  for (const std::string& item : *found) {
    const std::optional<double> value = parse_real(item);
    if (!value) lines_.fail("{} holds {}; it must hold finite numbers", key, excerpt(item));
    values.push_back(*value);
  }
  return values;
}

}  // namespace loup::readers
