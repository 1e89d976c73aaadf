#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "observables/analysis.hpp"
#include "observables/member_slice.hpp"
#include "observables/subsets.hpp"

namespace loup {

/// The molecules of a group: the sets of two or more of its particles that bonds join. Each rank
/// holds those whose first particle is in its slice. An array of **beads** has an item for each
/// particle of these, molecule after molecule, and along each chain from one end to the other.
class Molecules {
 public:
  enum class Shape { kLinear, kRing, kBranched };
  enum class Taken { kAll, kChains };  // chains are linear or rings

  struct Molecule {
    std::size_t first = 0;  // in an array of beads
    std::size_t size = 0;
    Shape shape = Shape::kLinear;
    std::size_t length_number = 0;  // among lengths()
  };

  /// It fails through `options` if there is none. Collective.
  Molecules(Options& options, const AnalysisSetup& setup, Taken taken);

  /// The different numbers of beads, rising, on all ranks.
  [[nodiscard]] const std::vector<std::int64_t>& lengths() const { return lengths_; }
  /// All molecules, and those of each length.
  [[nodiscard]] const Subsets& subsets() const { return subsets_; }
  [[nodiscard]] std::size_t subset_of(const Molecule& molecule) const {
    return subsets_.of_part(molecule.length_number);
  }
  /// How many beads the molecules of a subset have in all.
  [[nodiscard]] double beads_in(std::size_t subset) const {
    return subset == 0 ? all_beads_
                       : subsets_.count(subset) * static_cast<double>(lengths_[subset - 1]);
  }
  /// Whether any rank has met a molecule of this shape, also one that it has not taken.
  [[nodiscard]] bool has(Shape shape) const { return has_shape_[static_cast<int>(shape)]; }
  /// With the arrays that a sample needs.
  [[nodiscard]] Footprint footprint() const;

  /// An array of beads with their share of their molecule's mass.
  [[nodiscard]] std::span<const double> weights() const { return weights_; }

  /// An array of beads, from a slice with `width` numbers for each particle. Collective.
  [[nodiscard]] std::vector<Vec3> fetch(std::span<const double> slice, std::size_t width) const;

  /// An array of beads with positions in which no molecule is torn by the periodic faces. They
  /// follow from the bonds, so a file needs no image counts. Collective.
  [[nodiscard]] std::vector<Vec3> whole_positions(const Sample& sample, Team& team) const;

  /// The molecules come in pieces that are the same for any number of ranks.
  [[nodiscard]] std::size_t pieces() const { return first_of_piece_.size() - 1; }
  [[nodiscard]] std::span<const Molecule> piece(std::size_t number) const {
    return std::span(own_).subspan(first_of_piece_[number],
                                   first_of_piece_[number + 1] - first_of_piece_[number]);
  }

  /// What `add(molecule, sums)` adds up over all of them, in a fixed order. Collective.
  [[nodiscard]] std::vector<double> sum(
      Team& team, std::size_t width,
      const std::function<void(const Molecule&, std::span<double>)>& add) const;

  /// For a vector with `width` numbers for each bead. Its pieces are those above.
  [[nodiscard]] VectorPart part(std::size_t width) const;

 private:
  void find_weights(const Topology& topology);

  std::size_t particles_;
  std::vector<Molecule> own_;
  std::vector<std::size_t> first_of_piece_;
  std::vector<std::int64_t> places_;    // of each bead, in the topology
  std::vector<std::uint32_t> parents_;  // an earlier bead of its molecule that it is bonded to
  std::vector<double> weights_;
  std::size_t earlier_beads_ = 0;  // on the ranks before this one
  double all_beads_ = 0;
  std::array<bool, 3> has_shape_{};
  std::vector<std::int64_t> lengths_;
  Subsets subsets_;
};

/// The numbers of bonds from 1 up to `most` at which a chain is sampled: each one at first, and
/// then ever fewer.
std::vector<std::int64_t> separations_up_to(std::int64_t most);

}  // namespace loup
