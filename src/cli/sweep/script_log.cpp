#include "cli/sweep/script_log.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <utility>

#include "core/words.hpp"
#include "loup/error.hpp"

namespace loup::cli {
namespace {

using LogWords = std::vector<std::string>;

/// Unlike a number in an input, one in a log may be nan or inf.
std::optional<double> logged_number(const std::string& word) {
  char* end = nullptr;
  const double number = std::strtod(word.c_str(), &end);
  return *end == '\0' ? std::optional(number) : std::nullopt;
}

/// The words of a line. Those of the style yaml lose their punctuation, and so read as a plain
/// table.
LogWords words_in_log(std::string line) {
  const bool is_yaml = line.starts_with("keywords: [") || line.starts_with("  - [");
  if (is_yaml) {
    line = line.substr(0, line.rfind(']')).substr(line.find('[') + 1);
    std::ranges::replace_if(
        line, [](char c) { return c == ',' || c == '\''; }, ' ');
  }
  const std::vector<std::string_view> words = words_of(line);
  return {words.begin(), words.end()};
}

/// Picks the table out of the lines of one run, among which fixes may print lines of their own.
class TableReader {
 public:
  void add_line(const std::string& line) {
    if (line == "data:") return;  // this stands between the headings and the rows of yaml
    LogWords words = words_in_log(line);
    if (line.starts_with("------------ Step ")) {
      has_named_values_ = true;
    } else if (has_named_values_) {
      add_named_values(words);
    } else if (!add_row(words)) {
      last_words_ = std::move(words);
    }
  }

  LoggedRun run;

 private:
  /// The headings are the line before the first row.
  bool add_row(const LogWords& words) {
    std::vector<double> row;
    for (const std::string& word : words) {
      const std::optional<double> number = logged_number(word);
      if (!number) return false;
      row.push_back(*number);
    }
    if (run.headings.empty() && row.size() == last_words_.size()) {
      run.headings = last_words_;
      run.columns.resize(row.size());
    }
    if (row.size() != run.columns.size()) return false;
    for (std::size_t k = 0; k < row.size(); ++k) run.columns[k].push_back(row[k]);
    return true;
  }

  /// The style multi has lines such as "TotEng = -4.6 KinEng = 2.1".
  void add_named_values(const LogWords& words) {
    for (std::size_t k = 0; k + 2 < words.size() && words[k + 1] == "="; k += 3) {
      const std::optional<double> number = logged_number(words[k + 2]);
      if (!number) return;
      const std::size_t column = std::ranges::find(run.headings, words[k]) - run.headings.begin();
      if (column == run.headings.size()) {
        run.headings.push_back(words[k]);
        run.columns.emplace_back();
      }
      run.columns[column].push_back(*number);
    }
  }

  LogWords last_words_;
  bool has_named_values_ = false;
};

}  // namespace

LoggedRun read_last_run(const std::filesystem::path& log) {
  std::ifstream file(log);
  if (!file) throw InputError("cannot read " + log.string());
  LoggedRun last;
  std::optional<TableReader> table;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("Per MPI rank memory")) {
      table.emplace();
    } else if (table && line.starts_with("Loop time of")) {
      last = std::move(table->run);
      table.reset();
    } else if (table) {
      table->add_line(line);
    }
    last.is_minimization |= line.starts_with("Minimization stats:");
    last.is_last_of_script |= line.starts_with("Total wall time:");
  }
  return last;
}

}  // namespace loup::cli
