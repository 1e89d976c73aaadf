#include "lammps/output/formats.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "lammps/fail.hpp"

namespace loup::lammps {
namespace {

/// The columns that an option means, counted from 1. It may give a name, a number, a negative
/// number that counts from the right, or a range such as 2*4.
Range chosen_columns(const Argument& option, const Words& names, std::int64_t largest) {
  const std::string& word = option.text();
  const std::int64_t count = std::ssize(names);
  std::int64_t column = std::ranges::find(names, word) - names.begin() + 1;
  if (column <= count) return {column, column};
  if (word.find_first_not_of("0123456789*+-") != std::string::npos)
    fail("{}: there is no column {}", option.name, excerpt(word));
  if (word.find('*') != std::string::npos) return to_range(word, option.name, count);
  column =
      word.starts_with('-') ? count + 1 + option.integer(-count, -1) : option.integer(1, largest);
  return {column, column};
}

}  // namespace

void Formats::set(const Argument& option, const Words& names) {
  if (option.is("none")) {
    *this = {};
  } else if (option.is("line")) {
    line_ = split(option.text(1));
  } else if (option.is("int") || option.is("float")) {
    kinds_[option.is("int") ? kWhole : kReal] = option.text(1);
  } else {
    // A number may lie beyond the names, since a run can add the column of the volume.
    const Range range = chosen_columns(option, names, kNever);
    for (std::int64_t k = range.first; k <= range.last; ++k) columns_[k - 1] = option.text(1);
  }
}

std::string Formats::of(std::size_t column, Kind kind) const {
  if (columns_.contains(column)) return columns_.at(column);
  if (kinds_.contains(kind)) return kinds_.at(kind);
  return column < line_.size() ? line_[column] : "";
}

void Headings::set(const Argument& option, const Words& names) {
  if (option.is("default")) return columns_.clear();
  const Range range = chosen_columns(option, names, std::ssize(names));
  for (std::int64_t k = range.first; k <= range.last; ++k) columns_[k - 1] = option.text(1);
}

std::string Headings::of(std::size_t column, std::string_view usual) const {
  return columns_.contains(column) ? columns_.at(column) : std::string(usual);
}

}  // namespace loup::lammps
