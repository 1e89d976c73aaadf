#include <fmt/format.h>

#include <cmath>

#include "core/archive_items.hpp"
#include "core/machine.hpp"
#include "observables/analysis.hpp"

namespace loup {
namespace {

/// The elastic constants of a minimum: the derivatives of the stress with respect to the six
/// strains, by central differences. The particles relax after each strain, so the constants include
/// the softening by non-affine moves.
class ElasticConstants final : public Analysis {
 public:
  ElasticConstants(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        strain_(options.number("strain", 1e-6, 1e-9, 0.01)),
        particles_(static_cast<double>(setup.topology.size())) {}

  [[nodiscard]] Needs needs() const override { return {.thermo = true, .minimizer = true}; }

  void add(const Sample& sample, Team& /*team*/) override {
    const StrainResponse respond = sample.make_strain_response();
    const Tensor rest = respond({}).relaxed;
    Slopes relaxed{}, affine{};
    bool has_converged = true;
    for (const int part : parts()) {
      for (int side = 0; side < 2; ++side) {
        Triangular growth;
        growth[part] = side == 0 ? strain_ : -strain_;
        const StrainedPressures found = respond(growth);
        relaxed[side][part] = slope(found.relaxed, rest, part, growth[part]);
        affine[side][part] = slope(found.affine, rest, part, growth[part]);
        has_converged &= found.has_converged;
      }
    }
    relaxed_ = relaxed;
    affine_ = affine;
    has_converged_ = has_converged;
  }

  [[nodiscard]] AnalysisResult result() const override {
    AnalysisResult result;
    // The error is half the difference between a stretch and a squeeze.
    const auto add = [&](std::string name, std::string label, const Slopes& slopes,
                         const auto& of) {
      const double up = of(slopes[0]), down = of(slopes[1]);
      result.values.push_back({.name = std::move(name),
                               .label = std::move(label),
                               .units = pressure_label(units_, dimension_),
                               .data = {(up + down) / 2},
                               .error = {std::abs(up - down) / 2}});
    };
    const auto bulk = [this](const Matrix& c) { return bulk_modulus(c); };
    const auto shear = [this](const Matrix& c) { return shear_modulus(c); };
    add("bulk_modulus", "bulk modulus", relaxed_, bulk);
    add("shear_modulus", "shear modulus", relaxed_, shear);
    add("affine_bulk_modulus", "bulk modulus without relaxation", affine_, bulk);
    add("affine_shear_modulus", "shear modulus without relaxation", affine_, shear);
    for (const int i : parts()) {
      for (const int j : parts()) {
        if (kVoigt[j] < kVoigt[i]) continue;
        add(fmt::format("c{}{}", kVoigt[i], kVoigt[j]), fmt::format("C{}{}", kVoigt[i], kVoigt[j]),
            relaxed_, [&](const Matrix& c) { return (c[i][j] + c[j][i]) / 2; });
      }
    }

    double largest = 0, worst = 0;
    for (const Quantity& value : result.values) {
      largest = std::max(largest, std::abs(value.data[0]));
      worst = std::max(worst, value.error[0]);
    }
    if (!has_converged_) {
      result.note = "a strained copy has not reached its minimum, so the constants are uncertain";
    } else if (!(worst <= std::max(1e-3, 30 * strain_) * largest)) {
      result.note =
          "the stress is not linear in this strain: a pair has crossed a cutoff at which the force "
          "jumps, or the solid has yielded. Use a smooth cutoff, or a lower strain";
    }
    for (Quantity& value : result.values) value.settled = result.note.empty();
    return result;
  }

  void state(Archive& archive) override {
    archive_items(archive, relaxed_, affine_, has_converged_);
  }

  /// A second engine, with the vectors of L-BFGS.
  [[nodiscard]] Footprint footprint(const Sampling& /*sampling*/) const override {
    return {0, (2 * kRunBytesPerParticle + 17 * sizeof(Vec3)) * particles_};
  }

 private:
  using Matrix = std::array<Tensor, 6>;  // for each strain, the slopes of the stress
  using Slopes = std::array<Matrix, 2>;  // for a positive strain, and for a negative one

  /// Voigt's number for each part of a Tensor.
  static constexpr std::array kVoigt{1, 2, 3, 6, 5, 4};

  [[nodiscard]] std::vector<int> parts() const {
    return dimension_ == 3 ? std::vector{0, 1, 2, 5, 4, 3} : std::vector{0, 1, 3};
  }

  /// A tilt is a pure shear and a rotation by half its angle. That turns the stress of the solid at
  /// rest, which has nothing to do with its stiffness, and so is taken out.
  static Tensor slope(const Tensor& pressure, const Tensor& rest, int part, double strain) {
    const auto place = [](int a, int b) { return a == b ? a : a + b + 2; };
    Tensor found;
    for (int k = 0; k < 6; ++k) found[k] = (rest[k] - pressure[k]) / strain;
    if (part < 3) return found;
    const auto [a, b] = kTiltAxes[part - 3];
    const int c = 3 - a - b;
    found[a] += rest[part];
    found[b] -= rest[part];
    found[part] += (rest[b] - rest[a]) / 2;
    found[place(a, c)] += rest[place(b, c)] / 2;
    found[place(b, c)] -= rest[place(a, c)] / 2;
    return found;
  }

  // These two are Voigt's averages over all directions.
  [[nodiscard]] double bulk_modulus(const Matrix& c) const {
    double sum = 0;
    for (int i = 0; i < dimension_; ++i) {
      for (int j = 0; j < dimension_; ++j) sum += c[i][j];
    }
    return sum / (dimension_ * dimension_);
  }
  [[nodiscard]] double shear_modulus(const Matrix& c) const {
    double sum = -dimension_ * bulk_modulus(c);
    for (const int part : parts()) sum += (part < 3 ? 1 : 2) * c[part][part];
    return sum / (dimension_ == 3 ? 10 : 4);
  }

  double strain_;
  double particles_;
  Slopes relaxed_{}, affine_{};
  bool has_converged_ = true;
};

}  // namespace

AnalysisStyle elastic_constants_style() {
  return {"elastic-constants", "Elastic constants", {"strain"}, 1, read_analysis<ElasticConstants>,
          Spacing::kAny,       Loading::kMinimum};
}

}  // namespace loup
