#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/box.hpp"

namespace loup {

/// The settings of an analysis or a thermostat, from whichever front end. Each style reads its own
/// through this, so no front end has to know them. Every call checks the value, and throws.
class Options {
 public:
  virtual ~Options() = default;
  [[nodiscard]] virtual bool has(std::string_view key) const = 0;
  virtual bool flag(std::string_view key, bool fallback) = 0;
  virtual double positive(std::string_view key, double fallback) = 0;
  /// One positive number, or a list of them.
  virtual std::vector<double> positives(std::string_view key, double fallback) = 0;
  /// A positive number without a default. The message for a missing key shows `example`.
  virtual double required(std::string_view key, std::string_view example) = 0;
  virtual double number(std::string_view key, double fallback, double low, double high) = 0;
  /// Reads a number whose key an earlier release lacked. While it has its default, it stays out of
  /// the stored settings, so that runs of that release still resume.
  virtual double added_number(std::string_view key, double fallback, double low, double high) = 0;
  virtual int whole(std::string_view key, int fallback, int low, int high) = 0;
  virtual std::vector<std::int64_t> wholes(std::string_view key, std::vector<std::int64_t> fallback,
                                           int low, int high) = 0;
  /// A number of steps, from 1.
  virtual std::int64_t steps(std::string_view key, std::int64_t fallback) = 0;
  /// One of `words`. The default is the first.
  virtual std::string word(std::string_view key, const std::vector<std::string>& words) = 0;
  /// Two rising numbers, if the key is there.
  virtual std::optional<std::array<double, 2>> interval(std::string_view key) = 0;
  /// 0, 1 or 2. The default is the longest axis of the box, and of equal ones the last.
  virtual int axis(std::string_view key, const Box& box) = 0;
  [[noreturn]] virtual void fail(std::string_view key, std::string_view message) const = 0;
};

}  // namespace loup
