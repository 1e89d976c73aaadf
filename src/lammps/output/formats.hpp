#pragma once

#include <map>
#include <string>

#include "lammps/language/usage.hpp"

// The keywords that thermo_modify and dump_modify share. In both, `names` are those of the columns.

namespace loup::lammps {

/// What the `format` keyword has set.
class Formats {
 public:
  enum Kind { kWhole, kReal, kText };

  void set(const Argument& option, const Words& names);
  void set_line(Words formats) { line_ = std::move(formats); }

  /// Empty if the column has its default.
  [[nodiscard]] std::string of(std::size_t column, Kind kind) const;

 private:
  Words line_;
  std::map<Kind, std::string> kinds_;
  std::map<std::size_t, std::string> columns_;
};

/// What the `colname` keyword has set.
class Headings {
 public:
  void set(const Argument& option, const Words& names);
  [[nodiscard]] std::string of(std::size_t column, std::string_view usual) const;

 private:
  std::map<std::size_t, std::string> columns_;
};

}  // namespace loup::lammps
