#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/readers/line_reader.hpp"
#include "io/readers/particle_rows.hpp"

/// The atom and pair styles that the comments of a LAMMPS data file name.
namespace loup::readers {

/// A style's name in lower case, without an accelerator's suffix, which does not change the
/// physics.
std::string without_suffix(std::string_view style);

struct AtomStyle {
  std::string_view name;  // empty if the lines could also be those of the charge style
  bool has_molecule = false;
  bool has_charge = false;
};

/// The style in the comment of the current line, an Atoms heading, or else the script's.
std::optional<AtomStyle> stated_atom_style(const LineReader& lines, std::string_view of_script);

/// The style that the current line, the first of the Atoms section, must have by its shape.
AtomStyle infer_atom_style(const LineReader& lines, bool has_bonds,
                           std::vector<std::string>& warnings);

/// The columns of an Atoms section whose first line is the current one.
Columns atom_columns(const LineReader& lines, const AtomStyle& style);

struct PairStyle {
  std::string_view name;
  std::size_t most_values = 3;  // epsilon, sigma, cutoff, and perhaps a Coulomb cutoff
  std::string_view truncation;  // empty if the style leaves it open
};

/// The style in the comment of the current line, a Pair Coeffs heading, or else the script's.
PairStyle stated_pair_style(const LineReader& lines, std::string_view of_script,
                            std::vector<std::string>& warnings);

}  // namespace loup::readers
