#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// The CSV files that a sweep reads and writes.

namespace loup::cli {

struct CsvRow {
  std::size_t line = 0;  // from 1
  std::vector<std::string> cells;
};

struct CsvFile {
  char separator = ',';
  std::vector<CsvRow> rows;  // without blank lines and # comments
};

/// Reads what spreadsheets and editors save: with a byte order mark, any line ends, spaces around
/// cells, and commas, semicolons or tabs between them. Throws InputError.
CsvFile read_csv(const std::filesystem::path& path);

/// Such as #DIV/0!.
bool is_spreadsheet_error(std::string_view cell);

/// One line of a table. A text that a spreadsheet would take for a formula gets a ' before it.
std::string csv_line(const std::vector<std::string>& cells);

/// A cell of csv_line() without that '.
std::string unguarded(const std::string& cell);

/// Empty if the file cannot be read.
std::string text_of_file(const std::filesystem::path& path);

}  // namespace loup::cli
