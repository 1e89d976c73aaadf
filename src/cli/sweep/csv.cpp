#include "cli/sweep/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "cli/results.hpp"
#include "core/words.hpp"
#include "loup/error.hpp"

namespace loup::cli {
namespace {

bool looks_like_formula(std::string_view text) {
  return !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos &&
         !parse_real(text) && text != "-inf";
}

/// A row must not vanish because a formula in its first cell has failed.
bool is_comment(std::string_view line) {
  line = trim(line);
  return line.starts_with('#') && !is_spreadsheet_error(line.substr(0, line.find_first_of(",;\t")));
}

/// Takes a cell in quotes from the start of `line`, in which "" stands for one quote.
std::string take_quoted_cell(std::string_view& line, const std::string& place) {
  std::string cell;
  while (line.starts_with('"')) {
    const std::size_t end = line.find('"', 1);
    if (end == std::string_view::npos) throw InputError(place + ": a quote is not closed");
    cell += line.substr(1, end - 1);
    line.remove_prefix(end + 1);
    if (line.starts_with('"')) cell += '"';
  }
  return cell;
}

std::vector<std::string> cells_of(std::string_view line, char separator, const std::string& place) {
  std::vector<std::string> cells;
  while (true) {
    while (!line.empty() && line[0] != separator && is_space(line[0])) line.remove_prefix(1);
    const bool is_quoted = line.starts_with('"');
    const std::string quoted = take_quoted_cell(line, place);
    const std::size_t end = line.find(separator);
    const std::string_view rest = trim(line.substr(0, end));
    if (is_quoted && !rest.empty())
      throw InputError(fmt::format("{}: {} follows a closing quote", place, excerpt(rest)));
    cells.emplace_back(is_quoted ? trim(quoted) : rest);
    if (end == std::string_view::npos) return cells;
    line.remove_prefix(end + 1);
  }
}

}  // namespace

bool is_spreadsheet_error(std::string_view cell) {
  return is_among(cell, "#DIV/0! #N/A #NAME? #NULL! #NUM! #REF! #VALUE!");
}

CsvFile read_csv(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    throw InputError(path.string() + " is a folder, not a CSV file");
  std::ifstream stream(path);
  if (!stream)
    throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  const std::string whole(std::istreambuf_iterator<char>(stream), {});
  if (whole.find('\0') != std::string::npos)
    throw InputError(path.string() + " is not UTF-8 text; save it as \"CSV UTF-8\"");
  std::string_view text = whole;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);

  CsvFile file;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
    if (trim(line).empty() || is_comment(line)) continue;
    if (file.rows.empty() && line.find(',') == std::string_view::npos) {
      const std::size_t other = trim(line).find_first_of(";\t");
      if (other != std::string_view::npos) file.separator = trim(line)[other];
    }
    CsvRow row{number, cells_of(line, file.separator, fmt::format("{}:{}", path.string(), number))};
    if (!std::ranges::all_of(row.cells, &std::string::empty)) file.rows.push_back(std::move(row));
  }
  return file;
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) line += ',';
    line += csv_field(looks_like_formula(cell) ? "'" + cell : cell);
  }
  return line + '\n';
}

std::string unguarded(const std::string& cell) {
  return cell.starts_with('\'') && looks_like_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

std::string text_of_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace loup::cli
