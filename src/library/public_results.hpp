#pragma once

#include <array>
#include <vector>

#include "loup/results.hpp"
#include "observables/result.hpp"
#include "system/system.hpp"

// Results in the form that the public interface promises, so that the inside stays free to change.

namespace loup {

std::vector<results::Value> to_public(const std::vector<Quantity>& values);
results::Analysis to_public(const AnalysisResult& result);

/// The ids of the members of each bond, angle or dihedral.
template <std::size_t kMembers, class Term>
std::vector<std::array<std::int64_t, kMembers>> ids_of(const std::vector<Term>& terms,
                                                       const Topology& topology) {
  std::vector<std::array<std::int64_t, kMembers>> rows(terms.size());
  for (std::size_t k = 0; k < terms.size(); ++k) {
    for (std::size_t m = 0; m < kMembers; ++m) rows[k][m] = topology.id[terms[k].ends[m]];
  }
  return rows;
}

}  // namespace loup
