#include <cmath>
#include <complex>
#include <numbers>

#include "observables/analysis.hpp"
#include "observables/block_sums.hpp"
#include "observables/thermo.hpp"

namespace loup {
namespace {

/// The storage and loss moduli under an oscillating shear. They are the real and the imaginary part
/// of the stress's first harmonic over that of the strain. Each harmonic is a least-squares fit of
/// a constant, a cosine and a sine, so the samples need not span whole periods.
class Moduli final : public Analysis {
 public:
  Moduli(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        tilt_(setup.strained_part.value_or(3) - 3),
        period_(options.has("period") ? options.positive("period", 1) : setup.period) {}

  [[nodiscard]] Needs needs() const override { return {.thermo = true}; }

  void add(const Sample& sample, Team& /*team*/) override {
    if (sums_.samples() == 0) first_time_ = sample.time;
    last_time_ = sample.time;
    const double turns = (sample.time - first_time_) / period_, phase = turns - std::floor(turns);
    const double cos = std::cos(kTurn * phase), sin = std::sin(kTurn * phase);
    const std::array values{shear_strains(sample.box)[tilt_], -sample.pressure[3 + tilt_]};

    const std::span<double> sums = sums_.next(kLoop + 3 * kBins);
    sums[kCos] += cos;
    sums[kSin] += sin;
    sums[kCosCos] += cos * cos;
    sums[kCosSin] += cos * sin;
    double* bin = &sums[kLoop + 3 * std::min(kBins - 1, static_cast<int>(phase * kBins))];
    bin[0] += 1;
    for (int k = 0; k < 2; ++k) {
      sums[kStrain + 3 * k] += values[k];
      sums[kStrain + 3 * k + 1] += values[k] * cos;
      sums[kStrain + 3 * k + 2] += values[k] * sin;
      bin[1 + k] += values[k];
    }
  }

  [[nodiscard]] AnalysisResult result() const override {
    AnalysisResult found = sums_.estimate([&](BlockSums::Means means) { return derive(means); });
    if (last_time_ - first_time_ < 0.9 * period_) {
      found.note = "the samples span less than one period";
      for (Quantity& value : found.values) value.settled = false;
    }
    return found;
  }

  void state(Archive& archive) override {
    archive.value("first time", first_time_);
    archive.value("last time", last_time_);
    sums_.state(archive);
  }

 private:
  static constexpr double kTurn = 2 * std::numbers::pi;
  static constexpr int kBins = 20;  // of the mean cycle

  // The strain and the stress have three sums each: alone, times the cosine, and times the sine.
  // Each bin of the cycle has its samples, their strain and their stress.
  enum : int { kCos, kSin, kCosCos, kCosSin, kStrain, kStress = kStrain + 3, kLoop = kStress + 3 };

  /// The A for which the real part of A exp(i phase) fits best.
  static std::complex<double> harmonic(BlockSums::Means means, int first) {
    const double cos = means[kCos], sin = means[kSin];
    const double cc = means[kCosCos] - cos * cos, ss = 1 - means[kCosCos] - sin * sin;
    const double cs = means[kCosSin] - cos * sin;
    const double with_cos = means[first + 1] - means[first] * cos;
    const double with_sin = means[first + 2] - means[first] * sin;
    return std::complex(with_cos * ss - with_sin * cs, with_cos * cs - with_sin * cc) /
           (cc * ss - cs * cs);
  }

  [[nodiscard]] AnalysisResult derive(BlockSums::Means means) const {
    const std::string of_stress = pressure_label(units_, dimension_);
    const std::complex strain = harmonic(means, kStrain);
    const std::complex modulus = harmonic(means, kStress) / strain;
    AnalysisResult result{
        {{"phase", "part of the period"},
         {"strain", "shear strain"},
         {"stress", "shear stress", of_stress}},
        {{"storage_modulus", "storage modulus", of_stress, {modulus.real()}},
         {"loss_modulus", "loss modulus", of_stress, {modulus.imag()}},
         {"amplitude", "strain amplitude", "", {std::abs(strain)}},
         {"angular_frequency", "angular frequency", unit({.time = -1}), {kTurn / period_}}}};
    for (int bin = 0; bin < kBins; ++bin) {
      const double* sum = &means[kLoop + 3 * bin];
      result.columns[0].data.push_back((bin + 0.5) / kBins);
      for (int k = 1; k < 3; ++k)
        result.columns[k].data.push_back(sum[0] > 0 ? sum[k] / sum[0] : kUnknown);
    }
    return result;
  }

  int tilt_;
  double period_;
  double first_time_ = 0;
  double last_time_ = 0;
  BlockSums sums_;
};

}  // namespace

AnalysisStyle moduli_style() {
  return {"moduli",       "Storage and loss moduli", {"period"}, 5, read_analysis<Moduli>,
          Spacing::kEven, Loading::kOscillation};
}

}  // namespace loup
