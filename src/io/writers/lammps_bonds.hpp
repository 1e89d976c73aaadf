#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/writers/text_printer.hpp"

namespace loup {

/// The bonds of a data file. A type of LAMMPS has one length, so a type whose bonds each have their
/// own is split: its first length keeps its number, and the others follow the last type.
class LammpsBonds {
 public:
  /// Without any bond, the types are left out unless it `keeps_types`.
  LammpsBonds(const TrajectoryHeader& header, bool keeps_types);

  /// The commands that LAMMPS needs before it reads them, each after a semicolon.
  [[nodiscard]] std::string settings(const Frame& frame) const;

  // These print nothing if there is nothing of their kind.
  void print_counts(TextPrinter& out) const;
  void print_coeffs(TextPrinter& out) const;
  void print_bonds(TextPrinter& out) const;

 private:
  const TrajectoryHeader& header_;
  std::vector<BondCoeff> coeffs_;
  std::vector<std::int64_t> types_;  // of each bond
  std::vector<std::string> styles_;  // each once
};

}  // namespace loup
