#include "cli/sweep/script_variables.hpp"

#include <algorithm>
#include <set>

#include "cli/sweep/csv.hpp"
#include "core/words.hpp"
#include "formula/spelling.hpp"

namespace loup::cli {
namespace {

/// Adds the names in $x, ${name} and v_name.
void add_used_variables(std::string_view word, std::set<std::string>& names) {
  for (std::size_t k = 0; k + 1 < word.size(); ++k) {
    const std::string_view rest = word.substr(k);
    if (rest.starts_with("${") || rest.starts_with("v_")) {
      names.emplace(rest.begin() + 2, std::find_if_not(rest.begin() + 2, rest.end(), is_in_name));
    } else if (rest[0] == '$' && is_in_name(rest[1])) {
      names.emplace(1, rest[1]);
    }
  }
}

}  // namespace

std::optional<std::vector<std::string>> variables_in_script(
    const std::filesystem::path& script, const std::filesystem::path& start_folder) {
  std::set<std::string> names;
  std::vector<std::filesystem::path> files{script};
  for (std::size_t next = 0; next < files.size(); ++next) {
    std::string whole = text_of_file(files[next]);
    if (whole.empty()) return {};
    // Commands may stand in quotes, as after `if`, and a # in quotes begins no comment.
    std::ranges::replace_if(
        whole, [](char c) { return c == '"' || c == '\''; }, ' ');
    for (std::string_view text = whole; !text.empty();) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), line.size() + 1));
      if (trim(line).starts_with('#')) continue;
      std::string_view before;
      for (const std::string_view word : words_of(line)) {
        add_used_variables(word, names);
        if (before == "variable") names.emplace(word);
        if (is_among(before, "include jump") && word != "SELF" &&
            std::ranges::count(files, start_folder / word) == 0)
          files.push_back(start_folder / word);
        before = word;
      }
    }
  }
  return std::vector(names.begin(), names.end());
}

}  // namespace loup::cli
