// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_PHILOX_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_PHILOX_INL
#undef LOUP_PHILOX_INL
#else
#define LOUP_PHILOX_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

/// Philox with four words and ten rounds (Salmon, Moraes, Dror and Shaw 2011). It scrambles the
/// counter `x` under a key.
///
/// A Width says what a word is, such as one number of 64 bits or a vector of many of 32. It has the
/// published constants for that size, `word(number)`, and `multiply(word, by)`, which returns the
/// high and the low half of the product.
template <class Width, class Word>
inline void philox(std::array<Word, 4>& x, std::array<std::uint64_t, 2> key) {
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    const auto [a_high, a_low] = Width::multiply(x[0], Width::kMultipliers[0]);
    const auto [b_high, b_low] = Width::multiply(x[2], Width::kMultipliers[1]);
    x = {b_high ^ (x[1] ^ Width::word(key[0])), b_low, a_high ^ (x[3] ^ Width::word(key[1])),
         a_low};
    key = {key[0] + Width::kKeySteps[0], key[1] + Width::kKeySteps[1]};
  }
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
