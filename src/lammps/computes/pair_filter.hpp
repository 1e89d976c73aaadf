#pragma once

#include "lammps/session.hpp"
#include "observables/cell_list.hpp"

namespace loup::lammps {

/// Leaves out the pairs that special_bonds and neigh_modify keep out of LAMMPS's neighbour lists.
/// Of a bonded partner that is only the nearest image: in a thin box the others are neighbours.
class PairFilter {
 public:
  explicit PairFilter(Session& session);

  [[nodiscard]] bool keeps(std::uint32_t atom, const Near& near) const;

 private:
  [[nodiscard]] bool is_special(std::int64_t a, std::int64_t b) const;

  const System& atoms_;
  PairModel listed_;
  std::vector<ParticlePair> special_;  // in the order of their lower atoms
  std::vector<std::size_t> first_;     // where each atom's begin
};

}  // namespace loup::lammps
