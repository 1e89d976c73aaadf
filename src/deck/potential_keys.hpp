#pragma once

#include <string>
#include <vector>

#include "deck/section.hpp"
#include "potentials/curve.hpp"
#include "potentials/parameter.hpp"

// The keys that the tables of all kinds of potential share.

namespace loup::deck {

/// The numbers that a parameter accepts.
Range range_of(const Parameter& parameter);

/// The names under the key `parameters` of a table and of its list of tables `coeff`. None may be
/// one of `inputs`, which the formula has already.
std::vector<std::string> own_parameter_names(const Section& table,
                                             const std::vector<std::string>& inputs);

/// Reads the formula under `energy`. `own` are the user's parameters, which are among `inputs`.
/// `text` gets it as one line, with the values of the variables that it names.
Formula read_energy(Section& table, const std::vector<std::string>& inputs,
                    const std::vector<std::string>& own, std::string& text);

/// Whether the file of a table is only there for its coeff tables to choose their sections from.
bool leaves_keyword_to_coeffs(const Section& table);

/// Reads the table that the keys `file` and `keyword` name. Either may come from `parent` instead.
TablePointer read_potential_table(Section& table, const Section& parent, std::string_view units);

}  // namespace loup::deck
