// loup -in SCRIPT, with the flags of LAMMPS.

#include "lammps/script.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/backstop.hpp"
#include "cli/batch.hpp"
#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "core/suggest.hpp"
#include "core/words.hpp"
#include "lammps/language/names.hpp"
#include "lammps/language/usage.hpp"
#include "parallel/ranks.hpp"
#include "parallel/simd.hpp"

namespace loup::cli {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kHelp =
    R"(Usage: loup -in SCRIPT [FLAG]...    or    loup [FLAG]... < SCRIPT

  -var NAME VALUE...     Define an index variable
  -log FILE              Default: log.lammps; or none
  -screen FILE           Default: standard output; or none
  -echo STYLE            none, screen, log (the default) or both
  -nonbuf                Write each line of the log at once
  -sf, -pk, -cite, -nocite    Accepted, and of no effect
  --precision P          mixed (the default) or double
  --resume               Go on from the script's checkpoint in this folder, if it has one
  --checkpoint-every N   Save a checkpoint every N steps, beside those every 5 minutes
  --inputs DIR           Look there for files to read that the working folder lacks
  --threads N, --simd TARGET, --walltime TIME, --oversubscribe    As for loup run

The commands that a script may use follow. Keywords come after the bar, with the number of words
that each takes (* for any), or its choices, or ? for yes or no.

)";

struct Flag {
  std::string_view name;
  std::string_view short_name;
  std::size_t values;
  bool takes_more = false;
};

constexpr std::array kFlags{
    Flag{"-in", "-i", 1},
    Flag{"-var", "-v", 2, true},
    Flag{"-log", "-l", 1},
    Flag{"-screen", "-sc", 1},
    Flag{"-echo", "-e", 1},
    Flag{"-suffix", "-sf", 1, true},
    Flag{"-package", "-pk", 1, true},
    Flag{"-nocite", "-nc", 0},
    Flag{"-cite", "-c", 1},
    Flag{"-nonbuf", "-nb", 0},
    Flag{"-help", "-help", 0},
    Flag{"--precision", "", 1},
    Flag{"--inputs", "", 1},
    Flag{"--threads", "", 1},
    Flag{"--simd", "", 1},
    Flag{"--walltime", "", 1},
    Flag{"--oversubscribe", "", 0},
    Flag{"--resume", "", 0},
    Flag{"--checkpoint-every", "", 1},
};

const Flag* find_flag(std::string_view word) {
  const auto* found = std::ranges::find_if(kFlags, [&](const Flag& flag) {
    return !word.empty() && (flag.name == word || flag.short_name == word);
  });
  return found == kFlags.end() ? nullptr : found;
}

bool is_value(const std::string& word) { return !word.starts_with('-') || parse_real(word); }

const std::string& one_of(const Words& choices, std::string_view flag, const std::string& word) {
  if (std::ranges::count(choices, word) > 0) return word;
  throw InputError(fmt::format("{} {}: {}", flag, word, suggest(word, choices)));
}

void apply(std::string_view flag, const Words& values, lammps::ScriptOptions& options) {
  if (flag == "-in") options.path = values[0];
  if (flag == "-var") options.variables.emplace(values[0], Words(values.begin() + 1, values.end()));
  if (flag == "-nonbuf") options.is_unbuffered = true;
  if (flag == "-log") options.log = values[0];
  if (flag == "-screen") options.screen = values[0];
  if (flag == "-echo") options.echo = one_of({"none", "screen", "log", "both"}, flag, values[0]);
  if (flag == "-suffix" || flag == "-package") options.has_accelerator_flags = true;
  if (flag == "--precision")
    options.double_precision = one_of({"mixed", "double"}, flag, values[0]) == "double";
  if (flag == "--inputs") options.inputs = values[0];
  if (flag == "--simd") options.run.simd = find_simd_target(values[0]).name;
  if (flag == "--walltime") options.run.walltime = parse_walltime(values[0]);
  if (flag == "--oversubscribe") options.run.oversubscribe = true;
  if (flag == "--resume") options.run.existing = Existing::kResume;
  if (flag == "--checkpoint-every") {
    options.checkpoint_every = parse_integer(values[0]).value_or(0);
    if (options.checkpoint_every < 1 || options.checkpoint_every > kNever / 2)
      throw InputError("--checkpoint-every takes a number of steps, from 1");
  }
  if (flag != "--threads") return;
  const std::int64_t threads = parse_integer(values[0]).value_or(0);
  if (threads < 1 || threads > 4096) throw InputError("--threads must be from 1 to 4096");
  options.run.threads = static_cast<int>(threads);
}

lammps::ScriptOptions parse(const Words& given) {
  Words words;
  for (const std::string& word : given) {
    const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    words.push_back(word.substr(0, equals));
    if (equals != std::string::npos) words.push_back(word.substr(equals + 1));
  }
  lammps::ScriptOptions options;
  for (std::size_t at = 0; at < words.size();) {
    const std::string& word = words[at++];
    const Flag* flag = find_flag(word);
    if (word == "-skiprun" || word == "-sr")
      throw InputError("-skiprun is not supported; loup check SCRIPT rehearses a script");
    if (flag == nullptr)
      lammps::refuse("the flag", word, names_of(kFlags), lammps::lammps_names("flag"));
    Words values;
    while (at < words.size() &&
           (values.size() < flag->values || (flag->takes_more && is_value(words[at]))))
      values.push_back(words[at++]);
    if (values.size() < flag->values)
      throw InputError(fmt::format("{} needs {} value(s)", word, flag->values));
    apply(flag->name, values, options);
  }
  return options;
}

/// A file that has been redirected to it, or a pipe with something in it.
bool has_piped_input() {
  struct stat status {};
  if (fstat(STDIN_FILENO, &status) != 0 || (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)))
    return false;
  return std::cin.peek() != EOF;
}

}  // namespace

/// A deck begins with a table or with "key =", whatever its name.
bool is_script(const std::string& path) {
  std::ifstream file(path);
  for (std::string line; !path.ends_with(".toml") && std::getline(file, line);) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    const auto words = words_of(line);
    if (words.empty() || words[0][0] == '#') continue;
    return words[0].find_first_of("[=") == std::string::npos &&
           (words.size() == 1 || words[1][0] != '=');
  }
  return false;
}

std::optional<int> script_command(const Words& words) {
  const bool checks = words.size() > 1 && words[0] == "check";
  const auto is_flag = [](const std::string& word) {
    return find_flag(word.substr(0, word.find('='))) != nullptr;
  };
  if (checks && !is_flag(words[1]) && !is_script(words[1])) return {};
  if (checks) {
    Words flags(words.begin() + 1, words.end());
    if (!is_flag(flags[0])) flags.insert(flags.begin(), "-in");
    const bool wants_json = std::erase(flags, "--json") > 0;
    const auto [message, is_too_large] = lammps::check_script(parse(flags));
    fmt::print("{}", wants_json ? format_json({{"message", message}, {"too_large", is_too_large}})
                                : message);
    return kFinished;
  }
  if (words.empty() ? !ranks::from_first(ranks::is_first() && has_piped_input())
                    : !is_flag(words[0]) &&
                          std::ranges::count(words, "-in") + std::ranges::count(words, "-i") == 0)
    return {};
  if (std::ranges::count(words, "-help") > 0) {
    fmt::print("{}{}", kHelp, lammps::describe_commands());
    return kFinished;
  }
  lammps::ScriptOptions options = parse(words);
  options.run.stop = catch_stop_signals();
  const Backstop backstop(Backstop::Input::kScript, options.run.walltime);
  options.run.walltime = walltime_left(options.run.walltime);
  return lammps::run_script(options);
}

}  // namespace loup::cli
