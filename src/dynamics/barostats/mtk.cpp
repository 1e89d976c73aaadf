#include <algorithm>

#include "dynamics/barostats/barostat.hpp"
#include "particles/domain.hpp"

namespace loup {
namespace {

class MtkBarostat final : public Barostat {
 public:
  using Barostat::Barostat;

 private:
  /// With this c, the phase space of the momenta shrinks as V^-(N + 1), however many degrees of
  /// freedom they have. The volume then gets the weight V^N.
  [[nodiscard]] double volume_coupling(const BathContext& context) const override {
    return (context.free_particles + 1) / std::max(1.0, context.freedom) -
           1.0 / context.domain.box().dimension;
  }
  [[nodiscard]] Axes coupled_axes() const override { return kAllAxes; }
  [[nodiscard]] Triangular load(const Box& /*box*/, const Triangular& pressure) const override {
    return pressure;
  }
  [[nodiscard]] double energy_of_masses(double thermal_energy) const override {
    return thermal_energy;
  }
  double energy_of_chain(double thermal_energy, bool /*opens_step*/) override {
    return thermal_energy;
  }

  /// Linked axes have one degree of freedom between them.
  [[nodiscard]] std::array<double, 2> freedom_and_weight(int /*dimension*/) const override {
    const double freedom = count_of(settings.axes) + count_of(settings.tilts) -
                           std::max(0.0, count_of(linked_axes()) - 1);
    return {freedom, freedom};
  }
};

}  // namespace

std::shared_ptr<Barostat> make_mtk_barostat(Barostat::Settings settings) {
  return std::make_shared<MtkBarostat>(std::move(settings));
}

}  // namespace loup
