#include <algorithm>
#include <array>

#include "dynamics/minimizers/line_search.hpp"

namespace loup {
namespace {

/// Conjugate gradients by the formula of Polak and Ribière (1969). With forces f, and f' and d' of
/// the step before, the direction is
///
///   d = f + max(0, f·(f - f') / f'·f') d'
///
/// Without the second term, it is steepest descent.
class ConjugateGradients final : public LineSearch {
 public:
  ConjugateGradients(const Mechanics& mechanics, bool is_steepest)
      : LineSearch(mechanics), is_steepest_(is_steepest) {}

 private:
  std::optional<double> choose_direction(double last_length) override {
    Combination direction{&direction_, {{1, &force_}}};
    if (last_length > 0 && !is_steepest_) {
      const std::array<std::array<SearchVector*, 2>, 3> pairs{
          {{&force_, &force_}, {&force_, &last_force_}, {&last_force_, &last_force_}}};
      const std::vector<double> dots = dot_products(domain, pairs);
      direction.terms = {{std::max(0.0, (dots[0] - dots[1]) / dots[2]), &direction_}, {1, &force_}};
    }
    combine(domain, std::array{direction, Combination{&last_force_, {{1, &force_}}}});
    return {};
  }

  /// The directions stay conjugate only if each search is nearly exact.
  [[nodiscard]] double slope_ratio() const override { return 0.1; }

  bool is_steepest_;
};

}  // namespace

std::unique_ptr<Integrator> make_conjugate_gradients(const Mechanics& mechanics) {
  return std::make_unique<ConjugateGradients>(mechanics, false);
}

std::unique_ptr<Integrator> make_steepest_descent(const Mechanics& mechanics) {
  return std::make_unique<ConjugateGradients>(mechanics, true);
}

}  // namespace loup
