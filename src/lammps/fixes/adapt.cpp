// fix adapt, for the coefficients of pair styles.

#include <algorithm>
#include <utility>

#include "core/words.hpp"
#include "lammps/fixes/parameter.hpp"
#include "lammps/run/method_draft.hpp"

namespace loup::lammps {
namespace {

/// During a run the force field keeps the coefficients that it began with, and each step changes a
/// copy. That is what lets a resumed run make the same lists again.
class Adapt final : public Fix {
 public:
  Adapt(Session& session, const Args& args)
      : Fix(session, args),
        every_(args["N"].integer(0)),
        scales_(args["scale"].is("yes")),
        resets_(args["reset"].is("yes")) {
    for (const Argument& option : args.all) {
      if (option.name != "pair") continue;
      if (!option.text(4).starts_with("v_")) fail("the value must be a variable, as in v_name");
      targets_.push_back({option.words, FixParameter(option, 4)});
    }
    if (targets_.empty()) fail("name something to adapt, as in pair soft a * * v_name");
  }

 private:
  struct Target {
    Words words;  // the style, the parameter and two ranges of types
    FixParameter variable;
  };

  void add_to(MethodDraft& draft) override {
    is_active_ = false;
    if (session_.run == nullptr || !draft.has_dynamic_forces()) return;
    if (!draft.is_resumed) {
      const Scoped running(session_.is_running, true);
      evaluate(session_.clock.step);
      first_values_ = values_;
    }
    is_active_ = true;  // only now, since leave() needs the values, and a variable may have failed
    draft.pair_changes.emplace_back([this](PairSettings& pair, const Tick* tick) {
      if (tick != nullptr && every_ > 0 && tick->step % every_ == 0 && tick->step != step_)
        evaluate(tick->step);
      apply(tick != nullptr ? values_ : first_values_, pair);
    });
  }

  void leave() override {
    if (!is_active_ || session_.run != nullptr) return;
    is_active_ = false;
    if (!resets_) apply(values_, session_.force_field.pair);
  }

  void state(Archive& archive) override {
    Fix::state(archive);
    archive_items(archive, step_, values_, first_values_);
  }

  void evaluate(std::int64_t step) {
    step_ = step;
    values_.clear();
    for (const Target& target : targets_)
      values_.push_back(
          evaluate_mid_step(session_, [&] { return target.variable.number(session_); }));
  }

  static std::size_t place_of(const PairSettings::SubStyle& part, const std::string& word) {
    const PairStyle& style = *part.declared.style;
    Words names;
    for (const std::string_view alias : words_of(part.declared.form->aliases)) {
      names.emplace_back(alias.substr(0, alias.find('=')));
      if (lower_case(word) == names.back())
        return style.place_of(alias.substr(alias.find('=') + 1));
    }
    for (std::size_t k = 0; k < style.parameters.size() && !style.is_table(); ++k) {
      if (lower_case(word) == names.emplace_back(lower_case(style.value(k).name))) return k;
    }
    refuse("the parameter", word, names);
  }

  /// Pairs without coefficients of their own follow by mixing.
  void apply(const std::vector<double>& values, PairSettings& pair) const {
    for (std::size_t n = 0; n < targets_.size(); ++n) {
      const Words& words = targets_[n].words;
      const std::size_t colon = words[0].find(':');
      PairSettings::SubStyle& part = pair.find(
          words[0].substr(0, colon),
          colon == std::string::npos
              ? 0
              : to_integer(words[0].substr(colon + 1), "the sub-style's number", 1, kNever));
      const std::size_t place = place_of(part, words[1]);
      PairLayer& layer = part.coefficients(session_.types());
      for (const auto [a, b] : type_pairs_in(session_, words[2], words[3])) {
        if (!layer.acts_on(a, b)) continue;
        std::vector<double> row(layer.of(a, b).begin(), layer.of(a, b).end());
        row[place] = (scales_ ? row[place] : 1) * values[n];
        if (!std::isfinite(row[place]) ||
            (row[place] < 0 && layer.style->value(place).sign != Parameter::kAny))
          fail("fix {} would set {} to {:g}", id, words[1], row[place]);
        layer.set(a, b, row);
      }
    }
  }

  std::int64_t every_;
  bool scales_, resets_;
  std::vector<Target> targets_;
  bool is_active_ = false;
  std::int64_t step_ = 0;  // at which the variables were last read
  std::vector<double> values_, first_values_;
};

}  // namespace

Commands adapt_fixes() {
  return {{"fix ID GROUP adapt N | pair:5 scale? reset? mass?", add_source<Adapt>}};
}

}  // namespace loup::lammps
