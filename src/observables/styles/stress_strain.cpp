#include <fmt/format.h>

#include <algorithm>

#include "core/archive_items.hpp"
#include "observables/analysis.hpp"
#include "observables/thermo.hpp"

namespace loup {
namespace {

/// The stress against the strain of a deformation, with one row for each sample. The first sample
/// is that of the box from which the strain counts.
class StressStrain final : public Analysis {
 public:
  StressStrain(Options& /*options*/, const AnalysisSetup& setup)
      : Analysis(setup), part_(setup.strained_part.value_or(0)) {}

  [[nodiscard]] Needs needs() const override { return {.thermo = true}; }

  void add(const Sample& sample, Team& /*team*/) override {
    const double shape = Triangular{sample.box.edges, shear_strains(sample.box)}[part_];
    if (!first_shape_) return static_cast<void>(first_shape_ = shape);
    strains_.push_back(part_ < 3 ? shape / *first_shape_ - 1 : shape - *first_shape_);
    stresses_.push_back(-sample.pressure[part_]);
  }

  [[nodiscard]] AnalysisResult result() const override {
    const std::string of_stress = pressure_label(units_, dimension_);
    const std::string_view name = kShapeNames[part_];
    const std::vector<double> unknown(stresses_.size(), kUnknown);
    AnalysisResult result{{{"strain", fmt::format("strain {}", name), "", strains_},
                           {.name = "stress",
                            .label = fmt::format("stress {}", name),
                            .units = of_stress,
                            .data = stresses_,
                            .error = unknown}}};
    const auto peak = std::ranges::max_element(stresses_, {}, [](double s) { return std::abs(s); });
    const bool has_rows = !stresses_.empty();
    result.values = {{"peak_stress", "peak stress", of_stress, {has_rows ? *peak : kUnknown}},
                     {"peak_strain",
                      "strain at the peak",
                      "",
                      {has_rows ? strains_[peak - stresses_.begin()] : kUnknown}}};
    for (Quantity& value : result.values) {
      value.error = {kUnknown};
      value.settled = true;
    }
    return result;
  }

  void state(Archive& archive) override {
    archive_items(archive, first_shape_, strains_, stresses_);
  }

  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    return {4 * sizeof(double) * sampling.count, 8 * sizeof(double) * sampling.count};
  }

 private:
  int part_;
  std::optional<double> first_shape_;
  std::vector<double> strains_, stresses_;
};

}  // namespace

AnalysisStyle stress_strain_style() {
  return {"stress-strain", "Stress against strain", {}, 1, read_analysis<StressStrain>,
          Spacing::kAny,   Loading::kStrain};
}

}  // namespace loup
