#include "io/readers/data_styles.hpp"

#include <fmt/ranges.h>

#include <array>

#include "core/suggest.hpp"

namespace loup::readers {
namespace {

constexpr AtomStyle kAtomic{"atomic", false, false};
constexpr AtomStyle kCharged{"charge", false, true};
constexpr AtomStyle kMolecular{"molecular", true, false};
constexpr AtomStyle kFull{"full", true, true};
constexpr std::array kAtomStyles{
    kAtomic, kCharged, AtomStyle{"bond", true}, AtomStyle{"angle", true}, kMolecular, kFull};

// The Coulomb styles are plain Lennard-Jones here, since charges other than 0 are refused.
constexpr std::array kPairStyles{
    PairStyle{"lj/cut"},
    PairStyle{"lj/smooth/linear", 3, "force-shift"},
    PairStyle{"lj/cut/coul/cut", 4},
    PairStyle{"lj/cut/coul/debye", 4},
    PairStyle{"lj/cut/coul/long"},
    PairStyle{"lj/cut/coul/msm"},
    PairStyle{"lj/cut/coul/dsf"},
    PairStyle{"lj/cut/coul/wolf"},
};

/// A decimal point marks a charge, where a type could stand in the same column.
bool is_spelled_as_type(std::string_view word) {
  return word.find('.') == std::string_view::npos && word[0] != '-' && word[0] != '+' &&
         word != "0";
}

constexpr Unsupported kPerhapsCharge{is_spelled_as_type, "what may be a charge",
                                     "name the atom style, as in \"Atoms # molecular\""};

}  // namespace

std::string without_suffix(std::string_view style) {
  for (const std::string_view suffix :
       {"/device", "/host", "/kk", "/omp", "/opt", "/gpu", "/intel"}) {
    if (style.ends_with(suffix)) style.remove_suffix(suffix.size());
  }
  return lower_case(style);
}

std::optional<AtomStyle> stated_atom_style(const LineReader& lines, std::string_view of_script) {
  const std::vector<std::string_view> words = words_of(lines.comment());
  std::string name = words.empty() ? "" : without_suffix(words[0]);
  // A list of columns, as in "# id type x y z", is no style.
  if (words.empty() || (words.size() >= 5 && name.ends_with("id"))) {
    if (of_script.empty()) return {};
    name = of_script;
  }
  for (const AtomStyle& style : kAtomStyles) {
    if (style.name == name) return style;
  }
  lines.fail("loup cannot honour the atom style {}; it reads {}", excerpt(lines.comment()),
             fmt::join(names_of(kAtomStyles), ", "));
}

AtomStyle infer_atom_style(const LineReader& lines, bool has_bonds,
                           std::vector<std::string>& warnings) {
  const std::size_t count = lines.words().size();
  if (count == 5 || count == 8) return kAtomic;
  if (count == 7 || count == 10) return kFull;
  if (count != 6 && count != 9) {
    lines.fail("no atom style that loup reads has {} columns; write id type x y z", count);
  }
  if (has_bonds) return kMolecular;
  if (is_zero(lines.words()[2])) return kCharged;  // no type is 0
  warnings.push_back(lines.where() +
                     ": Atoms names no style; reading id molecule type x y z, not charges");
  return {"", true, false};
}

Columns atom_columns(const LineReader& lines, const AtomStyle& style) {
  Columns columns{.layout = style.has_molecule ? "id molecule type" : "id type", .id = 0};
  std::size_t next = style.has_molecule ? 2 : 1;
  if (style.has_molecule) columns.molecule = 1;
  if (style.name.empty()) columns.refused.push_back({next, kPerhapsCharge});
  columns.type = next++;
  if (style.has_charge) {
    columns.refused.push_back({next++, kCharge});
    columns.layout += " charge";
  }
  for (std::size_t& column : columns.position) column = next++;
  columns.layout += " x y z";
  if (lines.words().size() == next + 3) {
    for (Columns::Column& column : columns.image) column = next++;
    columns.layout += " ix iy iz";
  }
  columns.count = next;
  return columns;
}

PairStyle stated_pair_style(const LineReader& lines, std::string_view of_script,
                            std::vector<std::string>& warnings) {
  const std::vector<std::string_view> words = words_of(lines.comment());
  if (words.empty()) {
    if (of_script.empty())
      warnings.push_back(lines.where() + ": the coefficients name no pair style; reading lj/cut");
    return kPairStyles[of_script == kPairStyles[1].name ? 1 : 0];
  }
  for (const PairStyle& style : kPairStyles) {
    if (style.name == without_suffix(words[0])) return style;
  }
  lines.fail(
      "loup cannot honour the pair style {}; it reads lj/cut and lj/smooth/linear, so remove the "
      "section and give Lennard-Jones values in the deck",
      excerpt(words[0]));
}

}  // namespace loup::readers
