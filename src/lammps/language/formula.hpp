#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formula/formula.hpp"
#include "lammps/language/text.hpp"
#include "particles/members.hpp"

namespace loup::lammps {

struct Session;

/// One number, or one for each atom of this rank, in the rows of World::particles().
using Value = FormulaValue;

/// A rank without atoms gets one idle row, so that it too can tell such a value from one number.
inline Value each_atom(std::vector<double> rows) {
  rows.resize(std::max<std::size_t>(1, rows.size()));
  return {0, std::move(rows)};
}

/// `get(block, k)` for the atoms of a group, and 0 for the others.
template <class Get>
Value each_atom(const Domain& atoms, const Group& group, const Get& get) {
  return each_atom(rows_of<double>(atoms, group, [&](const Block& block, std::size_t k) {
    return static_cast<double>(get(block, k));
  }));
}

/// Gives a value as things stand when it is called.
using Reader = std::function<Value(Session&)>;

/// A function of numbers that needs the session, such as ramp() or random().
struct SessionFunction {
  std::string_view name;
  std::size_t arguments;
  Value (*function)(Operands arguments, Session& session);
};

/// A formula, compiled when it is first used, since a script may hold one that it never uses. Names
/// of groups, computes, fixes and variables are looked up each time that it is evaluated.
class Formula {
 public:
  /// `depth` is how deep it lies inside another formula.
  explicit Formula(std::string_view text, int depth = 0) : text_(text), depth_(depth) {}

  [[nodiscard]] const std::string& text() const { return text_; }

  /// Fails if the text cannot be read.
  void compile() const;

  [[nodiscard]] Value evaluate(Session& session) const;

  /// Fails if the formula has a value for each atom.
  [[nodiscard]] double number(Session& session) const;

 private:
  class ScriptVocabulary;
  using Input = std::function<Value(Operands arguments, Session& session)>;

  std::string text_;
  int depth_;
  mutable bool is_compiled_ = false;
  mutable loup::Formula compiled_;
  mutable std::vector<Input> inputs_;  // by their numbers in compiled_
};

// Each of these gives nothing for a name that it does not know.

const SessionFunction* find_session_function(std::string_view name);

/// A function of names, such as count(all) or trap(f_1[3]).
using NamedFunction = Reader(const std::string& name, const Words& arguments);
NamedFunction* find_named_function(std::string_view name);
Reader find_thermo_keyword(std::string_view name);
Reader find_attribute(std::string_view name);

/// Fails for a `word` that is none of loup's `kind`: "function", "thermo keyword" or "attribute".
[[noreturn]] void refuse_name(std::string_view kind, const std::string& word);

/// c_ID, f_ID or v_name, with up to two indices in square brackets.
struct Reference {
  static std::optional<Reference> parse(std::string_view word);

  /// One number, or one for each atom.
  [[nodiscard]] Value read(Session& session) const;
  [[nodiscard]] double number(Session& session) const;
  /// A global vector, or a column of a global array.
  [[nodiscard]] std::vector<double> vector(Session& session) const;
  [[nodiscard]] bool is_extensive(Session& session) const;

  std::string text;
  char kind;
  std::string id;
  Words indices;  // numbers, or v_name
};

/// The value of the atom whose id is given by a number, or by v_name. It is 0 for a gap in the ids.
Value value_of_atom(const std::string& index, const Value& of_all, Session& session);

/// An attribute such as vx, or a reference with a value for each atom.
Reader atom_reader(const std::string& word);

/// Replaces c_ID[*] and c_ID[2*4] by the references that they stand for.
Words expand_wildcards(const Words& words, Session& session);

}  // namespace loup::lammps
