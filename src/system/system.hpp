#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/box.hpp"
#include "core/vec3.hpp"

namespace loup {

/// Pair tables grow as the square of this.
inline constexpr int kMaxTypes = 1024;

struct ParticleType {
  std::string name;            // an element or a label; empty if the type has only its number
  std::optional<double> mass;  // empty until a file or the deck gives one
};

/// Lennard-Jones values for one pair of types. Types count from 0 everywhere inside loup.
struct PairCoeff {
  std::array<int, 2> types{};
  std::optional<double> epsilon;
  std::optional<double> sigma;
  std::optional<double> cutoff;
};

/// What stays the same during a run: which particles there are, in order of rising id.
struct Topology {
  std::vector<ParticleType> types;
  std::vector<std::int64_t> id;    // from 1, possibly with gaps
  std::vector<std::int32_t> type;  // index into `types`

  [[nodiscard]] std::size_t size() const { return id.size(); }
};

/// A start state. The arrays follow the order of `topology`.
struct System {
  Topology topology;
  Box box;
  std::vector<Vec3> position;  // need not lie inside the box
  std::vector<Vec3> velocity;  // empty if the source has none
  std::vector<Image> image;    // empty if the source has none

  [[nodiscard]] std::size_t size() const { return topology.size(); }
};

}  // namespace loup
