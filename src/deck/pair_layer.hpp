#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "deck/section.hpp"
#include "formula/control.hpp"
#include "io/start_file.hpp"
#include "potentials/pair_potential.hpp"

namespace loup::deck {

/// What [pair], or one [[pair.add]], says: a style and its values, which may be formulas of time.
class LayerTable {
 public:
  /// `file` is null unless the start file's coefficients count. `other_keys` are for the caller.
  LayerTable(Section& table, const System& system, const StartFile* file, std::string_view units,
             const std::vector<std::string>& other_keys);

  /// Throws a RunError if a formula is out of its range.
  [[nodiscard]] PairLayer at(const Tick& tick) const;

  /// Fails if a pair lacks a value at `tick`, and warns of mixing that may not be meant.
  void check(const Section& table, const Tick& tick, bool has_file) const;

  [[nodiscard]] bool changes() const { return !changes_.empty(); }
  [[nodiscard]] bool uses_progress() const;

 private:
  using Values = std::vector<double>;
  /// The key of the values that hold for all pairs.
  static constexpr TypePair kCommon{-1, -1};

  struct Change {
    TypePair types;
    std::size_t place;
    Control control;
  };

  /// What at() had to leave open or to assume.
  struct Doubts {
    std::optional<std::pair<TypePair, std::size_t>> missing, unmixed;
    bool mixes_sizes = false;
  };

  PairStylePointer read_formula_style(Section& table);
  void read_values(Section& table, const Section& parent, const TypePair& types,
                   std::string_view units);
  void read_value(Section& table, const TypePair& types, std::size_t place);
  void read_ends(Section& table, const Box& box, const StartFile* file);
  void take_file(const Section& table, const StartFile& file);
  Values& given(const TypePair& types);
  [[nodiscard]] PairLayer resolve(const Tick& tick, Doubts& doubts) const;

  std::optional<PairLayer> blank_;  // it has all but the values
  std::map<TypePair, Values> given_;
  std::vector<Change> changes_;
  std::optional<std::set<TypePair>> only_;  // the pairs that it acts on, unless it acts on all
};

}  // namespace loup::deck
