#include "lammps/shell.hpp"

#include "io/readers/text.hpp"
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

Shell::Shell(ScriptOptions script_options) : options(std::move(script_options)), log(options) {
  OutputPlan output;
  output.file = base_name(options);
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
    if (!frame.label.empty()) {
      if (!readers::trim(line.text).starts_with("label")) continue;
      const Words words = split(substituted(std::string(without_comment(line.text)), true));
      if (words != Words{"label", frame.label}) continue;
      frame.label.clear();
    }
    place_ = fmt::format("{}:{}", frame.script->name, line.number);
    if (!readers::trim(without_comment(line.text)).empty()) {
      watchdog->look(0);
      stop_if_asked();
    }
    log.echo(line.text);
    execute(line.text);
  }
  const Frame& frame = frames_.back();
  if (!frame.label.empty()) fail("{} has no label {}", frame.script->name, frame.label);
  frames_.pop_back();
}

void Shell::execute(const std::string& line) {
  const Scoped depth(command_depth_, command_depth_ + 1);
  if (command_depth_ > kDeepest) fail("commands are nested more than {} deep", kDeepest);
  const std::string_view bare = without_comment(line);
  const std::string text = substituted(std::string(bare), true);
  if (text != bare) log.echo(text);
  const Words words = split(text);
  if (words.empty()) return;
  place_ = place_.substr(0, place_.find(": ")) + ": " + words[0].substr(0, 40);
  if (text.find(kUnknown) != std::string::npos) fail("the line holds a control character");
  const Match found = match(words);
  const std::shared_ptr<Session> session = session_;  // the command may clear it
  ++session->version;
  found.command->run(*session, found.args);
}

void Shell::jump(const std::string& file, const std::string& label) {
  if (std::exchange(skips_next_jump, false)) return;
  Frame& frame = frames_.back();
  if (file != "SELF") frame.script = std::make_shared<const Script>(Script::read(file));
  frame.next = 0;
  frame.label = label;
  ++jumps_;
}

void Shell::stop_if_asked() {
  if (watchdog->stop_reason().empty()) return;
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
  if (found == variables.end()) fail("there is no variable {}", readers::excerpt(name));
  if (variable_depth_ > kDeepest) {
    fail("variable {} refers to itself, or variables are nested more than {} deep", name, kDeepest);
  }
  return found->second;
}

std::string Shell::text_of(const std::string& name) {
  const Scoped depth(variable_depth_, variable_depth_ + 1);
  const Variable& found = variable(name);
  if (found.style == "atom") fail("variable {} has a value for each atom", name);
  if (found.style == "equal") return print_number("%.15g", value_of(name).number);
  if (found.style == "format")
    return print_number(found.values[1], value_of(found.values[0]).number);
  if (found.style == "loop") return fmt::format("{:0{}}", found.at, found.digits);
  return found.values[found.at];
}

Value Shell::value_of(const std::string& name) {
  const Scoped depth(variable_depth_, variable_depth_ + 1);
  const Variable& found = variable(name);
  if (!found.formula) return {to_real(text_of(name), "variable " + name)};
  const Scoped style(evaluates_atoms, found.style == "atom");
  if (!evaluates_atoms) return {found.formula->number(*session_)};
  Value value = found.formula->evaluate(*session_);
  value.each.resize(session_->world.size(), value.number);
  return value;
}

}  // namespace loup::lammps
