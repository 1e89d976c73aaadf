#include "simulation/strained_copies.hpp"

#include <memory>

#include "simulation/minimized_copy.hpp"

namespace loup {
namespace {

class StrainedCopies {
 public:
  /// Rounding leaves about a hundredth of this tolerance in a large box.
  explicit StrainedCopies(Engine& engine) : copy_(engine, {.style = "lbfgs", .tolerance = 1e-10}) {
    relax();
    rest_box_ = copy_.system().box;
    rest_positions_ = copy_.system().position;
  }

  StrainedPressures strain(const Triangular& growth) {
    System& system = copy_.system();
    system.box = rest_box_;
    const AffineMap map = system.box.stretch(rest_box_.origin, growth);
    std::ranges::transform(rest_positions_, system.position.begin(), map);
    return relax();
  }

 private:
  StrainedPressures relax() {
    Engine& engine = copy_.start();
    StrainedPressures found{.affine = engine.thermo().pressure_tensor};
    found.has_converged = copy_.minimize();
    found.relaxed = engine.thermo().pressure_tensor;
    return found;
  }

  MinimizedCopy copy_;
  Box rest_box_;
  std::vector<Vec3> rest_positions_;
};

}  // namespace

StrainResponse make_strain_response(Engine& engine) {
  return [copies = std::make_shared<StrainedCopies>(engine)](const Triangular& growth) {
    return copies->strain(growth);
  };
}

}  // namespace loup
