#include "formula/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

using Kind = Formula::Step::Kind;

/// The values that a program works on. A vector is a view either of an input or of the buffer at
/// its own place in the stack.
struct Stack {
  std::vector<Operand> values;
  std::vector<std::vector<double>> buffers;
  std::vector<double> spare;  // takes a result while the buffers still hold its arguments

  void make_room(std::size_t size) {
    if (values.size() >= size) return;
    values.resize(size);
    buffers.resize(size);
  }
};

/// The evaluator. `read(input, arguments, buffer)` gives an input, which it may keep in the buffer.
/// `check(result, arguments)` sees each step that has arguments and gives one number.
template <class Read, class Check>
Operand run_steps(const std::vector<Formula::Step>& steps, Stack& stack, const Read& read,
                  const Check& check) {
  std::size_t height = 0;
  for (const Formula::Step& step : steps) {
    const std::size_t place = height - step.arguments;
    const Operands arguments(&stack.values[place], step.arguments);
    Operand result{step.number};
    if (step.kind == Kind::kInput) {
      result = read(step.input, arguments, stack.buffers[place]);
    } else if (const std::size_t count = particles_in(arguments); count > 0) {
      if (stack.spare.size() < count) stack.spare.resize(count);
      step.function->of_vectors(arguments, {stack.spare.data(), count});
      stack.spare.swap(stack.buffers[place]);
      result.each = {stack.buffers[place].data(), count};
    } else if (step.kind == Kind::kFunction) {
      result.number = (*step.function)(arguments);
    }
    if (step.arguments > 0 && result.each.empty()) check(result.number, arguments);
    stack.values[place] = result;
    height = place + 1;
  }
  return stack.values[0];
}

/// For inputs that are at hand. Nothing can start another formula meanwhile, so each thread needs
/// only one stack, which it keeps.
template <class InputAt>
Operand run_unchecked(const std::vector<Formula::Step>& steps, std::size_t stack_size,
                      const InputAt& input_at) {
  thread_local Stack stack;
  stack.make_room(stack_size);
  return run_steps(
      steps, stack,
      [&](std::size_t input, Operands, std::vector<double>&) { return input_at(input); },
      [](double, Operands) {});
}

}  // namespace

Formula::Formula(double number) : Formula(fmt::format("{}", number), {{.number = number}}) {}

Formula::Formula(std::string_view text, std::vector<Step> steps)
    : text_(text), steps_(std::move(steps)) {
  std::size_t height = 0;
  for (const Step& step : steps_) {
    height = height - step.arguments + 1;
    stack_size_ = std::max(stack_size_, height);
  }
}

bool Formula::uses(std::size_t input) const {
  return std::ranges::any_of(
      steps_, [&](const Step& step) { return step.kind == Kind::kInput && step.input == input; });
}

bool Formula::uses_inputs() const {
  return std::ranges::count(steps_, Kind::kInput, &Step::kind) > 0;
}

std::optional<double> Formula::constant() const {
  if (steps_.size() > 1 || steps_[0].kind != Kind::kNumber) return {};
  return steps_[0].number;
}

double Formula::number(std::span<const double> inputs) const {
  return run_unchecked(steps_, stack_size_, [&](std::size_t k) { return Operand{inputs[k]}; })
      .number;
}

void Formula::evaluate(Operands inputs, std::span<double> result) const {
  const Operand value =
      run_unchecked(steps_, stack_size_, [&](std::size_t k) { return inputs[k]; });
  if (value.each.empty()) {
    std::ranges::fill(result, value.number);
  } else if (value.each.data() != result.data()) {
    std::ranges::copy(value.each, result.begin());
  }
}

void Formula::differentiate(std::span<const double> points, std::span<Dual> results) const {
  constexpr std::size_t kBatch = 64;
  thread_local std::vector<Dual> stack;
  stack.resize(std::max(stack.size(), kBatch * stack_size_));
  for (std::size_t first = 0; first < points.size(); first += kBatch) {
    const std::size_t count = std::min(kBatch, points.size() - first);
    Dual* top = stack.data();
    for (const Step& step : steps_) {
      top -= step.arguments * count;
      if (step.kind == Kind::kFunction) step.function->of_duals(top, count);
      if (step.kind == Kind::kNumber) std::fill_n(top, count, Dual{step.number});
      for (std::size_t n = 0; step.kind == Kind::kInput && n < count; ++n)
        top[n] = {points[first + n], 1};
      top += count;
    }
    std::copy_n(stack.data(), count, &results[first]);
  }
}

Formula Formula::with_fixed(std::span<const double> later_inputs) const {
  std::vector<Step> steps;
  for (Step step : steps_) {
    if (step.kind == Kind::kInput && step.input > 0)
      step = {.number = later_inputs[step.input - 1]};
    const auto last = std::span(steps).last(step.arguments);
    if (step.kind == Kind::kFunction &&
        std::ranges::count(last, Kind::kNumber, &Step::kind) == std::ssize(last)) {
      std::array<double, MathFunction::kMostArguments> known{};
      std::ranges::transform(last, known.begin(), &Step::number);
      steps.resize(steps.size() - last.size());
      step = {.number = step.function->of_numbers(known.data())};
    }
    steps.push_back(step);
  }
  return {text_, std::move(steps)};
}

FormulaValue Formula::evaluate(const ReadInput& read) const {
  Stack stack;
  stack.make_room(stack_size_);
  const Operand value = run_steps(
      steps_, stack,
      [&](std::size_t input, Operands arguments, std::vector<double>& buffer) {
        FormulaValue fresh = read(input, arguments);
        buffer = std::move(fresh.each);
        return Operand{fresh.number, buffer};
      },
      [&](double result, Operands arguments) {
        if (!is_undefined(result, arguments)) return;
        throw InputError(fmt::format("the formula {} divides by 0, or leaves a function's range",
                                     excerpt(text_)));
      });
  stack.buffers[0].resize(value.each.size());
  return {value.number, std::move(stack.buffers[0])};
}

}  // namespace loup
