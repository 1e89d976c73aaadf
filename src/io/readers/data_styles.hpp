#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/readers/line_reader.hpp"
#include "io/readers/particle_rows.hpp"
#include "io/readers/style_comment.hpp"
#include "potentials/pair_style.hpp"

/// The atom and pair styles that the comments of a LAMMPS data file name.
namespace loup::readers {

struct AtomStyle {
  std::string_view name;  // empty if the lines could also be those of the charge style
  bool has_molecule = false;
  bool has_charge = false;
  bool is_sphere = false;
};

/// The line that begins an Atoms section.
struct AtomsHeading {
  StyleComment comment;
  std::int64_t line_number;
};

/// The style of an Atoms section whose first row is the current line. Without a script, the
/// heading's comment decides, or else the shape of the row.
AtomStyle choose_atom_style(const LineReader& lines, const AtomsHeading& heading,
                            std::string_view of_script, bool has_bonds,
                            std::vector<std::string>& warnings);

/// The columns of an Atoms section whose first line is the current one.
Columns atom_columns(const LineReader& lines, const AtomStyle& style);

struct StatedPairStyle {
  LammpsPairStyle declared;         // null for a script's hybrid, whose rows name their own
  bool has_coulomb_cutoff = false;  // which may end a row, and means nothing without charges
};

/// The script's style, or else that in the comment of the current line, a Pair Coeffs heading.
StatedPairStyle stated_pair_style(const LineReader& lines, std::string_view of_script,
                                  std::vector<std::string>& warnings);

/// The warning for a comment on this line that names another style than the script does.
std::string style_mismatch(const LineReader& lines, std::string_view kind, std::string_view of_file,
                           std::string_view of_script);

}  // namespace loup::readers
