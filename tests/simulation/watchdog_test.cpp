#include "simulation/watchdog.hpp"

#include <gtest/gtest.h>

#include <atomic>

#include "core/interruption.hpp"

namespace loup {
namespace {

TEST(Watchdog, WorkCountsAsAnsweringAStopOnlyDuringItsGrace) {
  const std::atomic<bool> stop{true};
  RunOptions options;
  options.stop = &stop;
  Watchdog watchdog(options, {}, 0);

  bool has_answered = false;
  const bool is_done = watchdog.attempt([&] {
    EXPECT_FALSE(Watchdog::survey().is_answering);  // it has not yet looked for a request
    while (true) {
      check_interruption();
      has_answered = has_answered || Watchdog::survey().is_answering;
    }
  });
  EXPECT_FALSE(is_done);
  EXPECT_TRUE(has_answered);
  EXPECT_FALSE(Watchdog::survey().is_answering);
}

}  // namespace
}  // namespace loup
