#include "forces/bond_forces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "loup/error.hpp"
#include "neighbors/slices.hpp"

namespace loup {

BondForces::BondForces(Domain& domain, std::vector<BondCoeff> coeffs)
    : domain_(domain), coeffs_(std::move(coeffs)) {
  for (const BondCoeff& coeff : coeffs_) {
    const auto* style = std::ranges::find(kBondStyles, coeff.style, &BondStyle::name);
    styles_.push_back(style != kBondStyles.end() ? *style : BondStyle{});
  }
  std::vector<Vec3> start;
  if (std::ranges::any_of(
          coeffs_, [](const BondCoeff& coeff) { return !coeff.style.empty() && !coeff.length; })) {
    start = ranks::gather(slice_of_values<Vec3>(
        domain, [](const Block& block, std::size_t k) { return block.position[k]; }));
  }
  std::vector<ParticlePair> pairs;
  for (const auto& [ends, type] : domain.topology().bonds) {
    if (type >= std::ssize(coeffs_) || coeffs_[type].style.empty()) continue;
    domain.track_places();
    pairs.push_back(ends);
    const std::optional<double>& length = coeffs_[type].length;
    springs_.push_back(
        {length ? *length : norm(domain.box().nearest_image(start[ends[0]] - start[ends[1]])),
         type});
  }
  for (const Spring& spring : springs_) longest_ = std::max(longest_, spring.length);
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

void BondForces::require_room() const {
  const Box& box = domain_.box();
  for (int k = 0; k < 3; ++k) {
    if (!box.periodic[k] || box.edges[k] > 2 * longest_) continue;
    throw RunError(
        fmt::format("a bond of length {:g} needs a periodic box more than twice as long, but along "
                    "{} it is {:g}",
                    longest_, kAxisNames[k], box.edges[k]));
  }
}

void BondForces::send_positions() {
  require_room();
  if (std::exchange(arrangement_, domain_.arrangement()) != domain_.arrangement()) {
    lists_.resize(domain_.blocks().size());
    domain_.for_each_block([&](const Block& block, int) { list_ends(block); });
    std::vector<FarPartners::End> far_ends;
    for (const List& list : lists_)
      far_ends.insert(far_ends.end(), list.far_ends.begin(), list.far_ends.end());
    far_partners_.introduce(std::move(far_ends));
  }
  far_partners_.start();
}

void BondForces::list_ends(const Block& block) {
  List& list = lists_[block.slot];
  std::size_t count = 0;
  for (const std::int64_t index : block.index) count += graph_.of(index).size();
  list.ends.resize(count);
  list.far_ends.clear();
  End* end = list.ends.data();
  for (std::size_t k = 0; k < block.size(); ++k) {
    for (const auto& [partner, number] : graph_.of(block.index[k])) {
      *end = {domain_.holds(partner) ? &domain_.place(partner).position() : nullptr,
              springs_[number], k};
      if (end->partner == nullptr)
        list.far_ends.push_back({number, &block.position[k], &end->partner});
      ++end;
    }
  }
}

void BondForces::add(const Block& block, std::span<Vec3> forces, BondMeasures* measures) {
  const Box box = domain_.box();
  for (const End& end : lists_[block.slot].ends) {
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

void BondForces::add_shares(SharesByBlock& shares) const {
  if (empty()) return;
  domain_.for_each_block([&](const Block& block, int) {
    for (const End& end : lists_[block.slot].ends) {
      const auto [length, type] = end.spring;
      const Vec3 apart = domain_.box().nearest_image(block.position[end.particle] - *end.partner);
      const double r2 = dot(apart, apart);
      shares[block.slot][end.particle].add(
          styles_[type].energy(coeffs_[type], length, r2) / 2, apart,
          styles_[type].force_over_r(coeffs_[type], length, r2) / 2);
    }
  });
}

void BondForces::report_break(const Block& block, const End& end, double distance) const {
  const std::int64_t index = block.index[end.particle];
  const std::vector<End>& ends = lists_[block.slot].ends;
  const BondGraph::Link* link =
      &graph_.of(index)[&end - &*std::ranges::find(ends, end.particle, &End::particle)];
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
