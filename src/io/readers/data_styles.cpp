#include "io/readers/data_styles.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/suggest.hpp"

namespace loup::readers {
namespace {

constexpr AtomStyle kAtomic{"atomic", false, false};
constexpr AtomStyle kCharged{"charge", false, true};
constexpr AtomStyle kMolecular{"molecular", true, false};
constexpr AtomStyle kFull{"full", true, true};
constexpr std::array kAtomStyles{kAtomic,
                                 kCharged,
                                 AtomStyle{"bond", true},
                                 AtomStyle{"angle", true},
                                 kMolecular,
                                 kFull,
                                 AtomStyle{.name = "sphere", .is_sphere = true}};

/// The other atom styles of LAMMPS, with their columns before the image flags; 0 for any number.
const std::map<std::string, std::size_t> kOtherAtomStyles{
    {"body", 7}, {"bpm/sphere", 8}, {"dielectric", 14}, {"dipole", 9},     {"dpd", 6},
    {"edpd", 7}, {"electron", 8},   {"ellipsoid", 7},   {"hybrid", 0},     {"line", 8},
    {"mdpd", 6}, {"peri", 7},       {"smd", 13},        {"sph", 8},        {"spin", 9},
    {"tdpd", 0}, {"template", 8},   {"tri", 8},         {"wavepacket", 11}};

// These are plain Lennard-Jones here, since charges other than 0 are refused.
constexpr std::string_view kWithCoulombCutoff = "lj/cut/coul/cut lj/cut/coul/debye";
constexpr std::string_view kOtherCoulombStyles =
    "lj/cut/coul/long lj/cut/coul/msm lj/cut/coul/dsf lj/cut/coul/wolf";

/// A decimal point marks a charge, where a type could stand in the same column.
bool is_spelled_as_type(std::string_view word) {
  return word.find('.') == std::string_view::npos && word[0] != '-' && word[0] != '+' &&
         word != "0";
}

constexpr Unsupported kPerhapsCharge{is_spelled_as_type, "what may be a charge",
                                     "name the atom style, as in \"Atoms # molecular\""};

template <class Styles>
const auto* style_named(const Styles& styles, std::string_view name) {
  const auto found = std::ranges::find(styles, name, &Styles::value_type::name);
  return found == styles.end() ? nullptr : &*found;
}

bool has_columns(const LineReader& lines, std::size_t count) {
  return count == 0 || lines.words().size() == count || lines.words().size() == count + 3;
}

/// The charge style has as many columns as the molecular ones, whose third is a type.
bool row_fits(const LineReader& lines, const AtomStyle& style) {
  if (!has_columns(lines, (style.is_sphere ? 7 : 5) + (style.has_molecule ? 1 : 0) +
                              (style.has_charge ? 1 : 0)))
    return false;
  if (style.has_molecule) return !is_zero(lines.words()[2]);
  return !style.has_charge || is_zero(lines.words()[2]) || !is_spelled_as_type(lines.words()[2]);
}

/// The style that the current line, the first of the Atoms section, must have by its shape.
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

/// LAMMPS goes by the script alone. A file that fits only the style that it names is read too.
AtomStyle atom_style_for_script(const LineReader& lines, const std::string& name,
                                const AtomStyle& of_script, std::vector<std::string>& warnings) {
  const AtomStyle* named = style_named(kAtomStyles, name);
  const bool differs = named == nullptr ? kOtherAtomStyles.contains(name)
                                        : named->has_molecule != of_script.has_molecule ||
                                              named->has_charge != of_script.has_charge ||
                                              named->is_sphere != of_script.is_sphere;
  if (!differs) return of_script;
  if (named != nullptr && row_fits(lines, *named) && !row_fits(lines, of_script)) {
    warnings.push_back(fmt::format("{}: the atoms do not fit atom_style {}; reading them as {}",
                                   lines.where(), of_script.name, name));
    return *named;
  }
  warnings.push_back(style_mismatch(lines, "atom", name, of_script.name));
  return of_script;
}

}  // namespace

std::string style_mismatch(const LineReader& lines, std::string_view kind, std::string_view of_file,
                           std::string_view of_script) {
  return fmt::format("{}: the file names the {} style {}, but is read with the script's {}",
                     lines.where(), kind, of_file, of_script);
}

AtomStyle choose_atom_style(const LineReader& lines, const AtomsHeading& heading,
                            std::string_view of_script, bool has_bonds,
                            std::vector<std::string>& warnings) {
  const auto& [name, is_alone] = heading.comment;
  if (const AtomStyle* style = style_named(kAtomStyles, of_script))
    return atom_style_for_script(lines, name, *style, warnings);
  // Several words, as in "full list of beads", are a remark unless the columns fit the first.
  const AtomStyle* named = style_named(kAtomStyles, name);
  if (named != nullptr && (is_alone || row_fits(lines, *named))) return *named;
  const auto other = kOtherAtomStyles.find(name);
  if (other != kOtherAtomStyles.end() && (is_alone || has_columns(lines, other->second))) {
    lines.fail_at(heading.line_number,
                  fmt::format("loup cannot honour the atom style {}; it reads {}", excerpt(name),
                              fmt::join(names_of(kAtomStyles), ", ")));
  }
  return infer_atom_style(lines, has_bonds, warnings);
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
  if (style.is_sphere) {
    columns.diameter = next++;
    columns.density = next++;
    columns.layout += " diameter density";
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

StatedPairStyle stated_pair_style(const LineReader& lines, std::string_view of_script,
                                  std::vector<std::string>& warnings) {
  const StyleComment comment(lines.comment());
  const bool has_coulomb_cutoff = is_among(comment.name, kWithCoulombCutoff);
  if (!of_script.empty()) {
    if (comment.names_pair_style() && comment.name != of_script)
      warnings.push_back(style_mismatch(lines, "pair", comment.name, of_script));
    const LammpsPairStyle declared = find_lammps_pair_style(of_script);
    return {declared.style && declared.style->is_table() ? LammpsPairStyle() : declared,
            has_coulomb_cutoff};
  }
  if (has_coulomb_cutoff || is_among(comment.name, kOtherCoulombStyles))
    return {find_lammps_pair_style("lj/cut"), has_coulomb_cutoff};
  if (!comment.names_pair_style()) {
    warnings.push_back(lines.where() + ": the coefficients name no pair style; reading lj/cut");
    return {find_lammps_pair_style("lj/cut")};
  }
  const LammpsPairStyle named = find_lammps_pair_style(comment.name);
  if (named.style && !named.style->is_table()) return {named};
  lines.fail(
      "loup cannot honour the pair style {} in a data file; remove the section, and give the "
      "potential in the deck",
      excerpt(comment.name));
}

}  // namespace loup::readers
