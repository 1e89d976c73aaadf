#pragma once

#include <cstddef>

// A cache line that another core holds takes a long time to come. These ask for many at once, so
// that their waits overlap.

namespace loup {

inline constexpr std::size_t kCacheLine = 64;

inline void prefetch_to_read(const void* begin, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += kCacheLine)
    __builtin_prefetch(static_cast<const char*>(begin) + offset);
}

inline void prefetch_to_write(const void* begin, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += kCacheLine) {
    const char* line = static_cast<const char*>(begin) + offset;
#ifdef __x86_64__  // where the compiler would otherwise only ask to read it
    asm("prefetchw %0" : : "m"(*line));
#else
    __builtin_prefetch(line, 1);
#endif
  }
}

}  // namespace loup
