#pragma once

#include "observables/correlator.hpp"
#include "observables/displacements.hpp"

namespace loup {

/// The base of the analyses of how far each particle moves in a given time.
class DistanceAnalysis : public Analysis {
 public:
  /// With the options `remove_drift`, `points` and `max_lag`.
  DistanceAnalysis(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        displacements_(options, setup),
        correlator_(Correlator::Kind::kDistance, options) {
    correlator_.share_among_ranks(displacements_.members().part(dimension_));
  }

  [[nodiscard]] Needs needs() const final { return displacements_.needs(); }

  void state(Archive& archive) final {
    displacements_.state(archive);
    correlator_.state(archive);
  }

  [[nodiscard]] Footprint footprint(const Sampling& sampling) const final {
    return correlator_.footprint(dimension_ * group_size(), sampling, displacements_.bytes());
  }

 protected:
  Displacements displacements_;
  Correlator correlator_;
};

}  // namespace loup
