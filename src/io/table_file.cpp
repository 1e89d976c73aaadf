// LAMMPS's format is described in its manual, under pair_style table and bond_style table.

#include "io/table_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "io/readers/line_reader.hpp"

namespace loup {
namespace {

constexpr std::int64_t kMostTableRows = 1'000'000;
constexpr std::string_view kTableSettings = "N R RSQ BITMAP FPRIME FP EQ";

class TableReader {
 public:
  TableReader(const TableRequest& request, std::vector<std::string>& warnings)
      : request_(request), warnings_(warnings), lines_(request.path) {}

  TablePointer read() {
    const readers::LineReader::Bookmark start = lines_.bookmark();
    check_units();
    lines_.return_to(start);
    const bool has_sections = lines_.next_words() && lines_.next_words() && is_settings_line();
    lines_.return_to(start);
    if (!has_sections && !request_.keyword.empty()) {
      lines_.fail_at(0, fmt::format("there is no section {}; a section begins with its keyword, "
                                    "and then a line such as N 500",
                                    excerpt(request_.keyword)));
    }
    has_sections ? read_sections() : read_columns();
    if (rows_.point.size() < 2) lines_.fail_at(0, "a table needs at least two rows");
    auto table = std::make_shared<const PotentialTable>(std::move(rows_));
    if (const std::vector<std::size_t> rows = table->disagreeing_rows(); !rows.empty()) {
      warnings_.push_back(fmt::format(
          "{}:{}: the force is not minus the slope of the energy, here and in {} more of the {} "
          "rows; the particles follow the force, so the energy will not be conserved",
          request_.path.string(), line_numbers_[rows[0]], rows.size() - 1, line_numbers_.size()));
    }
    return table;
  }

 private:
  void check_units() {
    if (!lines_.next_line()) return;
    const std::vector<std::string_view> words = words_of(lines_.line());
    const auto tag = std::ranges::find(words, "UNITS:");
    if (tag != words.end() && tag + 1 != words.end() && tag[1] != request_.units) {
      lines_.fail("the table is in {} units, but the run is in {} units", excerpt(tag[1]),
                  request_.units);
    }
  }

  [[nodiscard]] bool is_settings_line() const {
    return is_among(lines_.words()[0], kTableSettings);
  }

  void add_row(double point, double energy, std::optional<double> force) {
    if (point < 0 || (!rows_.point.empty() && point <= rows_.point.back()))
      lines_.fail("the rows must rise from 0 or more, but this one is at {}", point);
    if (std::ssize(rows_.point) == kMostTableRows)
      lines_.fail("a table may have at most {} rows", kMostTableRows);
    rows_.point.push_back(point);
    rows_.energy.push_back(energy);
    if (force) rows_.force.push_back(*force);
    line_numbers_.push_back(lines_.line_number());
  }

  /// Commas or semicolons may part the columns, and one line may name them.
  void read_columns() {
    std::size_t columns = 0;
    for (bool is_first = true; lines_.next_words(); is_first = false) {
      std::string text = lines_.phrase();
      std::ranges::replace(text, text.find(';') == std::string::npos ? ',' : ';', ' ');
      std::erase(text, '"');
      const std::vector<std::string_view> words = words_of(text);
      if (words.empty()) continue;
      if (is_first && std::ranges::none_of(words, parse_real_word)) {
        if (words.size() > 1 && is_among(lower_case(words[1]), "f f(r) force"))
          lines_.fail("the columns must be the distance, the energy and then perhaps the force");
        continue;
      }
      if (columns == 0) columns = words.size();
      if (words.size() != columns || columns < 2 || columns > 3) {
        lines_.fail(
            "{} has {} columns; each row needs the distance and the energy, and either all "
            "or none have the force too",
            excerpt(lines_.line()), words.size());
      }
      const auto number = [&](std::size_t k) {
        const std::optional<double> value = parse_real(words[k]);
        if (!value) lines_.fail("{} is not a finite number", excerpt(words[k]));
        return *value;
      };
      add_row(number(0), number(1), columns == 3 ? std::optional(number(2)) : std::nullopt);
    }
  }
  static bool parse_real_word(std::string_view word) { return parse_real(word).has_value(); }

  void read_sections() {
    std::vector<std::string> keywords;
    while (lines_.next_words()) {
      const std::string keyword = keywords.emplace_back(lines_.words()[0]);
      if (request_.keyword.empty() && keywords.size() > 1) {
        lines_.fail("this is a second section; choose one with its keyword, such as {}",
                    excerpt(keywords[0]));
      }
      read_section(request_.keyword.empty() || keyword == request_.keyword);
      if (keyword == request_.keyword) return;
    }
    if (request_.keyword.empty()) return;
    lines_.fail_at(0,
                   fmt::format("there is no section {}; the file has {}", excerpt(request_.keyword),
                               excerpt(fmt::format("{}", fmt::join(keywords, ", ")))));
  }

  struct Settings {
    std::int64_t count = 0;
    std::optional<std::array<double, 2>> ends;  // of evenly spaced rows
    bool is_even_in_squares = false;
  };

  Settings read_settings(bool is_wanted) {
    if (!lines_.next_words()) lines_.fail("the section ends before its line with N");
    const std::vector<std::string_view>& words = lines_.words();
    Settings settings;
    for (std::size_t k = 0; k < words.size();) {
      const std::string_view key = words[k];
      const std::size_t values = key == "N" || key == "EQ" ? 1 : 2;
      if (!is_among(key, kTableSettings) || k + values >= words.size())
        lines_.fail("cannot read {}; write N and the number of rows, as in N 500 R 0.8 2.5",
                    excerpt(lines_.line()));
      const auto two = [&] { return std::array{lines_.real(k + 1, key), lines_.real(k + 2, key)}; };
      if (key == "N") settings.count = lines_.integer(k + 1, "N");
      if (key == "R" || key == "RSQ") settings = {settings.count, two(), key == "RSQ"};
      if (is_wanted && key.starts_with("FP")) rows_.force_slopes = two();
      if (is_wanted && key == "BITMAP")
        lines_.fail("loup cannot read a BITMAP table; write it with r or rsq");
      k += 1 + values;
    }
    if (settings.count < 2 || settings.count > kMostTableRows)
      lines_.fail("N must be from 2 to {}", kMostTableRows);
    return settings;
  }

  void read_section(bool is_wanted) {
    const auto [count, ends, is_even_in_squares] = read_settings(is_wanted);
    bool has_warned = false;
    for (std::int64_t row = 0; row < count; ++row) {
      if (!lines_.next_words()) lines_.fail("the section ends after {} of its {} rows", row, count);
      if (!is_wanted) continue;
      if (lines_.words().size() < 4)
        lines_.fail("row {} of {} needs its index, distance, energy and force", row + 1, count);
      double point = lines_.real(1, "the distance");
      if (ends) {
        const double even = evenly_spaced_row(*ends, row, count, is_even_in_squares);
        if (std::abs(point - even) > 1e-4 * even && !std::exchange(has_warned, true)) {
          warnings_.push_back(fmt::format(
              "{}: the distance is {}, but the section's heading makes it {:.8g}, which holds",
              lines_.where(), point, even));
        }
        point = even;
      }
      add_row(point, lines_.real(2, "the energy"), lines_.real(3, "the force"));
    }
  }

  const TableRequest& request_;
  std::vector<std::string>& warnings_;
  readers::LineReader lines_;
  PotentialTable::Rows rows_;
  std::vector<std::int64_t> line_numbers_;  // of the rows
};

}  // namespace

double evenly_spaced_row(const std::array<double, 2>& ends, std::int64_t row, std::int64_t count,
                         bool is_even_in_squares) {
  const double part = static_cast<double>(row) / static_cast<double>(count - 1);
  const auto [low, high] = ends;
  return is_even_in_squares ? std::sqrt(std::lerp(low * low, high * high, part))
                            : std::lerp(low, high, part);
}

TablePointer read_table_file(const TableRequest& request, std::vector<std::string>& warnings) {
  return TableReader(request, warnings).read();
}

}  // namespace loup
