#include "cli/sweep_grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace loup::cli {
namespace {

constexpr std::size_t kMostPoints = 1'000'000;

/// Commas inside brackets or quotes belong to a value.
std::vector<std::string> split_values(const std::string& text) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  for (const char c : text) {
    quoted = quoted != (c == '"');
    if (!quoted)
      depth += static_cast<int>(c == '[' || c == '{' || c == '(') -
               static_cast<int>(c == ']' || c == '}' || c == ')');
    if (c == ',' && depth == 0 && !quoted) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  return values;
}

}  // namespace

SweepGrid::SweepGrid(const SweepArguments& arguments) {
  for (const std::string& text : arguments.vary) add_key(text);
  if (!arguments.seeds.empty()) add_key(fmt::format("seed={}", fmt::join(arguments.seeds, ",")));
  if (keys_.empty()) throw InputError("a sweep needs --vary or --seeds");
}

/// From "key=a,b,c".
void SweepGrid::add_key(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("--vary {}: give KEY=V1,V2, as in system.density=0.7,0.8", text));
  }
  const std::string key = text.substr(0, equals);
  if (std::ranges::count(keys_, key) > 0) throw InputError(key + " is varied twice");
  keys_.push_back(key);
  size_ *= choices_.emplace_back(split_values(text.substr(equals + 1))).size();
  if (size_ > kMostPoints)
    throw InputError(fmt::format("a sweep has at most {} points", kMostPoints));
}

std::vector<std::string> SweepGrid::values(std::size_t point) const {
  std::vector<std::string> values(keys_.size());
  std::size_t rest = point - 1;
  for (std::size_t k = keys_.size(); k-- > 0; rest /= choices_[k].size())
    values[k] = choices_[k][rest % choices_[k].size()];
  return values;
}

std::vector<std::string> SweepGrid::assignments(std::size_t point) const {
  std::vector<std::string> all = values(point);
  for (std::size_t k = 0; k < all.size(); ++k) all[k].insert(0, keys_[k] + "=");
  return all;
}

}  // namespace loup::cli
