#pragma once

#include <map>
#include <string>

#include "lammps/language/usage.hpp"

namespace loup::lammps {

/// What the `format` keyword of thermo_modify and dump_modify has set.
class Formats {
 public:
  void set(const Argument& option) {
    if (option.is("none")) {
      *this = {};
    } else if (option.is("line")) {
      line_ = split(option.text(1));
    } else if (option.is("int") || option.is("float")) {
      (option.is("int") ? whole_ : real_) = option.text(1);
    } else {
      columns_[option.integer(1) - 1] = option.text(1);
    }
  }

  /// Empty if the column has its default.
  [[nodiscard]] const std::string& of(std::size_t column, bool is_whole) const {
    if (columns_.contains(column)) return columns_.at(column);
    const std::string& of_kind = is_whole ? whole_ : real_;
    return of_kind.empty() && column < line_.size() ? line_[column] : of_kind;
  }

 private:
  Words line_;
  std::string whole_;
  std::string real_;
  std::map<std::size_t, std::string> columns_;
};

}  // namespace loup::lammps
