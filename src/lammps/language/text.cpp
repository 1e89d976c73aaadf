#include "lammps/language/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "core/words.hpp"
#include "lammps/fail.hpp"
#include "lammps/language/typography.hpp"
#include "parallel/ranks.hpp"

namespace loup::lammps {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kTripleQuote = R"(""")";
constexpr int kMostSubstitutions = 1000;
constexpr std::size_t kLongestLine = 1 << 20;
constexpr int kDeepestCondition = 100;

/// The quote that opens at the start of `text`, if any.
std::string_view quote_at(std::string_view text) {
  if (text.starts_with(kTripleQuote)) return kTripleQuote;
  return text.substr(0, text.starts_with('"') || text.starts_with('\'') ? 1 : 0);
}

std::size_t find_unquoted(std::string_view text, char wanted, std::size_t at) {
  while (at < text.size() && text[at] != wanted)
    at += std::max<std::size_t>(1, quoted_length(text.substr(at)));
  return at < text.size() ? at : kNone;
}

bool ends_in_triple_quotes(std::string_view text) {
  bool open = false;
  for (auto at = text.find(kTripleQuote); at != kNone; at = text.find(kTripleQuote, at + 3)) {
    open = !open;
  }
  return open;
}

std::size_t closing_bracket(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) return at;
  }
  return kNone;
}

/// The last of these operators outside brackets, and where it is.
std::pair<std::size_t, std::string_view> last_operator(std::string_view text, const Words& signs) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += static_cast<int>(text[at] == ')') - static_cast<int>(text[at] == '(');
    for (const std::string& sign : signs) {
      if (depth == 0 && text.substr(at).starts_with(sign)) return {at, sign};
    }
  }
  return {kNone, {}};
}

double number_in_condition(const std::string& word) { return to_real(word, "a condition's term"); }

/// A word or a number; 1 or 0 for a comparison.
std::string value_of_condition(std::string_view text, int depth) {
  static const std::vector<Words> levels{
      {"||", "|^"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}};
  if (depth > kDeepestCondition) fail("the condition is more than {} deep", kDeepestCondition);
  text = trim(text);
  for (const Words& signs : levels) {
    const auto [at, sign] = last_operator(text, signs);
    if (at == kNone) continue;
    const std::string left = value_of_condition(text.substr(0, at), depth + 1);
    const std::string right = value_of_condition(text.substr(at + sign.size()), depth + 1);
    if ((sign == "==" || sign == "!=") && !parse_real(left) && !parse_real(right)) {
      return (left == right) == (sign == "==") ? "1" : "0";
    }
    const double a = number_in_condition(left);
    const double b = number_in_condition(right);
    if (sign == "||") return a != 0 || b != 0 ? "1" : "0";
    if (sign == "|^") return (a != 0) != (b != 0) ? "1" : "0";
    if (sign == "&&") return a != 0 && b != 0 ? "1" : "0";
    if (sign == "!=") return a != b ? "1" : "0";
    return (a < b && sign[0] == '<') || (a > b && sign[0] == '>') || (a == b && sign.back() == '=')
               ? "1"
               : "0";
  }
  if (text.starts_with('!')) {
    return number_in_condition(value_of_condition(text.substr(1), depth + 1)) == 0 ? "1" : "0";
  }
  if (text.starts_with('(') && text.ends_with(')')) {
    return value_of_condition(text.substr(1, text.size() - 2), depth + 1);
  }
  if (text.empty() || text.find_first_of(" ()=") != kNone) {
    fail("cannot read {} in the condition", excerpt(text));
  }
  return std::string(text);
}

}  // namespace

Script::Script(std::string file, std::string_view text) : name(std::move(file)) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2)
    fail("{} is not plain text; save it as UTF-8", name);
  const char line_end = text.find('\n') == kNone ? '\r' : '\n';
  bool goes_on = false;
  bool in_quotes = false;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view saved = text.substr(0, text.find(line_end));
    text.remove_prefix(std::min(text.size(), saved.size() + 1));
    std::string line = with_plain_signs(std::string(saved));
    if (!goes_on) lines.push_back({"", number});
    lines.back().was_typographic |= without_comment(line) != without_comment(saved);
    while (!line.empty() && is_space(line.back())) line.pop_back();
    in_quotes = in_quotes != ends_in_triple_quotes(line);
    goes_on = in_quotes || line.ends_with('&');
    lines.back().text += line.substr(0, line.size() - (line.ends_with('&') ? 1 : 0));
    if (in_quotes && !line.ends_with('&')) lines.back().text += '\n';
  }
  for (Line& line : lines) {
    const std::string saved = std::exchange(line.text, with_plain_quotes(line.text));
    line.was_typographic |= without_comment(line.text) != without_comment(saved);
  }
  for (std::size_t k = 1; k < lines.size(); ++k) lines[k].commands_before = commands_before(k);
}

std::string_view Script::Line::command() const { return trim(without_comment(text)); }

std::size_t Script::commands_before(std::size_t line) const {
  if (line == 0) return 0;
  return lines[line - 1].commands_before + (lines[line - 1].command().empty() ? 0 : 1);
}

std::size_t Script::line_of_command(std::size_t command) const {
  if (command >= commands_before(lines.size())) return lines.size();
  return std::ranges::upper_bound(lines, command, {}, &Line::commands_before) - lines.begin() - 1;
}

Script Script::read(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!path.empty() && (!file || std::filesystem::is_directory(path))) {
    fail("cannot read the script {}", path);
  }
  std::ostringstream text;
  if (!path.empty() || ranks::is_first()) text << (path.empty() ? std::cin.rdbuf() : file.rdbuf());
  return path.empty() ? Script("stdin", ranks::from_first(text.str())) : Script(path, text.str());
}

std::size_t quoted_length(std::string_view text) {
  const std::string_view quote = quote_at(text);
  const std::size_t end = quote.empty() ? kNone : text.find(quote, quote.size());
  return end == kNone ? 0 : end + quote.size();
}

std::string_view without_comment(std::string_view line) {
  return line.substr(0, find_unquoted(line, '#', 0));
}

std::string substitute(std::string text, bool quotes,
                       const std::function<std::string(const std::string&, bool)>& value_of) {
  std::size_t at = 0;
  for (int count = 0;; ++count) {
    at = quotes ? find_unquoted(text, '$', at) : text.find('$', at);
    if (at == kNone) return text;
    if (count == kMostSubstitutions || text.size() > kLongestLine) {
      fail("the substitutions do not end; does a variable hold its own name?");
    }
    const char open = text[at + 1];
    const std::size_t end = open == '{'   ? text.find('}', at)
                            : open == '(' ? closing_bracket(text, at + 1)
                                          : at + 1;
    if (end >= text.size()) fail_for_words("{} is not complete", excerpt(text.substr(at)));
    const std::string inside =
        end == at + 1 ? text.substr(end, 1) : text.substr(at + 2, end - at - 2);
    text.replace(at, end + 1 - at, value_of(inside, open == '('));
  }
}

Words split(std::string_view line) {
  Words words;
  for (line = trim(line); !line.empty(); line = trim(line)) {
    const std::string_view quote = quote_at(line);
    const std::size_t end = quote.empty() ? std::ranges::find_if(line, is_space) - line.begin()
                                          : line.find(quote, quote.size());
    if (end == kNone) fail("the quote in {} is not closed", excerpt(line));
    words.emplace_back(line.substr(quote.size(), end - quote.size()));
    line.remove_prefix(end + quote.size());
    if (!line.empty() && !is_space(line[0])) fail("put a space before {}", excerpt(line));
  }
  return words;
}

std::string unsplit(const Words& words) { return fmt::format("{}", fmt::join(words, " ")); }

double to_real(std::string_view word, std::string_view what) {
  const auto value = parse_real(word);
  if (!value) fail_for_words("{} is {}; it must be a number", what, excerpt(word));
  return *value;
}

std::int64_t to_integer(std::string_view word, std::string_view what, std::int64_t least,
                        std::int64_t most) {
  const auto value = parse_integer(word);
  if (value && *value >= least && *value <= most) return *value;
  const std::string message = fmt::format("{} is {}; it must be a whole number from {} to {}", what,
                                          excerpt(word), least, most);
  // Any other bound may be a count of atoms or a step.
  if (!value || *value < std::min<std::int64_t>(least, 1)) throw Mistake(message);
  throw InputError(message);
}

Range to_range(std::string_view word, std::string_view what, std::int64_t count) {
  const std::size_t star = word.find('*');
  const std::string_view first = word.substr(0, star);
  const std::string_view last = star == kNone ? word : word.substr(star + 1);
  const std::int64_t from = star == 0 ? 1 : to_integer(first, what, 1, count);
  return {from, last.empty() ? count : to_integer(last, what, from, count)};
}

std::int64_t whole(double number) {
  if (!(std::abs(number) < 0x1p62)) fail("{} does not fit a whole number", number);
  return static_cast<std::int64_t>(number);
}

std::string print_number(const std::string& format, double number) {
  // The format is checked first, since printf trusts it.
  const auto conversion_from = [&](std::size_t at) {
    at = format.find('%', at);
    while (at != kNone && format[at + 1] == '%') at = format.find('%', at + 2);
    return at;
  };
  const std::size_t start = conversion_from(0);
  const std::size_t flags = format.find_first_not_of("-+ #0", start + 1);
  const std::size_t size = format.find_first_not_of("0123456789.", flags);
  const std::size_t type = format.find_first_not_of('l', size);
  if (start == kNone || type == kNone || size - flags > 6 || conversion_from(type) != kNone ||
      std::count(&format[flags], &format[size], '.') > 1 ||
      std::string_view("eEfFgGdi").find(format[type]) == kNone) {
    fail_for_words("{} is not a format for one number, such as %.6g or %8d", excerpt(format));
  }
  const bool is_whole = format[type] == 'd' || format[type] == 'i';
  const std::string plain = format.substr(0, size) + (is_whole ? "ll" : "") + format.substr(type);
  std::string text(32, '\0');
  for (std::size_t room = 0; room < text.size();) {
    room = text.size();
    text.resize(std::max(0, is_whole
                                ? std::snprintf(text.data(), room + 1, plain.c_str(),
                                                static_cast<long long>(whole(number)))
                                : std::snprintf(text.data(), room + 1, plain.c_str(), number)));
  }
  return text;
}

bool is_true(std::string_view condition) {
  return number_in_condition(value_of_condition(condition, 0)) != 0;
}

}  // namespace loup::lammps
