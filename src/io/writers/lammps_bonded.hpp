#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "io/writers/text_printer.hpp"

namespace loup {

/// The bonds, angles and dihedrals of a data file.
///
/// A bond type of LAMMPS has one length, so a type whose bonds each have their own is split: its
/// first length keeps its number, and the others follow the last type.
class LammpsBonded {
 public:
  /// The types of a kind that has no terms are left out unless it `keeps_types`.
  LammpsBonded(const TrajectoryHeader& header, bool keeps_types);

  /// The commands that LAMMPS needs before it reads them, each after a semicolon.
  [[nodiscard]] std::string settings(const Frame& frame) const;

  // These print nothing if there is nothing of their kind.
  void print_counts(TextPrinter& out) const;
  /// A kind with a table or a formula gets no section, since that could not hold them.
  void print_coeffs(TextPrinter& out, BondedKind kind) const;
  void print_terms(TextPrinter& out) const;

 private:
  void split_bond_types();
  /// LAMMPS's names, each once. Empty if a data file cannot hold the potentials.
  [[nodiscard]] std::vector<std::string> styles_of(BondedKind kind) const;

  const TrajectoryHeader& header_;
  BondedCoeffs coeffs_;
  std::vector<std::int64_t> bond_types_;  // of each bond
};

}  // namespace loup
