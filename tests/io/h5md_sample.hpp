#pragma once

#include <gtest/gtest.h>

#include <random>

#include "io/h5md/reader.hpp"
#include "io/h5md/writer.hpp"

namespace loup::test {

inline TrajectoryHeader sample_header(int particles, bool double_precision = true) {
  PairLayer layer(find_pair_style("lj"), 2);
  layer.set(0, 0, std::array{1.0, 1.0, 2.5});
  layer.set(0, 1, std::array{1.5, 0.8, 2.0});
  layer.set(1, 1, std::array{0.5, 0.88, 2.2});
  layer.truncation = Truncation::kShift;
  TrajectoryHeader header{.system_size = particles,
                          .units = "real",
                          .pair = PairPotential{{layer}},
                          .has_velocity = true,
                          .double_precision = double_precision};
  header.topology.types = {{"Ar", 39.948}, {"", 2.0}};
  for (int i = 0; i < particles; ++i) {
    header.topology.id.push_back(3 * i + 1);
    header.topology.type.push_back(i % 2);
  }
  return header;
}

inline H5mdLayout sample_layout() {
  return {.thermo_names = {"temperature", "pressure"}, .parameters = {{"deck", "seed = 1\n"}}};
}

inline double sample_time(std::int64_t step) { return 0.25 * static_cast<double>(step); }

inline std::vector<double> sample_values(std::int64_t step) {
  return {sample_time(step) + 1, -sample_time(step) - 1};
}

/// A random frame that depends only on its step and `seed`.
inline Frame sample_frame(const TrajectoryHeader& header, std::int64_t step, int seed = 0) {
  std::mt19937_64 engine(1000 * step + seed);
  const auto draw = [&] { return std::uniform_real_distribution<>()(engine); };
  Frame frame{.step = step, .time = sample_time(step)};
  frame.box = {.origin = {-1, draw(), 2}, .edges = {4 + draw(), 5, 6}};
  for (std::size_t i = 0; i < header.topology.size(); ++i) {
    frame.position.push_back(frame.box.origin + 4 * Vec3(draw(), draw(), draw()));
    frame.image.push_back({static_cast<int>(engine() % 200001) - 100000, 0, 1});
    if (header.has_velocity) frame.velocity.emplace_back(draw(), draw(), draw());
    if (header.has_force) frame.force.emplace_back(draw(), draw(), draw());
  }
  return frame;
}

inline bool same_frame(const Frame& a, const Frame& b) {
  return a.step == b.step && a.time == b.time && a.box == b.box && a.position == b.position &&
         a.image == b.image && a.velocity == b.velocity && a.force == b.force;
}

inline void append_sample(H5mdWriter& writer, const TrajectoryHeader& header, std::int64_t step,
                          int seed = 0) {
  writer.append_frame(sample_frame(header, step, seed), sample_values(step));
  writer.append_thermo(step, sample_time(step), sample_values(step));
}

inline Frame frame_of(const std::filesystem::path& path, std::size_t index) {
  Frame frame;
  H5mdReader(path).read_frame(index, frame);
  return frame;
}

}  // namespace loup::test
