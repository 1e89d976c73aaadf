#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/readers/line_reader.hpp"
#include "system/system.hpp"

namespace loup::readers {

/// The bond types of a LAMMPS data file. Functions fail on the reader's current line.
class BondTypes {
 public:
  BondTypes(const LineReader& lines, std::int64_t count) : lines_(lines), count_(count) {}

  /// The index of the type that a number or a label stands for.
  [[nodiscard]] std::int64_t find(std::string_view word) const;

  /// Takes a line of Bond Type Labels.
  void read_label();

  /// Takes the style of the script, or else the one that the comment of a Bond Coeffs heading
  /// names.
  void read_heading(std::string_view of_script, std::vector<std::string>& warnings);

  /// Takes a line of Bond Coeffs.
  void read_coeff(std::vector<std::string>& warnings);

  /// One for each type, or none if the file has no Bond Coeffs.
  [[nodiscard]] std::vector<BondCoeff> coeffs() const;

 private:
  [[nodiscard]] BondCoeff coeff_from(std::string_view style, std::size_t first) const;

  const LineReader& lines_;
  std::int64_t count_;
  std::string style_;
  bool names_zero_ = false;  // the heading's comment does
  std::map<std::string, std::int64_t, std::less<>> labels_;
  std::map<std::int64_t, BondCoeff> coeffs_;
};

}  // namespace loup::readers
