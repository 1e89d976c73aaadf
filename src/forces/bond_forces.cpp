#include "forces/bond_forces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "loup/error.hpp"

namespace loup {

BondForces::BondForces(Domain& domain, std::vector<BondCoeff> coeffs)
    : domain_(domain), coeffs_(std::move(coeffs)) {
  for (const BondCoeff& coeff : coeffs_) {
    const auto* style = std::ranges::find(kBondStyles, coeff.style, &BondStyle::name);
    styles_.push_back(style != kBondStyles.end() ? *style : BondStyle{});
  }
  std::vector<ParticlePair> pairs;
  for (const auto& [ends, type] : domain.topology().bonds) {
    if (type >= std::ssize(coeffs_) || coeffs_[type].style.empty()) continue;
    domain.track_places();
    pairs.push_back(ends);
    springs_.push_back(
        {coeffs_[type].length.value_or(norm(domain.separation(ends[0], ends[1]))), type});
  }
  graph_ = BondGraph(pairs, domain.topology().size());
}

std::vector<double> BondForces::lengths() const {
  std::vector<double> lengths;
  auto spring = springs_.begin();
  for (const Bond& bond : domain_.topology().bonds) {
    const bool has_force = spring != springs_.end() && spring->type == bond.type;
    lengths.push_back(has_force ? (spring++)->length : 0);
  }
  return lengths;
}

const std::vector<BondForces::End>& BondForces::ends_in(const Block& block) {
  List& list = lists_[block.slot];
  if (std::exchange(list.arrangement, domain_.arrangement()) == domain_.arrangement())
    return list.ends;
  list.ends.clear();
  for (std::size_t k = 0; k < block.size(); ++k) {
    for (const auto& [partner, number] : graph_.of(block.index[k])) {
      list.ends.push_back({&domain_.place(partner).position(), springs_[number], k});
    }
  }
  return list.ends;
}

void BondForces::add(const Block& block, std::span<Vec3> forces, BondMeasures* measures) {
  const Box box = domain_.box();
  for (const End& end : ends_in(block)) {
    const auto [length, type] = end.spring;
    const Vec3 apart = box.nearest_image(block.position[end.particle] - *end.partner);
    const double r2 = dot(apart, apart);
    const double force_over_r = styles_[type].force_over_r(coeffs_[type], length, r2);
    if (!std::isfinite(force_over_r)) report_break(block, end, std::sqrt(r2));
    forces[end.particle] += force_over_r * apart;
    if (measures == nullptr) continue;
    measures->sums.add(styles_[type].energy(coeffs_[type], length, r2) / 2, apart,
                       force_over_r / 2);
    measures->mean_length += std::sqrt(r2) / static_cast<double>(2 * springs_.size());
  }
}

void BondForces::add_shares(std::span<ParticleShare> shares) const {
  if (empty()) return;
  domain_.for_each_block([&](const Block& block, int) {
    for (const End& end : lists_[block.slot].ends) {
      const auto [length, type] = end.spring;
      const Vec3 apart = domain_.box().nearest_image(block.position[end.particle] - *end.partner);
      const double r2 = dot(apart, apart);
      shares[block.index[end.particle]].add(
          styles_[type].energy(coeffs_[type], length, r2) / 2, apart,
          styles_[type].force_over_r(coeffs_[type], length, r2) / 2);
    }
  });
}

void BondForces::report_break(const Block& block, const End& end, double distance) const {
  const std::int64_t index = block.index[end.particle];
  const auto links = graph_.of(index);
  const auto link = std::ranges::find_if(links, [&](const BondGraph::Link& candidate) {
    return &domain_.place(candidate.partner).position() == end.partner;
  });
  const auto& id = domain_.topology().id;
  throw RunError(fmt::format(
      "the {} bond between particles {} and {} is {}: they are {:.6g} apart, and its length is "
      "{:g}. "
      "The likely cause is a time step that is too large, or a start state with overlaps or long "
      "bonds",
      coeffs_[end.spring.type].style, id[std::min(index, link->partner)],
      id[std::max(index, link->partner)],
      distance < end.spring.length ? "crushed" : "overstretched", distance, end.spring.length));
}

}  // namespace loup
