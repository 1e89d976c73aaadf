#include "particles/clusters.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "parallel/simd.hpp"

namespace loup {
namespace {

/// The whole number near `wanted`, from 1 to `most`. A flat block gives 0/0, which counts as 1.
std::size_t pieces(double wanted, std::size_t most) {
  return wanted > 1 ? std::lround(std::min(wanted, static_cast<double>(most))) : 1;
}

/// The time in which the fastest particle moves by `lead`.
double lead_time(std::span<const Particle> particles, double lead) {
  double fastest2 = 0;
  for (const Particle& particle : particles) {
    fastest2 = std::max(fastest2, dot(particle.velocity, particle.velocity));
  }
  return fastest2 > 0 ? lead / std::sqrt(fastest2) : 0;
}

struct Shape {
  float middle;
  float half_width;
  float spread;
};

/// Shifts some places so that the middle of their range is 0, and describes them.
LOUP_VECTORISED Shape centre_places(Buffer<float>& places) {
  // The first place is 0, like the spare room. A fixed number of partial results makes every SIMD
  // target add in the same order.
  constexpr std::size_t kParts = 8;
  std::array<float, kParts> low{}, high{}, sum{}, squares{};
  float* values = places.data();
  const std::size_t count = places.size();
  for (std::size_t first = 0; first < count; first += kParts) {
#pragma omp simd
    for (std::size_t n = 0; n < kParts; ++n) {
      const float value = values[first + n];
      low[n] = value < low[n] ? value : low[n];
      high[n] = value > high[n] ? value : high[n];
      sum[n] += value;
      squares[n] += value * value;
    }
  }
  const float lowest = std::ranges::min(low), highest = std::ranges::max(high);
  const float middle = (lowest + highest) / 2;
  for (std::size_t p = 0; p < count; ++p) values[p] -= middle;
  const auto mean_of = [&](const std::array<float, kParts>& parts) {
    return std::accumulate(parts.begin(), parts.end(), 0.F) / static_cast<float>(count);
  };
  return {middle, std::max(highest - middle, middle - lowest),
          std::sqrt(std::max(0.F, mean_of(squares) - mean_of(sum) * mean_of(sum)))};
}

/// Finds each particle's reference, `ahead` in time, and the block's centre and shape from these.
void find_places(Block& block, std::span<const Particle> particles, double ahead,
                 std::array<Buffer<float>, 3>& places) {
  const Vec3 first = particles[0].position + ahead * particles[0].velocity;
  for (Buffer<float>& along : places) along.reset(particles.size());
  for (std::size_t p = 0; p < particles.size(); ++p) {
    const Vec3 offset = particles[p].position + ahead * particles[p].velocity - first;
    for (int k = 0; k < 3; ++k) places[k][p] = static_cast<float>(offset[k]);
  }
  for (int k = 0; k < 3; ++k) {
    const Shape shape = centre_places(places[k]);
    block.centre[k] = first[k] + shape.middle;
    block.half_extent[k] = shape.half_width;
    block.spread[k] = shape.spread;
  }
  block.carried_centre = block.centre;
}

}  // namespace

void Tiling::cut(const Block& block, std::span<const std::uint32_t> bounds,
                 std::size_t cluster_size) {
  // Columns run along the longest axis, which is also never the flat one in two dimensions.
  axes = {0, 1, 2};
  std::sort(axes.begin(), axes.end(), [&](int a, int b) {
    return std::pair(block.spread[a], a) < std::pair(block.spread[b], b);
  });
  const double across = block.spread[axes[0]] / block.spread[axes[1]];
  const double along = block.spread[axes[1]] / block.spread[axes[2]];
  classes.assign(1, 0);
  slabs.assign(1, 0);
  columns.assign(1, 0);
  for (std::size_t c = 0; c + 1 < bounds.size(); ++c) {
    const std::size_t clusters = divide_up(bounds[c + 1] - bounds[c], cluster_size);
    const std::size_t slab_count =
        pieces(std::cbrt(static_cast<double>(clusters) * across * across * along), clusters);
    for (std::size_t slab = 1; clusters > 0 && slab <= slab_count; ++slab) {
      const std::size_t first = slabs.back();
      const std::size_t size = classes.back() + clusters * slab / slab_count - first;
      const std::size_t column_count = pieces(std::sqrt(static_cast<double>(size) * along), size);
      for (std::size_t column = 1; column <= column_count; ++column) {
        columns.push_back(first + size * column / column_count);
      }
      slabs.push_back(first + size);
    }
    classes.push_back(slabs.back());
  }
}

void ClusterSorter::fill(Block& block, std::span<const Particle> particles,
                         const ClusterRule& rule) {
  const std::size_t count = particles.size();
  const SizeClasses& classes = rule.classes;
  block.reset(count);
  if (count == 0) return;
  std::span<const Particle> moving = particles;
  if (rule.flowing != nullptr) {
    relative_.assign(particles);
    for (Particle& particle : relative_)
      particle.velocity -= rule.flowing->flow_at(particle.position);
    moving = relative_;
  }
  find_places(block, moving, lead_time(moving, rule.lead), place_);
  SizeClasses::Bounds bounds{0, static_cast<std::uint32_t>(classes.count == 1 ? count : 0)};
  if (classes.count > 1) {
    for (const Particle& particle : particles) ++bounds[classes.of(particle.type) + 1];
    std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  }
  tiling_.cut(block, std::span(bounds).first(classes.count + 1), rule.cluster_size);

  // Sort each class, then each slab, then each column, each along its own axis. Meanwhile a
  // particle's slot counts as if each class were padded to whole clusters.
  const std::array levels{&tiling_.classes, &tiling_.slabs, &tiling_.columns};
  const int cluster_bits = std::countr_zero(rule.cluster_size);
  const auto first_slot = [&](std::size_t c) { return tiling_.classes[c] << cluster_bits; };
  order_.reset(count);
  slot_.reset(count);
  for (std::size_t p = 0; p < count; ++p) slot_[p] = first_slot(classes.of(particles[p].type));
  for (int level = 0; level < 3; ++level) {
    const std::vector<std::uint32_t>& groups = *levels[level];
    group_of_cluster_.clear();
    next_slot_.clear();
    for (std::uint32_t group = 0; group + 1 < groups.size(); ++group) {
      group_of_cluster_.resize(groups[group + 1], group);
      next_slot_.push_back(groups[group] << cluster_bits);
    }
    const int axis = tiling_.axes[level];
    const auto ranks = bins_.rank(place_[axis], static_cast<float>(block.half_extent[axis]));
    if (next_slot_.size() == 1) {  // with one group, the ranks are the slots
      std::ranges::copy(ranks, slot_.begin());
      continue;
    }
    for (std::uint32_t p = 0; p < count; ++p) order_[ranks[p]] = p;
    for (const std::uint32_t p : order_) {
      slot_[p] = next_slot_[group_of_cluster_[slot_[p] >> cluster_bits]]++;
    }
  }

  for (std::size_t p = 0; classes.count > 1 && p < count; ++p) {
    const std::size_t c = classes.of(particles[p].type);
    slot_[p] -= first_slot(c) - bounds[c];
  }

  for (Buffer<float>& reference : block.reference) reference.reset(count);
  for (std::uint32_t p = 0; p < count; ++p) order_[slot_[p]] = p;
  for (std::size_t slot = 0; slot < count; ++slot) {
    block.set(slot, particles[order_[slot]]);
    for (int k = 0; k < 3; ++k) block.reference[k][slot] = place_[k][order_[slot]];
  }
}

}  // namespace loup
