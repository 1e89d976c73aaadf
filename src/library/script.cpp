#include "loup/script.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/scoped.hpp"
#include "lammps/output/dump.hpp"
#include "lammps/session.hpp"
#include "library/access.hpp"

namespace loup::live {
namespace {

lammps::ScriptOptions to_script_options(const ScriptSettings& settings, const RunOptions& options) {
  for (const auto& [name, values] : settings.variables) {
    if (values.empty()) throw InputError(fmt::format("the variable {} needs a value", name));
  }
  return {.variables = settings.variables,
          .log = settings.log,
          .screen = settings.screen,
          .double_precision = settings.double_precision,
          .run = options};
}

std::vector<double> in_order_of_id(lammps::Session& session, std::vector<double> rows) {
  if (session.world.size() == 0) return {};
  return session.world.in_order_of_id(lammps::each_atom(std::move(rows))).each;
}

Numbers numbers_of(lammps::Source& source, lammps::Session& session) {
  const lammps::Shape& shape = source.shape;
  if (!shape.has_scalar && shape.kind == lammps::Shape::kNothing)
    throw InputError(
        fmt::format("{} has the style {}, which gives no values", source.id, source.style));
  const lammps::Result& result = source.result();
  Numbers numbers;
  if (shape.has_scalar) numbers.scalar = result.scalar;
  if (shape.kind == lammps::Shape::kNothing) return numbers;
  lammps::Table table = result.table;
  if (shape.kind == lammps::Shape::kAtoms) {
    const std::size_t size = session.world.size() * table.columns;
    table.values.resize(size);  // a fix has no values before its first run
    for (std::size_t column = 0; column < table.columns; ++column)
      table.set_column(column, in_order_of_id(session, table.column(column)));
  }
  numbers.shape = {table.rows()};
  if (shape.kind != lammps::Shape::kVector && shape.width > 0)
    numbers.shape.push_back(table.columns);
  numbers.values = std::move(table.values);
  return numbers;
}

}  // namespace

struct Script::State {
  explicit State(lammps::ScriptOptions options) : shell(std::move(options)) {
    shell.can_resume = false;
    shell.before_command = [this] { poller.look(); };
    shell.on_new_session = [this](lammps::Session& session) {
      session.simulation.between_stretches = shell.before_command;
    };
    shell.on_new_session(shell.session());
    shell.log.start();
  }

  void require_usable() const {
    if (!failure.empty()) throw RunError(failure);
    if (is_busy) throw InputError("the script is in the middle of a command");
  }

  /// Lets `work` use the session, and leaves that fit for more if it fails.
  template <class Work>
  auto attempt(const Work& work) {
    require_usable();
    const Scoped busy(is_busy, true);
    const std::int64_t edits = shell.session().world.edits();
    const bool had_engine = shell.session().simulation.has_engine();
    try {
      auto result = work(shell.session());
      shell.session().world.end_formulas();
      return result;
    } catch (const Error& error) {
      lammps::Session& session = shell.session();
      if (session.run && session.clock.step != session.clock.first) {
        failure = error.what();
        throw RunError(failure);
      }
      // An engine may have failed to start, but one from before a mere typing error is sound.
      shell.abandon(session.run || !had_engine || edits != session.world.edits());
      throw InputError(error.what());
    }
  }

  void run(std::shared_ptr<const lammps::Script> script) {
    require_usable();
    if (is_finished) throw InputError("the script has been finished");
    try {
      const int status = attempt([&](lammps::Session&) { return run_given(std::move(script)); });
      if (status != 0) throw RunError(fmt::format("the script has ended with status {}", status));
    } catch (const CallbackFailure& thrown) {
      // The lists of a run whose coefficients change must not outlive it.
      lammps::Session& session = shell.session();
      shell.abandon(session.run && session.simulation.engine().method().pair);
      shell.sync_outputs();
      std::rethrow_exception(thrown.error);
    }
  }

  /// Returns the status of a `quit`, or else 0.
  int run_given(std::shared_ptr<const lammps::Script> script) {
    int status = 0;
    try {
      shell.give(std::move(script));
      shell.run();
    } catch (const lammps::Exit& exit) {
      shell.abandon(false);
      status = exit.status;
    } catch (const Error& error) {
      const std::string message = shell.place() + ": " + error.what();
      shell.log.note_error(message);
      throw Error(message);
    }
    shell.log.flush();
    return status;
  }

  Poller poller;
  lammps::Shell shell;
  std::string failure;
  bool is_busy = false;
  bool is_finished = false;
};

Script::Script(const ScriptSettings& settings, const RunOptions& options)
    : state_(std::make_unique<State>(to_script_options(settings, options))) {}
Script::Script(Script&&) noexcept = default;
Script& Script::operator=(Script&&) noexcept = default;
Script::~Script() = default;

View::Access Script::access(Need need) const {
  lammps::Session& session = state_->shell.session();
  if (need != Need::kClock) state_->require_usable();
  if (need == Need::kForces)
    state_->attempt([](lammps::Session& own) { return &own.world.engine(); });
  return {session.simulation, session.units};
}

void Script::run_file(const std::filesystem::path& path) {
  if (path.empty()) throw InputError("the script's path is empty");
  auto script = std::make_shared<const lammps::Script>(lammps::Script::read(path));
  for (const std::string& warning : lammps::scan(*script, state_->shell.options))
    state_->shell.log.warn(warning);
  state_->run(std::move(script));
}

void Script::run_commands(std::string_view text) {
  state_->run(std::make_shared<const lammps::Script>("commands", text));
}

void Script::poll(std::function<void()> function) {
  state_->require_usable();
  state_->poller.function = std::move(function);
}

std::int64_t Script::last_step() const { return state_->shell.session().clock.last; }

Numbers Script::evaluate(std::string_view formula) const {
  return state_->attempt([&](lammps::Session& session) -> Numbers {
    const Scoped allows_atoms(state_->shell.evaluates_atoms, true);
    lammps::Value value = lammps::Formula(formula).evaluate(session);
    if (value.each.empty()) return {value.number};
    return {{}, {session.world.size()}, in_order_of_id(session, std::move(value.each))};
  });
}

std::optional<std::string> Script::text_of(const std::string& variable) const {
  return state_->attempt([&](lammps::Session&) -> std::optional<std::string> {
    const auto found = state_->shell.variables.find(variable);
    if (found != state_->shell.variables.end() && found->second.formula) return {};
    return state_->shell.text_of(variable);
  });
}

Numbers Script::compute(const std::string& id) const {
  return state_->attempt(
      [&](lammps::Session& session) { return numbers_of(session.compute(id), session); });
}

Numbers Script::fix(const std::string& id) const {
  return state_->attempt(
      [&](lammps::Session& session) { return numbers_of(session.fix(id), session); });
}

void Script::place(std::span<const Vector> wrapped, const Images& images) {
  state_->attempt([&](lammps::Session& session) {
    put_positions(session.world.edit(), wrapped, images);
    session.world.fit_box();
    return true;
  });
}

void Script::set_velocities(std::span<const Vector> velocities) {
  require_valid(velocities, "velocity");
  state_->attempt([&](lammps::Session& session) {
    session.world.wrap_moving_images();
    session.world.edit_velocities([&](const Domain& atoms) {
      for_each_member(atoms, {}, [&](Block& block, std::size_t k) {
        block.velocity[k] = to_vec3(velocities[block.index[k]]);
      });
    });
    return true;
  });
}

void Script::finish() {
  if (state_->is_busy) state_->require_usable();
  if (std::exchange(state_->is_finished, true)) return;
  lammps::close_dumps(state_->shell.session());
  state_->shell.log.flush();
}

}  // namespace loup::live
