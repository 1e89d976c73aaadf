#include "lammps/shell.hpp"

#include <algorithm>
#include <cmath>

#include "io/readers/text.hpp"
#include "lammps/rehearsal.hpp"
#include "lammps/session.hpp"
#include "simulation/watchdog.hpp"

namespace loup::lammps {
namespace {

constexpr std::size_t kDeepestInclude = 16;
constexpr int kDeepest = 64;
constexpr int kStoppedEarly = 75;

std::string base_name(const ScriptOptions& options) {
  return options.path.empty() ? "loup" : std::filesystem::path(options.path).filename().string();
}

}  // namespace

Shell::Shell(ScriptOptions script_options, Rehearsal* rehearsal)
    : options(std::move(script_options)), log(options), rehearsal_(rehearsal) {
  OutputPlan output;
  // A watchdog removes the stop file that it finds, so that of a rehearsal looks where none can be.
  output.file = rehearsal == nullptr ? base_name(options) : "/dev/null/";
  watchdog = std::make_unique<Watchdog>(options.run, output, 0);
  for (const auto& [name, values] : options.variables) {
    variables[name] = {"index", values, {}, 0, std::ssize(values) - 1};
  }
  clear();
  if (options.has_accelerator_flags) note_tuning(*session_, "-sf and -pk");
}

Shell::~Shell() = default;

void Shell::clear() { session_ = std::make_shared<Session>(*this); }

void Shell::include(std::shared_ptr<const Script> script) {
  if (frames_.size() > kDeepestInclude) fail("includes are more than {} deep", kDeepestInclude);
  frames_.push_back({std::move(script)});
  while (frames_.back().next < frames_.back().script->lines.size()) {
    Frame& frame = frames_.back();
    const Script::Line line = frame.script->lines[frame.next++];
    if (is_jumped_over(line.text)) continue;
    place_ = fmt::format("{}:{}", frame.script->name, line.number);
    if (!readers::trim(without_comment(line.text)).empty()) {
      watchdog->look(0);
      stop_if_asked();
    }
    if (line.was_typographic && !std::exchange(has_noted_typography_, true))
      log.warn(place_ + ": typographic quotes, signs and spaces are read as plain ones");
    log.echo(line.text);
    if (!watchdog->attempt([&] { execute(line.text); })) stop_if_asked();
  }
  const Frame& frame = frames_.back();
  if (!frame.label.empty()) fail("{} has no label {}", frame.script->name, frame.label);
  frames_.pop_back();
}

bool Shell::is_jumped_over(std::string_view line) {
  if (frames_.empty() || frames_.back().label.empty()) return false;
  if (!readers::trim(line).starts_with("label")) return true;
  // A line that is jumped over may name variables that do not exist.
  const std::string text = substitute(
      std::string(without_comment(line)), true, [&](const std::string& inside, bool is_formula) {
        if (is_formula) return substituted("$(" + inside + ")", true);
        return variables.contains(inside) ? text_of(inside) : std::string(1, kUnknown);
      });
  if (text != without_comment(line)) require_no_guess();
  if (split(text) != Words{"label", frames_.back().label}) return true;
  frames_.back().label.clear();
  return false;
}

void Shell::execute(const std::string& line) {
  if (is_jumped_over(line)) return;
  const Scoped depth(command_depth_, command_depth_ + 1);
  if (command_depth_ > kDeepest) fail("commands are nested more than {} deep", kDeepest);
  const std::string_view bare = without_comment(line);
  guesses.in_values = guesses.in_words = false;
  const std::string text = substituted(std::string(bare), true);
  guesses.in_words = guesses.in_values;
  if (text != bare) log.echo(text);
  const Words words = split(text);
  if (words.empty()) return;
  place_ = place_.substr(0, place_.find(": ")) + ": " + words[0].substr(0, 40);
  if (text.find(kUnknown) != std::string::npos) fail("the line holds a control character");
  const Match found = match(words);
  const std::shared_ptr<Session> session = session_;  // the command may clear it
  ++session->version;
  const Scoped in_run(is_in_run, is_in_run || words[0] == "run" || words[0] == "minimize");
  if (rehearsal_ != nullptr) return rehearsal_->perform(*session, found, bare);
  found.command->run(*session, found.args);
}

void Shell::require_no_guess() const {
  if (rehearsal_ != nullptr && guesses.in_values)
    throw Unforeseeable{"what follows depends on a value that only the run will know"};
}

void Shell::jump(const std::string& file, const std::string& label) {
  if (std::exchange(skips_next_jump, false)) return;
  Frame& frame = frames_.back();
  if (file != "SELF") frame.script = std::make_shared<const Script>(Script::read(file));
  frame.next = 0;
  frame.label = label;
}

void Shell::stop_if_asked() {
  if (watchdog->stop_reason().empty()) return;
  watchdog->begin_checkpoint();
  std::string message = fmt::format("stopped at {}, step {}, because {}", place_,
                                    session_->clock.step, watchdog->stop_reason());
  if (session_->world.has_box()) {
    const std::string path = base_name(options) + ".restart";
    write_restart(*session_, path);
    message += "; go on with read_restart " + path;
  }
  log.warn(message);
  throw Exit{kStoppedEarly};
}

std::string Shell::place() const { return place_; }

std::string Shell::substituted(const std::string& text, bool quotes) {
  return substitute(text, quotes, [&](const std::string& inside, bool is_formula) {
    if (!is_formula) return text_of(inside);
    const std::size_t colon = inside.rfind(":%");
    const double number = Formula(inside.substr(0, colon)).number(*session_);
    return print_number(colon == std::string::npos ? "%.20g" : inside.substr(colon + 1), number);
  });
}

Variable& Shell::variable(const std::string& name) {
  const auto found = variables.find(name);
  if (found == variables.end()) fail_for_words("there is no variable {}", readers::excerpt(name));
  if (variable_depth_ > kDeepest) {
    fail_for_words("variable {} refers to itself, or variables are nested more than {} deep", name,
                   kDeepest);
  }
  guesses.in_values = guesses.in_values || found->second.is_guess;
  return found->second;
}

std::string Shell::text_of(const std::string& name) {
  const Scoped depth(variable_depth_, variable_depth_ + 1);
  const Variable& found = variable(name);
  if (found.style == "atom") fail_for_words("variable {} has a value for each atom", name);
  if (found.formula) return print_number("%.15g", value_of(name).number);
  if (found.style == "format")
    return print_number(found.values[1], value_of(found.values[0]).number);
  if (found.style == "loop") return fmt::format("{:0{}}", found.at, found.digits);
  return found.values[found.at];
}

Value Shell::value_of(const std::string& name) {
  const Scoped depth(variable_depth_, variable_depth_ + 1);
  Variable& found = variable(name);
  if (!found.is_guess) return evaluate(name, found);
  return without_mistakes([&] { return evaluate(name, found); });
}

Value Shell::evaluate(const std::string& name, Variable& variable) {
  if (!variable.formula) return {to_real(text_of(name), "variable " + name)};
  try {
    variable.formula->compile();
  } catch (const InputError& error) {
    fail_for_words("variable {}: {}", name, error.what());
  }
  const bool is_outermost = !evaluates_atoms;
  const Scoped style(evaluates_atoms, variable.style == "atom");
  if (!evaluates_atoms) return {variable.formula->number(*session_)};
  Value value = variable.formula->evaluate(*session_);
  value.each.resize(session_->world.size(), value.number);
  // This is no error, since the atom may be outside the group that the value is wanted for.
  const auto bad = std::ranges::find_if_not(value.each, [](double x) { return std::isfinite(x); });
  if (is_outermost && bad != value.each.end() && !std::exchange(variable.has_warned, true)) {
    log.warn(fmt::format("{}: variable {} divides by 0, or leaves a function's range, for atom {}",
                         place_, name, session_->world.topology().id[bad - value.each.begin()]));
  }
  return value;
}

}  // namespace loup::lammps
