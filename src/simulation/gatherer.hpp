#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "io/frame.hpp"
#include "simulation/simulation.hpp"

namespace loup {

/// Brings the particles' values to the first rank in the order of their ids, one rank's slice at a
/// time. With one rank it just puts them in that order.
class Gatherer final : public FrameFeed {
 public:
  /// Collective: calls `work` on the first rank, while the others serve it with the values
  /// of the particles in `subset`.
  static void run(Engine& engine, const Group& subset, const std::function<void(Gatherer&)>& work);

  const void* next(ParticleField field, std::size_t count) override;

  /// All of one field, which must have items of type T.
  template <class T>
  void fill(ParticleField field, std::vector<T>& values);

 private:
  Gatherer(Engine& engine, const Group& subset) : engine_(engine), subset_(subset) {}

  template <class T>
  void own_part(ParticleField field, std::vector<T>& values);
  Message own_part_as_bytes(ParticleField field);

  Engine& engine_;
  const Group& subset_;
  std::optional<SharesByBlock> shares_;
  std::optional<ParticleField> field_;  // that next() is working through
  std::vector<char> waiting_;
  std::size_t taken_ = 0;  // bytes of waiting_
  std::size_t left_ = 0;   // items of the field
  int next_rank_ = 0;
};

/// A frame of a fixed group, with the velocities and forces if the header has them. Only the first
/// rank gets the particles. Unlike a Gatherer, it needs an engine only for forces. Collective.
Frame gather_frame(Simulation& simulation, const Group& group, const TrajectoryHeader& header);

}  // namespace loup
