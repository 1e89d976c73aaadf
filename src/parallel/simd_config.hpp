#pragma once

// Include this before any Highway header. It keeps one target for each vector width that matters,
// and none whose width is unknown at compile time.
#define LOUP_WANTED_TARGETS \
  (HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR | HWY_BASELINE_TARGETS)
#define HWY_DISABLED_TARGETS (~LOUP_WANTED_TARGETS)
