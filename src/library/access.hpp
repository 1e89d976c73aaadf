#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <functional>

#include "core/stopwatch.hpp"
#include "loup/view.hpp"
#include "simulation/simulation.hpp"

// What the live simulation and the live script share below the public interface.

namespace loup::live {

struct View::Access {
  loup::Simulation& simulation;
  const Units& units;
};

inline Vec3 to_vec3(const Vector& vector) { return {vector[0], vector[1], vector[2]}; }

inline void require_one_each(std::size_t count, std::string_view what, std::size_t particles) {
  if (count != particles)
    throw InputError(fmt::format("got a {} for {} of {} particles", what, count, particles));
}

inline void put_positions(System& system, std::span<const Vector> positions,
                          std::span<const std::array<std::int64_t, 3>> images) {
  system.image.resize(system.size());
  for (std::size_t p = 0; p < system.size(); ++p) {
    system.position[p] = to_vec3(positions[p]);
    std::ranges::copy(images[p], system.image[p].begin());
  }
}

/// Carries a callback's exception past the code that takes loup's errors for its own.
struct CallbackFailure {
  std::exception_ptr error;
};

inline void call_back(const std::function<void()>& function) {
  try {
    function();
  } catch (...) {
    throw CallbackFailure{std::current_exception()};
  }
}

/// Calls the function of View::poll(), if it is due.
struct Poller {
  static constexpr double kInterval = 0.1;

  void look() {
    if (!function || watch.seconds() < kInterval) return;
    watch.lap();
    call_back(function);
  }

  std::function<void()> function;
  Stopwatch watch;
};

}  // namespace loup::live
