#pragma once

#include <span>
#include <string>
#include <string_view>

#include "potentials/parameter.hpp"

// The values of a potential as the words of a LAMMPS command or data file. A `layout` names the
// parameters in the order of the words, as in "epsilon sigma [cutoff]". A name in square brackets
// may be left out, and a flag is written as its own name.

namespace loup {

/// Sets those of `values` that the words give. Throws an InputError that names no place.
void read_coefficient_words(std::span<const Parameter> parameters, std::string_view layout,
                            std::span<const std::string> words, std::span<double> values);

/// Each word has a space before it. Optional numbers are left out unless `in_full`.
std::string write_coefficient_words(std::span<const Parameter> parameters, std::string_view layout,
                                    std::span<const double> values, bool in_full);

}  // namespace loup
