#pragma once

#include <optional>

#include "observables/correlator.hpp"

namespace loup {

/// A transport coefficient as the integral of a flux's autocorrelation.
class GreenKubo : public Analysis {
 public:
  struct Coefficient {
    std::string name;
    std::string label;
    Dimension dimension;
    std::string correlation;  // the label of the integrand
  };

  /// With the correlator's options, and `window`.
  GreenKubo(Options& options, const AnalysisSetup& setup, Coefficient coefficient);

  [[nodiscard]] AnalysisResult result() const override;
  void state(Archive& archive) override { correlator_.state(archive); }

 protected:
  /// What turns the correlation of the flux vectors into the integrand.
  [[nodiscard]] virtual double factor(Correlator::Means means) const = 0;

  Correlator correlator_;

 private:
  Coefficient coefficient_;
  std::optional<std::array<double, 2>> window_;
};

}  // namespace loup
