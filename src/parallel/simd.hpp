#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// For plain loops that the compiler vectorises. Contraction is off, so each clone has the same
// bits.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define LOUP_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define LOUP_VECTORISED
#endif

namespace loup {

/// An instruction set that the kernels were compiled for.
struct SimdTarget {
  std::string name;
  std::int64_t highway_bit = 0;
  bool is_narrow = false;  // whether the pair loop keeps to 256 bits of a wider vector
};

/// The particles in a cluster, on a target whose vectors hold `lanes` of them.
template <typename Real>
constexpr std::size_t cluster_lanes(std::size_t lanes, bool is_narrow) {
  return is_narrow ? std::min(lanes, 32 / sizeof(Real)) : lanes;
}

/// The targets that this CPU can run, best first.
std::vector<SimdTarget> simd_targets();

/// The target with this name, or the best for "auto". Throws InputError with the choices.
SimdTarget find_simd_target(std::string_view name);

/// Inside `look_up`, Highway's dynamic dispatch goes to `target`. Callers fetch function pointers
/// there once, so that runs in one process can use different targets.
void with_simd_target(const SimdTarget& target, const std::function<void()>& look_up);

}  // namespace loup
