#include "observables/wave_sums.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/buffer.hpp"
#include "core/interruption.hpp"
#include "parallel/simd.hpp"

namespace loup {
namespace {

/// So many particles are taken side by side.
constexpr std::size_t kSideBySide = 16;

/// exp(i angle) for each of them. std::complex would check every product for infinities.
struct Phases {
  std::array<double, kSideBySide> cos, sin;
};

LOUP_VECTORISED void turn(Phases& __restrict phases, const Phases& __restrict by) {
  for (std::size_t p = 0; p < kSideBySide; ++p) {
    const double cos = phases.cos[p] * by.cos[p] - phases.sin[p] * by.sin[p];
    phases.sin[p] = phases.cos[p] * by.sin[p] + phases.sin[p] * by.cos[p];
    phases.cos[p] = cos;
  }
}

/// Writes `once` to the power of each of the rising `numbers`, times `first`.
void find_powers(const Phases& once, Phases first, std::span<const std::int32_t> numbers,
                 Phases* powers) {
  std::array<Phases, 32> doubled;  // to the powers 1, 2, 4 and so on
  doubled[0] = once;
  for (int bit = 1; numbers.back() >> bit != 0; ++bit)
    turn(doubled[bit] = doubled[bit - 1], doubled[bit - 1]);
  std::int32_t reached = 0;
  for (const std::int32_t number : numbers) {
    for (std::uint32_t gap = number - reached; gap != 0; gap &= gap - 1)
      turn(first, doubled[std::countr_zero(gap)]);
    *powers++ = first;
    reached = number;
  }
}

LOUP_VECTORISED void add_products(const Phases* powers,
                                  std::span<const std::array<std::uint32_t, 3>> places,
                                  const std::array<double, 3>* signs, ExactTerms exact,
                                  double* sums) {
  for (const auto& place : places) {
    const Phases &x = powers[place[0]], &y = powers[place[1]], &z = powers[place[2]];
    const std::array<double, 3> sign = *signs++;
    double cos = 0, sin = 0;
    // The terms are exact, so the compiler may add them in any order.
#pragma omp simd reduction(+ : cos, sin)
    for (std::size_t p = 0; p < kSideBySide; ++p) {
      const double x_sin = sign[0] * x.sin[p], y_sin = sign[1] * y.sin[p];
      const double z_sin = sign[2] * z.sin[p];
      const double xy_cos = x.cos[p] * y.cos[p] - x_sin * y_sin;
      const double xy_sin = x.cos[p] * y_sin + x_sin * y.cos[p];
      cos += exact(xy_cos * z.cos[p] - xy_sin * z_sin);
      sin += exact(xy_cos * z_sin + xy_sin * z.cos[p]);
    }
    *sums++ += cos;
    *sums++ += sin;
  }
}

}  // namespace

WaveSums::WaveSums(const Box& box, std::span<const Wave> waves)
    : cell_(box.periodic_cell()), places_(waves.size()), signs_(waves.size()) {
  std::size_t first = 0;
  for (int k = 0; k < 3; first += numbers_[k++].size()) {
    std::vector<std::int32_t>& numbers = numbers_[k] = {0};
    for (const Wave& wave : waves) numbers.push_back(std::abs(wave[k]));
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    for (std::size_t w = 0; w < waves.size(); ++w) {
      places_[w][k] =
          first + (std::ranges::lower_bound(numbers, std::abs(waves[w][k])) - numbers.begin());
      signs_[w][k] = waves[w][k] < 0 ? -1 : 1;
    }
  }
}

double WaveSums::working_bytes(double waves) { return 3 * sizeof(Phases) * waves; }

void WaveSums::add(std::span<const Vec3> positions, const ExactTerms& exact, double* sums) const {
  if (positions.empty()) return;
  AlignedBuffer<Phases> powers;
  powers.reset(numbers_[0].size() + numbers_[1].size() + numbers_[2].size());
  for (std::size_t first = 0; first < positions.size(); first += kSideBySide) {
    check_interruption(kSideBySide * places_.size());
    const std::size_t count = std::min(kSideBySide, positions.size() - first);
    Phases* next = powers.data();
    for (int k = 0; k < 3; next += numbers_[k++].size()) {
      Phases once{}, one{};  // places without a particle stay zero, and add nothing
      for (std::size_t p = 0; p < count; ++p) {
        one.cos[p] = 1;
        if (numbers_[k].back() == 0) continue;
        const double angle = 2 * std::numbers::pi * cell_.solve(positions[first + p])[k];
        once.cos[p] = std::cos(angle);
        once.sin[p] = std::sin(angle);
      }
      find_powers(once, one, numbers_[k], next);
    }
    add_products(powers.data(), places_, signs_.data(), exact, sums);
  }
}

}  // namespace loup
