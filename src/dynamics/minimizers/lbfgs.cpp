#include <array>
#include <deque>

#include "core/archive_items.hpp"
#include "dynamics/minimizers/line_search.hpp"

namespace loup {
namespace {

/// The limited-memory BFGS method (Nocedal 1980). It remembers the last few moves s, and the
/// changes y of the gradient that they caused, and from these estimates the inverse Hessian.
///
/// Its two loops run on the dot products of these vectors, and give the direction as weights for
/// them (Chen, Wang and Zhou 2014). So a step needs one global sum, and not two for each move.
class Lbfgs final : public LineSearch {
 public:
  explicit Lbfgs(const Mechanics& mechanics) : LineSearch(mechanics) {
    for (std::size_t slot = 0; slot < kMemory; ++slot) {
      s_.emplace_back(domain);
      y_.emplace_back(domain);
    }
  }

 private:
  static constexpr std::size_t kMemory = kLbfgsMemory;
  using Numbers = std::array<double, kMemory>;  // for each slot

  std::optional<double> choose_direction(double last_length) override {
    if (last_length == 0) slots_.clear();
    Numbers s_f{}, y_f{};  // the dot products with the forces
    if (last_length > 0) remember(last_length, s_f, y_f);
    Combination direction{&direction_, {{1, &force_}}};
    if (!slots_.empty()) direction.terms = two_loops(s_f, y_f);
    combine(domain, std::array{direction, Combination{&last_force_, {{1, &force_}}}});
    return slots_.empty() ? std::nullopt : std::optional(1.0);
  }

  /// Puts the last move into the oldest slot, and finds all the dot products that are new.
  void remember(double last_length, Numbers& s_f, Numbers& y_f) {
    const std::size_t newest = slots_.empty() ? 0 : (slots_.back() + 1) % kMemory;
    std::erase(slots_, newest);
    slots_.push_back(newest);
    combine(domain, std::array{Combination{&s_[newest], {{last_length, &direction_}}},
                               Combination{&y_[newest], {{1, &last_force_}, {-1, &force_}}}});
    std::vector<std::array<SearchVector*, 2>> pairs;
    for (const std::size_t slot : slots_) {
      for (SearchVector* vector : {&s_[slot], &y_[slot]})
        pairs.insert(pairs.end(), {{vector, &force_}, {vector, &y_[newest]}});
    }
    const std::vector<double> dots = dot_products(domain, pairs);
    auto next = dots.begin();
    for (const std::size_t slot : slots_) {
      s_f[slot] = *next++;
      s_y_[slot][newest] = *next++;
      y_f[slot] = *next++;
      y_y_[slot][newest] = y_y_[newest][slot] = *next++;
    }
    // A move along which the energy curves downwards would make the estimate indefinite.
    if (!(s_y_[newest][newest] > 0)) slots_.pop_back();
  }

  /// The estimate of the inverse Hessian, times the forces.
  std::vector<Combination::Term> two_loops(const Numbers& s_f, const Numbers& y_f) {
    Numbers alpha{}, of_s{};
    for (std::size_t i = slots_.size(); i-- > 0;) {
      const std::size_t slot = slots_[i];
      double s_q = s_f[slot];  // q is the forces, minus alpha y of all later moves
      for (std::size_t j = i + 1; j < slots_.size(); ++j)
        s_q -= alpha[slots_[j]] * s_y_[slot][slots_[j]];
      alpha[slot] = s_q / s_y_[slot][slot];
    }
    const std::size_t newest = slots_.back();
    const double scale = s_y_[newest][newest] / y_y_[newest][newest];
    std::vector<Combination::Term> terms{{scale, &force_}};
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const std::size_t slot = slots_[i];
      double y_r = scale * y_f[slot];  // r is scale times q, plus the parts of s of earlier moves
      for (std::size_t j = 0; j < slots_.size(); ++j) {
        const std::size_t other = slots_[j];
        y_r -= scale * alpha[other] * y_y_[slot][other];
        if (j < i) y_r += of_s[other] * s_y_[other][slot];
      }
      of_s[slot] = alpha[slot] - y_r / s_y_[slot][slot];
      terms.insert(terms.end(), {{of_s[slot], &s_[slot]}, {-scale * alpha[slot], &y_[slot]}});
    }
    return terms;
  }

  /// The first length is usually good enough, so most steps evaluate the forces once.
  [[nodiscard]] double slope_ratio() const override { return 0.9; }

  void own_state(Archive& archive) override {
    archive_items(archive, slots_, s_y_, y_y_);
    for (SearchVector& move : s_) move.state(archive, "move");
    for (SearchVector& change : y_) change.state(archive, "change");
  }

  std::deque<SearchVector> s_, y_;
  std::vector<std::uint64_t> slots_;            // those in use, from the oldest to the newest
  std::array<Numbers, kMemory> s_y_{}, y_y_{};  // the first only for an s that is not after its y
};

}  // namespace

std::unique_ptr<Integrator> make_lbfgs(const Mechanics& mechanics) {
  return std::make_unique<Lbfgs>(mechanics);
}

}  // namespace loup
