#pragma once

#include <cstdint>

#include "core/state.hpp"

namespace loup {

/// The sizes of the lists of all ranks at a build, for each particle.
struct ListCensus {
  double row_entries = 0;
  double singles = 0;
  double ghosts = 0;
};

/// The thickness of the skin, which follows the run unless the user has fixed it.
///
/// A thick skin lasts many steps, and makes each of them longer. How long it lasts tells how fast
/// the particles are, and the sizes of the lists tell how dense. From these two, a model of the
/// costs finds the best skin for the next build. It counts steps and entries and never reads a
/// clock, so the skin is the same on any number of threads and ranks.
class Skin final : public Stateful {
 public:
  struct Scales {
    double cutoff;  // of the main size class
    double sigma;
    int dimension;
    bool has_bonds;
  };

  Skin(double first, bool adapts, const Scales& scales, StateRegistry& registry);

  [[nodiscard]] double value() const { return thickness_; }

  /// Lists are built for where the particles are heading, not for where they are. A particle then
  /// first nears its reference and only later leaves it, so a thinner skin lasts as long. This is
  /// the distance by which the reference of a block's fastest particle lies ahead.
  [[nodiscard]] double lead() const;
  static constexpr double kLongestLead = 0.42;  // as a part of the skin; it must be below a half

  void count_step() { ++steps_; }
  /// The lists, which were as large as `lists` says, have worn out.
  void adapt(const ListCensus& lists);
  void note_build() { steps_ = 0; }

  /// False after loading a checkpoint of a release that did not save it.
  [[nodiscard]] bool was_loaded() const { return was_loaded_; }
  void state(Archive& archive) override;

 private:
  [[nodiscard]] double cost_of_step(double skin, const ListCensus& lists) const;

  Scales scales_;
  bool adapts_;
  double thinnest_;
  double thickest_;
  double thickness_;
  double wear_ = 0;         // the thickness that one step uses up, averaged over the last builds
  std::int64_t steps_ = 0;  // since the last build
  bool was_loaded_ = false;
};

}  // namespace loup
