#pragma once

#include "core/options.hpp"
#include "deck/groups.hpp"
#include "deck/section.hpp"

namespace loup::deck {

/// Lets a style read its own keys from a table of the deck.
class TableOptions final : public Options {
 public:
  explicit TableOptions(Section& table) : table_(table) {}

  [[nodiscard]] bool has(std::string_view key) const override { return table_.has(key); }
  bool flag(std::string_view key, bool fallback) override { return table_.get(key, fallback); }
  double positive(std::string_view key, double fallback) override {
    return table_.get(key, fallback, kPositive);
  }
  std::vector<double> positives(std::string_view key, double fallback) override {
    if (!table_.has_list(key)) return {positive(key, fallback)};
    auto numbers = table_.require<std::vector<double>>(key, "", kPositive);
    if (numbers.empty()) fail(key, "is empty");
    return numbers;
  }
  std::string word(std::string_view key, const std::vector<std::string>& words) override {
    return words[table_.choose(key, words)];
  }
  double required(std::string_view key, std::string_view example) override {
    return table_.require<double>(key, example, kPositive);
  }
  double number(std::string_view key, double fallback, double low, double high) override {
    return table_.get(key, fallback, {low, high});
  }
  double added_number(std::string_view key, double fallback, double low, double high) override {
    return table_.get_added(key, fallback, {low, high});
  }
  std::int64_t steps(std::string_view key, std::int64_t fallback) override {
    return table_.get(key, fallback, {1, kStepCount.high});
  }
  int whole(std::string_view key, int fallback, int low, int high) override {
    return static_cast<int>(table_.get<std::int64_t>(key, fallback, {1.0 * low, 1.0 * high}));
  }
  std::vector<std::int64_t> wholes(std::string_view key, std::vector<std::int64_t> fallback,
                                   int low, int high) override {
    return table_.get(key, std::move(fallback), {1.0 * low, 1.0 * high});
  }
  std::optional<std::array<double, 2>> interval(std::string_view key) override {
    const auto ends = table_.find<std::vector<double>>(key, {-1e30, 1e30});
    if (!ends) return {};
    if (ends->size() != 2 || ends->front() >= ends->back())
      fail(key, "needs two rising numbers, as in [1, 4]");
    return std::array{ends->front(), ends->back()};
  }
  int axis(std::string_view key, const Box& box) override {
    if (has(key)) return read_axis(table_, key, box.dimension);
    int longest = 0;
    for (int k = 1; k < box.dimension; ++k)
      longest = box.edges[k] >= box.edges[longest] ? k : longest;
    table_.record(key, std::string(1, kAxisNames[longest]));
    return longest;
  }
  [[noreturn]] void fail(std::string_view key, std::string_view message) const override {
    table_.fail(key, message);
  }

 private:
  Section& table_;
};

}  // namespace loup::deck
