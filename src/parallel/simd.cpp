#include "parallel/simd.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <mutex>

#include "core/suggest.hpp"
#include "loup/error.hpp"
#include "parallel/simd_config.hpp"
// This must come after simd_config.hpp, which chooses the targets.
#include <hwy/targets.h>

namespace loup {
namespace {

std::mutex dispatch_mutex;

std::string name_of(std::int64_t bit) {
  if (bit == HWY_AVX3) return "avx512";
  if (bit == HWY_AVX2) return "avx2";
  if (bit == HWY_SSE4) return "sse4";
  if (bit == HWY_NEON) return "neon";
  return bit == HWY_STATIC_TARGET ? "portable" : "";
}

/// Zen 4 works through a vector of 512 bits in two halves. So a wide cluster gains nothing there,
/// and has more idle lanes.
bool splits_wide_vectors() {
#ifdef __x86_64__
  return __builtin_cpu_is("amdfam19h") != 0;
#else
  return false;
#endif
}

}  // namespace

std::vector<SimdTarget> simd_targets() {
  const std::lock_guard lock(dispatch_mutex);
  std::vector<SimdTarget> targets;
  for (const std::int64_t bit : hwy::SupportedAndGeneratedTargets()) {
    if (name_of(bit).empty()) continue;
    const bool is_narrow = bit == HWY_AVX3 && splits_wide_vectors();
    targets.push_back({name_of(bit), bit, is_narrow});
    if (bit == HWY_AVX3)
      targets.push_back({is_narrow ? "avx512-512" : "avx512-256", bit, !is_narrow});
  }
  return targets;
}

SimdTarget find_simd_target(std::string_view name) {
  const std::vector<SimdTarget> targets = simd_targets();
  for (const SimdTarget& target : targets) {
    if (name == "auto" || name == target.name) return target;
  }
  throw InputError(fmt::format("--simd {}: this CPU has no such target; the choices are auto, {}",
                               name, fmt::join(names_of(targets), ", ")));
}

void with_simd_target(const SimdTarget& target, const std::function<void()>& look_up) {
  const std::lock_guard lock(dispatch_mutex);
  hwy::SetSupportedTargetsForTest(target.highway_bit);
  look_up();
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace loup
