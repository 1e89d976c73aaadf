// Ranges are counted in whole multiples of a power of ten, so that 0.1:0.5:0.1 has 0.3 and ends
// with 0.5, which sums of doubles do not promise.

#include "cli/sweep/range.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <sstream>

#include "cli/sweep/point.hpp"
#include "core/words.hpp"
#include "loup/error.hpp"

namespace loup::cli {
namespace {

/// It leaves room for the difference of two numbers.
constexpr std::int64_t kMostDigits = 1'000'000'000'000'000'000;

/// digits × 10^exponent
struct Decimal {
  std::int64_t digits = 0;
  int exponent = 0;
};

/// Whether the text is a number whose exponent, if it has one, is of at most two digits.
bool is_decimal(const std::string& text) {
  const std::size_t mark = text.find_first_of("eE");
  return parse_real(text) && text.find('x') == std::string::npos &&
         (mark == std::string::npos ||
          std::abs(parse_real(text.substr(mark + 1)).value_or(100)) < 100);
}

class Range {
 public:
  Range(const std::string& text, std::string_view place)
      : place_(fmt::format("{}: the range {}", place, text)) {}

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{} {}", place_, cause));
  }

  [[nodiscard]] std::vector<std::string> by_step(const std::string& from, const std::string& to,
                                                 const std::string& by) const {
    Decimal first = read(from), last = read(to), step = read(by.empty() ? "1" : by);
    const int exponent = std::min({first.exponent, last.exponent, step.exponent});
    if (by.empty() && exponent < 0) fail("needs a step, as in FIRST:LAST:STEP");
    for (Decimal* number : {&first, &last, &step}) align(*number, exponent);
    const std::int64_t span = last.digits - first.digits;
    if (step.digits == 0) fail("has a step of 0");
    if (step.digits < 0 && span > 0) fail("rises, but its step is negative");
    const std::int64_t steps = std::abs(span / step.digits);
    if (steps == 0 && span != 0) fail("ends before its first step; the order is FIRST:LAST:STEP");
    if (steps >= static_cast<std::int64_t>(kMostPoints))
      fail(fmt::format("has {} values, but a sweep has at most {} points", steps + 1, kMostPoints));
    const std::int64_t stride = span < 0 ? -std::abs(step.digits) : step.digits;
    std::vector<std::string> values;
    for (std::int64_t k = 0; k <= steps; ++k)
      values.push_back(spell({first.digits + k * stride, exponent}));
    return values;
  }

  [[nodiscard]] std::vector<std::string> by_factor(const std::string& from, const std::string& to,
                                                   const std::string& by) const {
    Decimal first = read(from), last = read(to);
    const std::int64_t factor = parse_integer(by).value_or(0);
    const int exponent = std::min(first.exponent, last.exponent);
    for (Decimal* number : {&first, &last}) align(*number, exponent);
    if (factor < 2) fail("needs a whole factor of 2 or more");
    if (first.digits <= 0 || last.digits / factor < first.digits)
      fail("must start above 0, and rise by at least its factor");
    std::vector<std::string> values{spell(first)};
    while (first.digits <= last.digits / factor) {
      first.digits *= factor;
      values.push_back(spell(first));
    }
    return values;
  }

 private:
  void append_digit(std::int64_t& digits, int digit) const {
    if (std::abs(digits) >= kMostDigits / 10) fail("needs more than 18 digits");
    digits = 10 * digits + digit;
  }

  void align(Decimal& number, int exponent) const {
    for (; number.exponent > exponent; --number.exponent) append_digit(number.digits, 0);
  }

  [[nodiscard]] Decimal read(const std::string& text) const {
    const std::size_t mark = text.find_first_of("eE");
    Decimal number{0, mark == std::string::npos ? 0 : std::stoi(text.substr(mark + 1))};
    bool is_fraction = false;
    for (const char c : text.substr(0, mark)) {
      is_fraction |= c == '.';
      if (c < '0' || c > '9') continue;
      append_digit(number.digits, c - '0');
      number.exponent -= static_cast<int>(is_fraction);
    }
    if (text.starts_with('-')) number.digits = -number.digits;
    return number;
  }

  static std::string spell(const Decimal& number) {
    return plain_value(number.exponent == 0 ? std::to_string(number.digits)
                                            : fmt::format("{}e{}", number.digits, number.exponent));
  }

  std::string place_;
};

}  // namespace

std::vector<std::string> expand_range(const std::string& text, std::string_view place) {
  // A text of digits and colons can only be meant as a range.
  if (text.find(':') == std::string::npos ||
      text.find_first_not_of("0123456789+-.:eEx ") != std::string::npos)
    return {text};
  std::vector<std::string> parts;
  std::istringstream stream(text + ':');
  for (std::string part; std::getline(stream, part, ':');) parts.emplace_back(trim(part));
  const bool has_factor = parts.size() == 3 && parts[2].starts_with('x');
  if (has_factor) parts[2].erase(0, 1);
  const Range range(text, place);
  if (parts.size() > 3 || !std::ranges::all_of(parts, is_decimal))
    range.fail("should be like 1:8, 0.7:1:0.05 or 10:80:x2");
  parts.resize(3);
  return has_factor ? range.by_factor(parts[0], parts[1], parts[2])
                    : range.by_step(parts[0], parts[1], parts[2]);
}

}  // namespace loup::cli
