#pragma once

#include "lammps/session.hpp"

namespace loup::lammps {

/// A fix's number, which may be v_name and then changes from step to step.
class FixParameter {
 public:
  FixParameter() = default;
  FixParameter(const Argument& argument, std::size_t k = 0, double scale = 1) : scale_(scale) {
    if (argument.text(k).starts_with("v_")) {
      variable_ = argument.text(k).substr(2);
    } else {
      number_ = argument.real(k);
    }
  }

  [[nodiscard]] bool varies() const { return !variable_.empty(); }

  [[nodiscard]] Value value(Session& session) const {
    return varies() ? session.shell.value_of(variable_) : Value{number_};
  }

  [[nodiscard]] double number(Session& session) const {
    const Value now = value(session);
    if (!now.each.empty())
      fail("variable {} has a value for each atom; this fix needs one number", variable_);
    return scale_ * now.number;
  }

 private:
  std::string variable_;
  double number_ = 0;
  double scale_ = 1;
};

/// Calls `evaluate` in the middle of a step, where it sees the atoms as they are but no forces.
template <class Evaluate>
auto evaluate_mid_step(Session& session, const Evaluate& evaluate) {
  session.world.note_change();
  const Scoped computing(session.world.is_computing_forces, true);
  return evaluate();
}

}  // namespace loup::lammps
