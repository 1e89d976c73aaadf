#include "potentials/coefficient_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "core/words.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

struct LayoutSlot {
  std::size_t place;  // among the parameters
  bool is_optional;
};

std::vector<LayoutSlot> slots_of(std::span<const Parameter> parameters, std::string_view layout) {
  std::vector<LayoutSlot> slots;
  for (std::string_view name : words_of(layout)) {
    const bool is_optional = name.starts_with('[');
    if (is_optional) name = name.substr(1, name.size() - 2);
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    slots.push_back({static_cast<std::size_t>(found - parameters.begin()), is_optional});
  }
  return slots;
}

double number_for(const Parameter& parameter, const std::string& word) {
  const std::optional<double> number = parse_real(word);
  if (!number) {
    throw InputError(
        fmt::format("{} is {}; it must be a finite number", parameter.name, excerpt(word)));
  }
  // Scripts turn a pair off with zeros, also for values that must otherwise be positive.
  if (*number < 0 && parameter.sign != Parameter::kAny)
    throw InputError(fmt::format("{} is {}; it must not be negative", parameter.name, word));
  return *number;
}

}  // namespace

void read_coefficient_words(std::span<const Parameter> parameters, std::string_view layout,
                            std::span<const std::string> words, std::span<double> values) {
  const auto is_flag = [&](const std::string& word) {
    const auto found = std::ranges::find(parameters, word, &Parameter::name);
    return found != parameters.end() && found->sign == Parameter::kFlag;
  };
  std::size_t next = 0;
  bool fits = true;
  for (const auto [place, is_optional] : slots_of(parameters, layout)) {
    const Parameter& parameter = parameters[place];
    const bool has_word = next < words.size();
    if (parameter.sign == Parameter::kFlag) {
      values[place] = has_word && words[next] == parameter.name ? 1 : 0;
      next += values[place] != 0 ? 1 : 0;
    } else if (has_word && !is_flag(words[next])) {
      values[place] = number_for(parameter, words[next++]);
    } else {
      fits = fits && is_optional;
    }
  }
  if (fits && next == words.size()) return;
  throw InputError(fmt::format("it takes {}, and not {}", layout.empty() ? "no values" : layout,
                               excerpt(fmt::format("{}", fmt::join(words, " ")))));
}

std::string write_coefficient_words(std::span<const Parameter> parameters, std::string_view layout,
                                    std::span<const double> values, bool in_full) {
  std::string text;
  for (const auto [place, is_optional] : slots_of(parameters, layout)) {
    if (parameters[place].sign == Parameter::kFlag) {
      if (values[place] != 0) text += " " + parameters[place].name;
    } else if (in_full || !is_optional) {
      text += fmt::format(" {}", values[place]);
    }
  }
  return text;
}

}  // namespace loup
