// Variables, and the commands that steer the script itself.

#include <algorithm>
#include <cstdlib>

#include "lammps/session.hpp"

namespace loup::lammps {
namespace {

void branch(Session& session, const Args& args) {
  Shell& shell = session.shell;  // a branch may clear the session
  const std::int64_t jumps = shell.jumps();
  const Words& words = args["COMMAND"].words;
  const auto holds = [&](const std::string& text) {
    return is_true(shell.substituted(text, false));
  };
  bool taken = holds(args["CONDITION"].text());
  for (std::size_t k = 0; k < words.size() && shell.jumps() == jumps; ++k) {
    if (words[k] == "else" || words[k] == "elif") {
      if (taken) return;
      taken = words[k] == "else" || holds(args["COMMAND"].text(++k));
    } else if (taken) {
      shell.execute(words[k]);
    }
  }
}

void print(Session& session, const Args& args) {
  const std::string text = session.shell.substituted(args["TEXT"].text(), false);
  if (!args["screen"].is("no")) session.shell.log.say(text);
  if (const auto file = open_named_file(args)) file->write(text + "\n");
}

void include(Session& session, const Args& args) {
  session.shell.include(std::make_shared<const Script>(Script::read(args["FILE"].text())));
}

void jump(Session& session, const Args& args) {
  session.shell.jump(args["FILE"].text(), args["LABEL"] ? args["LABEL"].text() : "");
}

void clear(Session& session, const Args&) { session.shell.clear(); }

void quit(Session&, const Args& args) {
  throw Exit{args["STATUS"] ? static_cast<int>(args["STATUS"].integer(0, 255)) : 0};
}

void set_log(Session& session, const Args& args) {
  session.shell.log.open(args["FILE"].text(), static_cast<bool>(args["append"]));
}

void set_echo(Session& session, const Args& args) {
  session.shell.log.echo_to = args["STYLE"].text();
}

/// An index or a loop keeps its first definition, which is what lets a script jump back over it.
void define(Session& session, const Args& args, Variable variable) {
  const std::string& name = checked_id(args["NAME"].text());
  const auto found = session.shell.variables.find(name);
  if (found != session.shell.variables.end()) {
    if (variable.style == "index" || variable.style == "loop") return;
    if (found->second.style != variable.style) {
      fail("variable {} has the style {}; delete it first", name, found->second.style);
    }
  }
  session.shell.variables[name] = std::move(variable);
}

void define_formula(Session& session, const Args& args) {
  define(session, args, {args["STYLE"].text(), {}, Formula(args["FORMULA"].text())});
}

void define_index(Session& session, const Args& args) {
  const Words& words = args["WORD"].words;
  if (words.empty()) fail("an index needs a value");
  define(session, args, {"index", words, {}, 0, std::ssize(words) - 1});
}

void define_loop(Session& session, const Args& args) {
  const std::int64_t first = args["LAST"] ? args["N"].integer(0) : 1;
  const std::int64_t last = args[args["LAST"] ? "LAST" : "N"].integer(first);
  define(session, args,
         {"loop", {}, {}, first, last, args["pad"] ? std::to_string(last).size() : 1});
}

void define_string(Session& session, const Args& args) {
  define(session, args, {"string", {session.shell.substituted(args["TEXT"].text(), false)}});
}

void define_format(Session& session, const Args& args) {
  define(session, args, {"format", {args["VARIABLE"].text(), args["FORMAT"].text()}});
}

void define_from_environment(Session& session, const Args& args) {
  const char* text = std::getenv(args["KEY"].text().c_str());
  define(session, args, {"getenv", {text != nullptr ? text : ""}});
}

void remove(Session& session, const Args& args) {
  session.shell.variables.erase(args["NAME"].text());
}

void next(Session& session, const Args& args) {
  auto& variables = session.shell.variables;
  if (args["NAME"].words.empty()) fail("name a variable");
  for (const std::string& name : args["NAME"].words) {
    const auto found = variables.find(name);
    if (found == variables.end() ||
        (found->second.style != "index" && found->second.style != "loop")) {
      fail("there is no index or loop variable {}", name);
    }
    if (++found->second.at <= found->second.last) continue;
    variables.erase(found);
    session.shell.skips_next_jump = true;
  }
}

}  // namespace

Commands control_commands() {
  return {
      {"label NAME", [](Session&, const Args&) {}},
      {"jump FILE [LABEL]", jump},
      {"if CONDITION then COMMAND...", branch},
      {"include FILE", include},
      {"print TEXT | file:1 append:1 screen? universe?", print},
      {"log FILE | append", set_log},
      {"echo STYLE=none,screen,log,both", set_echo},
      {"clear", clear},
      {"quit [STATUS]", quit},
      {"variable NAME STYLE=equal,atom FORMULA", define_formula},
      {"variable NAME index WORD...", define_index},
      {"variable NAME loop N [LAST] | pad", define_loop},
      {"variable NAME string TEXT", define_string},
      {"variable NAME format VARIABLE FORMAT", define_format},
      {"variable NAME getenv KEY", define_from_environment},
      {"variable NAME delete", remove},
      {"next NAME...", next},
  };
}

}  // namespace loup::lammps
