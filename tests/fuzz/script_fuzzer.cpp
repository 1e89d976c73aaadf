// Any text must scan, and each of its lines run, with nothing worse than an error. The lines run
// on a few atoms, except those that take steps, jump or name files. Run it with tools/fuzz.

// sources: src/lammps/language/*.cpp src/lammps/shell.cpp src/lammps/setup/groups.cpp
// sources: src/formula/*.cpp src/lammps/setup/pair_*.cpp src/potentials/coefficient_words.cpp

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "core/machine.hpp"
#include "lammps/shell.hpp"
#include "loup/error.hpp"

// Takes the place of the library's, so that no input spends its time on a huge system.
void loup::require_memory(double bytes, std::string_view what) {
  if (bytes > (what.ends_with("cutoff") ? 4e7 : 1e5)) throw InputError("too large");
}

namespace {

using namespace loup::lammps;

constexpr std::string_view kSetUp = R"(
lattice sc 0.8
region box block 0 2 0 2 0 2
create_box 2 box
create_atoms 1 box
mass * 1
velocity all create 1 1
pair_style lj/cut 1.5
pair_coeff * * 1 1
compute k all ke/atom
)";

/// Whether a line, with its variables replaced, stays within the process.
bool is_harmless(const std::string& line) {
  const Words words = split(line);
  const Words allowed{"variable",     "next",       "print",      "group",
                      "region",       "compute",    "set",        "velocity",
                      "thermo_style", "pair_style", "pair_coeff", "pair_modify"};
  return !words.empty() && std::ranges::count(allowed, words[0]) > 0 &&
         std::ranges::count(words, "table") == 0 && (words[0] != "print" || words.size() == 2);
}

template <class Action>
void tolerate(const Action& action) {
  try {
    action();
  } catch (const loup::Error&) {  // NOLINT(bugprone-empty-catch): refusing is right
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  std::optional<Script> read;
  tolerate([&] { read.emplace("fuzz", text); });
  if (!read) return 0;
  const Script& script = *read;
  const ScriptOptions options{.log = "none", .screen = "none", .run = {.threads = 1}};
  if (text.find("include") == std::string_view::npos &&
      text.find("jump") == std::string_view::npos) {
    tolerate([&] { scan(script, options); });
  }
  Shell shell(options);
  for (const Script::Line& line : Script("set-up", kSetUp).lines) shell.execute(line.text);
  for (const Script::Line& line : script.lines) {
    tolerate([&] { is_true(line.text); });
    tolerate([&] { shell.substituted("$(" + line.text + ")", false); });
    tolerate([&] {
      const std::string plain = shell.substituted(std::string(without_comment(line.text)), true);
      if (is_harmless(plain)) shell.execute(plain);
    });
  }
  return 0;
}
