#include "lammps/source.hpp"

#include "lammps/session.hpp"

namespace loup::lammps {
namespace {

class PlainCompute final : public Compute {
 public:
  using Compute::Compute;
  std::function<void(Compute&, Result&)> function;

 private:
  void measure() override { function(*this, result_); }
};

void remove_fix(Session& session, const Args& args) {
  const Fix& fix = session.fix(args["ID"].text());
  if (!fix.temperature.empty()) {
    session.computes.erase(fix.id + "_temp");
    session.computes.erase(fix.id + "_press");
  }
  std::erase_if(session.fixes, [&](const auto& other) { return other.get() == &fix; });
}

void remove_compute(Session& session, const Args& args) {
  session.computes.erase(std::string(session.compute(args["ID"].text()).id));
}

void modify_fix(Session& session, const Args& args) {
  Fix& fix = session.fix(args["ID"].text());
  if (const Argument& temp = args["temp"]) {
    if (fix.temperature.empty()) fail("fix {} uses no temperature", fix.style);
    session.thermometer(temp.text());
    fix.temperature = temp.text();
    const auto pressure = session.computes.find(fix.id + "_press");
    if (pressure != session.computes.end()) pressure->second->temperature = temp.text();
  }
  if (const Argument& energy = args["energy"]) {
    if (!fix.has_energy) fail("fix {} has no potential energy", fix.style);
    fix.adds_energy = energy.is("yes");
  }
}

/// Atoms are always counted anew, so `dynamic` changes nothing.
void modify_compute(Session& session, const Args& args) {
  Compute& compute = session.compute(args["ID"].text());
  for (const char* keyword : {"extra", "extra/dof"}) {
    if (!args[keyword]) continue;
    if (!compute.thermometer) fail("compute {} does not give a temperature", compute.id);
    compute.thermometer->lost_freedom = args[keyword].real();
  }
}

}  // namespace

std::vector<double> Table::column(std::size_t column) const {
  std::vector<double> picked(rows());
  for (std::size_t row = 0; row < picked.size(); ++row)
    picked[row] = values[row * columns + column];
  return picked;
}

Source::Source(Session& session, const Args& args)
    : id(checked_id(args["ID"].text())),
      group(args["GROUP"].text()),
      style(args.all[3].text()),
      session_(session) {
  static_cast<void>(session.group(group));
}

const Result& Source::result() {
  if (is_measuring_) fail("{} {} needs its own value", style, id);
  if (version_ != session_.version) {
    const Scoped measuring(is_measuring_, true);
    measure();
    version_ = session_.version;
  }
  return result_;
}

Compute& add_compute(Session& session, const Args& args, Shape shape,
                     std::function<void(Compute&, Result&)> measure) {
  auto compute = std::make_unique<PlainCompute>(session, args);
  compute->shape = std::move(shape);
  compute->function = std::move(measure);
  return session.add(std::move(compute));
}

Interval::Interval(const Argument& argument, std::int64_t least) {
  if (argument.text().starts_with("v_")) {
    variable_ = argument.text().substr(2);
  } else {
    every_ = argument.integer(least);
  }
}

std::int64_t Interval::next(Session& session) const {
  const std::int64_t step = session.clock.step;
  if (variable_.empty()) return every_ > 0 ? step - step % every_ + every_ : kNever;
  const std::int64_t given = whole(session.shell.value_of(variable_).number);
  if (given <= step)
    fail("variable {} gives step {}, which is not after {}", variable_, given, step);
  return given;
}

Commands source_commands() {
  return {
      {"unfix ID", remove_fix},
      {"uncompute ID", remove_compute},
      {"fix_modify ID | temp:1 energy? virial=no dynamic/dof?", modify_fix},
      {"compute_modify ID | extra:1 extra/dof:1 dynamic? dynamic/dof?", modify_compute},
  };
}

}  // namespace loup::lammps
