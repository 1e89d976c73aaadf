#include "observables/displacements.hpp"
#include "observables/green_kubo.hpp"

namespace loup {
namespace {

/// The velocity autocorrelation along one axis, whose integral is the diffusion coefficient.
class Vacf final : public GreenKubo {
 public:
  Vacf(Options& options, const AnalysisSetup& setup)
      : GreenKubo(options, setup,
                  {"diffusion",
                   "diffusion coefficient",
                   {.length = 2, .time = -1},
                   "velocity autocorrelation"}),
        removes_drift_(options.flag("remove_drift", true)),
        members_(setup.group, setup.topology.size()) {
    correlator_.share_among_ranks(members_.part(dimension_));
  }

  [[nodiscard]] Needs needs() const override {
    return {.velocities = true, .mass_ratios = removes_drift_};
  }

  void add(const Sample& sample, Team& team) override {
    const std::vector<Vec3> velocity = velocity_slice(*sample.particles);
    const Vec3 drift = removes_drift_ ? mass_weighted(sample.topology, velocity, team) : Vec3();
    values_.resize(dimension_ * members_.size());
    team.for_each_piece(members_.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t m = begin; m < end; ++m)
        std::copy_n((velocity[members_[m]] - drift).begin(), dimension_, &values_[dimension_ * m]);
    });
    correlator_.add(sample.time, values_, team);
  }

  /// Beside the correlator, it holds the latest velocities.
  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    const double width = dimension_ * group_size();
    return correlator_.footprint(width, sampling, sizeof(double) * width);
  }

 private:
  [[nodiscard]] double factor(Correlator::Means /*means*/) const override {
    return 1 / (dimension_ * group_size());
  }

  bool removes_drift_;
  MemberSlice members_;
  std::vector<double> values_;
};

}  // namespace

AnalysisStyle vacf_style() {
  return {
      "vacf", "Velocity autocorrelation", {"group", "remove_drift", "points", "max_lag", "window"},
      5,      read_analysis<Vacf>,        Spacing::kEven};
}

}  // namespace loup
