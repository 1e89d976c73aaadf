#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/box.hpp"
#include "core/options.hpp"
#include "core/state.hpp"
#include "core/units.hpp"
#include "forces/force_sums.hpp"
#include "observables/footprint.hpp"
#include "observables/result.hpp"
#include "parallel/team.hpp"
#include "system/group.hpp"
#include "system/system.hpp"

namespace loup {

/// The parts of a Sample that an analysis reads. A run measures and gathers no others.
struct Needs {
  bool positions = false;
  bool velocities = false;
  bool thermo = false;
  bool shares = false;

  // A run always has these, but another program's trajectory may not.
  bool images = false;
  bool masses = false;
  bool mass_ratios = false;  // as for a centre of mass, which one type has without any mass
};

/// The system at one step, from a run or from a saved frame. Arrays follow the topology.
struct Sample {
  const Topology& topology;
  std::int64_t step = 0;
  double time = 0;
  Box box;
  std::span<const Vec3> position;  // wrapped into the box
  std::span<const Image> image;
  std::span<const Vec3> velocity;
  double temperature = 0;  // this and the next are the need `thermo`
  Tensor pressure{};
  std::span<const ParticleShare> share;

  /// Set if the samples are not evenly spaced but repeat a pattern: this one's place in it.
  std::optional<std::size_t> place_in_cycle;

  [[nodiscard]] double mass(std::size_t particle) const {
    return *topology.types[topology.type[particle]].mass;
  }
};

/// What an analysis is set up for.
struct AnalysisSetup {
  const Topology& topology;
  Box box;  // at the start
  Units units;
  Group group;
  double sigma = 0;  // the size of a particle, for default lengths; 0 without pair forces
  bool has_velocities = true;
};

/// Something that is measured over many samples. Its constructor takes (Options&, const
/// AnalysisSetup&) and allocates little. Results must not depend on the size of the team.
class Analysis {
 public:
  explicit Analysis(const AnalysisSetup& setup);
  virtual ~Analysis() = default;

  [[nodiscard]] virtual Needs needs() const = 0;

  /// Where its cost can grow faster than the particles, it calls check_interruption(). It does so
  /// only before it changes its state, so that a sample is added whole or not at all.
  virtual void add(const Sample& sample, Team& team) = 0;

  /// Needs at least one sample.
  [[nodiscard]] virtual AnalysisResult result() const = 0;

  virtual void state(Archive& archive) = 0;

  /// What its own data need by the last sample. A style with only a few sums can leave this out.
  [[nodiscard]] virtual Footprint footprint(const Sampling& /*sampling*/) const { return {}; }

  /// The most bytes that it needs at any one time, over so many samples.
  [[nodiscard]] double memory(double samples) const {
    const Footprint own = footprint({samples});
    return own.held + own.working;
  }

  [[nodiscard]] double group_size() const { return static_cast<double>(members_.size()); }

 protected:
  [[nodiscard]] std::string unit(Dimension dimension) const {
    return unit_label(units_, dimension);
  }

  Units units_;
  int dimension_;
  double sigma_;                        // never 0
  std::vector<std::uint32_t> members_;  // the group's places in the topology
};

/// The types in a group, for results by type. With too many types, all count as one kind.
struct Kinds {
  explicit Kinds(const AnalysisSetup& setup);

  [[nodiscard]] std::size_t size() const { return count.size(); }

  /// Names a column after one kind or two, as in "g_1_2" with the legend "1-2".
  [[nodiscard]] Quantity of(Quantity column, std::size_t a,
                            std::optional<std::size_t> b = {}) const;

  std::vector<std::int32_t> by_type;
  std::vector<double> count;  // of each kind's particles
  std::vector<int> number;    // of each kind's type, from 1
  std::vector<std::string> name;
};

/// Many numbers that Team::sum adds as one.
struct SumVector : std::vector<double> {
  using vector::vector;

  SumVector& operator+=(const SumVector& other) {
    resize(other.size());
    other.add_to(*this);
    return *this;
  }
  void add_to(std::span<double> sums) const {
    for (std::size_t k = 0; k < size(); ++k) sums[k] += (*this)[k];
  }
};

inline constexpr std::size_t kMostPiecesOfTerms = 256;

/// The ordered sum of what `add(item, terms)` adds for each of `count` items. Pieces are few, so
/// that wide sums take little memory.
template <class Add>
SumVector sum_terms(Team& team, std::size_t count, std::size_t least_piece, std::size_t width,
                    const Add& add) {
  const std::size_t piece = std::max(least_piece, divide_up(count, kMostPiecesOfTerms));
  return team.sum<SumVector>(divide_up(count, piece), [&](std::size_t number, int) {
    SumVector terms(width);
    for (std::size_t k = number * piece; k < std::min(count, (number + 1) * piece); ++k)
      add(k, terms);
    return terms;
  });
}

/// The bytes that sum_terms() works in: the terms of every piece, and their total.
inline double bytes_to_sum_terms(std::size_t count, std::size_t least_piece, double width) {
  const std::size_t pieces = std::min(kMostPiecesOfTerms, divide_up(count, least_piece));
  return sizeof(double) * width * static_cast<double>(pieces + 1);
}

using AnalysisMaker = std::function<std::unique_ptr<Analysis>()>;

/// How the samples of an analysis must lie in time.
enum class Spacing { kAny, kEven, kEvenOrCycles };

/// One line in the table of analyses.
struct AnalysisStyle {
  std::string name;
  std::string title;
  std::vector<std::string> keys;  // "group" among them if it can look at one
  std::int64_t every = 0;         // the default steps between samples
  AnalysisMaker (*read)(Options&, const AnalysisSetup&) = nullptr;
  Spacing spacing = Spacing::kAny;
};

template <class Style>
AnalysisMaker read_analysis(Options& options, const AnalysisSetup& setup) {
  return [fresh = Style(options, setup)] { return std::make_unique<Style>(fresh); };
}

const std::vector<AnalysisStyle>& analysis_styles();

}  // namespace loup
