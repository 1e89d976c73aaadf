#include "dynamics/streaming.hpp"

#include <algorithm>

#include "dynamics/moments.hpp"
#include "particles/members.hpp"
#include "particles/vector_loops.hpp"

namespace loup {

std::size_t Streaming::bin_of(const Domain& domain, const Block& block, std::size_t k) const {
  const Vec3 fractions = domain.box().fractions(domain.wrapped(block, k).position);
  std::size_t bin = 0;
  for (int axis = 2; axis >= 0; --axis) {
    const double count = bins[axis];
    bin = bin * bins[axis] +
          static_cast<std::size_t>(std::clamp(fractions[axis] * count, 0.0, count - 1));
  }
  return bin;
}

StreamField::StreamField(const Streaming& streaming, const Domain& domain, const Group& group)
    : streaming_(streaming), domain_(domain), means_(streaming.bin_count()) {
  if (streaming.kind != Streaming::Kind::kProfile) return;
  Members::carry(group, domain);
  const auto sums = domain.sum_blocks<SumVector>([&](const Block& block, int) {
    SumVector part(4 * means_.size());  // the momentum and the mass of each bin
    Members(group, domain, block).for_each([&](std::size_t k) {
      double* sum = &part[means_.size() > 1 ? 4 * streaming.bin_of(domain, block, k) : 0];
      const double mass = mass_of(domain, block, k);
      const Vec3 velocity = domain.wrapped_velocity(block, k);
      for (int axis = 0; axis < 3; ++axis) sum[axis] += mass * velocity[axis];
      sum[3] += mass;
    });
    return part;
  });
  for (std::size_t bin = 0; 4 * bin < sums.size(); ++bin) {
    for (int axis = 0; axis < 3 && sums[4 * bin + 3] > 0; ++axis)
      means_[bin][axis] = streaming.axes[axis] ? sums[4 * bin + axis] / sums[4 * bin + 3] : 0;
  }
}

void StreamField::add(const Block& block, double sign, Vec3* velocities) const {
  if (streaming_.kind == Streaming::Kind::kBox) {
    const Box& box = domain_.box();
    return add_linear_field({box.origin, sign * box.flow.gradient, sign * box.flow.at_origin},
                            block.position, velocities);
  }
  for (std::size_t k = 0; k < block.size(); ++k) velocities[k] += sign * at(block, k);
}

}  // namespace loup
