#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/readers/line_reader.hpp"

namespace loup::readers {

/// The key=value pairs on the current line, the second of an XYZ frame. Other text is a comment.
class XyzKeys {
 public:
  explicit XyzKeys(const LineReader& lines);

  /// The items of a value, without quotes, brackets and commas. Keys match in any letter case.
  [[nodiscard]] std::optional<std::vector<std::string>> items(std::string_view key) const;
  /// A value that must be one item.
  [[nodiscard]] std::optional<std::string> word(std::string_view key) const;
  /// A value that must be `count` numbers.
  [[nodiscard]] std::optional<std::vector<double>> numbers(std::string_view key,
                                                           std::size_t count) const;

 private:
  const LineReader& lines_;
  std::vector<std::pair<std::string, std::string>> pairs_;
};

}  // namespace loup::readers
