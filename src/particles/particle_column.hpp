#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "parallel/joined_state.hpp"
#include "particles/slices.hpp"

namespace loup {

/// One more value for each particle, which moves with it from block to block and rank to rank.
/// It takes no memory or time until it is created. The domain must outlive it.
template <class T>
class ParticleColumn {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit ParticleColumn(const Domain& domain) : domain_(domain) {}
  ParticleColumn(const ParticleColumn&) = delete;
  ParticleColumn& operator=(const ParticleColumn&) = delete;
  ~ParticleColumn() { clear(); }

  [[nodiscard]] bool exists() const { return number_ != kNone; }

  /// The value of particle `k` of a block.
  T& at(const Block& block, std::size_t k) { return block.columns[number_].template as<T>()[k]; }

  /// Every value starts as T().
  void create() {
    if (!exists()) number_ = domain_.add_column({sizeof(T)});
    domain_.for_each_block([&](Block& block, int) {
      block.columns[number_].values.reset(block.size() * sizeof(T));
      std::uninitialized_fill_n(&at(block, 0), block.size(), T());
    });
  }

  void clear() {
    if (exists()) domain_.remove_column(std::exchange(number_, kNone));
  }

  /// A checkpoint holds the values in order of id. Collective.
  void state(Archive& archive, std::string_view name) {
    const auto value = [&](const Block& block, std::size_t k) -> T& { return at(block, k); };
    std::vector<T> slice;
    if (exists() && !archive.loading()) slice = slice_of_values<T>(domain_, value);
    const bool is_there = joined_state(archive, name, slice) > 0;
    if (!archive.loading()) return;
    if (!is_there) return clear();
    create();
    from_slice(domain_, slice, value);
  }

 private:
  static constexpr std::size_t kNone = -1;

  const Domain& domain_;
  std::size_t number_ = kNone;
};

}  // namespace loup
