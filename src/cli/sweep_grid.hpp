#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace loup::cli {

/// All combinations of the values of a sweep. These points are numbered from 1, with the last key
/// changing fastest.
class SweepGrid {
 public:
  /// Throws InputError.
  explicit SweepGrid(const SweepArguments& arguments);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }

  /// One for each key.
  [[nodiscard]] std::vector<std::string> values(std::size_t point) const;

  /// The same, as KEY=VALUE.
  [[nodiscard]] std::vector<std::string> assignments(std::size_t point) const;

 private:
  void add_key(const std::string& text);

  std::vector<std::string> keys_;
  std::vector<std::vector<std::string>> choices_;  // for each key
  std::size_t size_ = 1;
};

}  // namespace loup::cli
