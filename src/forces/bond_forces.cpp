#include "forces/bond_forces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "loup/error.hpp"
#include "particles/carry.hpp"

namespace loup {

namespace {

constexpr double kMostOfBox = 0.49;

}  // namespace

BondForces::BondForces(Domain& domain, std::vector<BondCoeff> coeffs)
    : domain_(domain), coeffs_(std::move(coeffs)) {
  for (const BondCoeff& coeff : coeffs_) {
    const auto* style = std::ranges::find(kBondStyles, coeff.style, &BondStyle::name);
    styles_.push_back(style != kBondStyles.end() ? *style : BondStyle{});
  }
  if (std::ranges::any_of(coeffs_, &BondCoeff::lacks_length)) measure_start_lengths();
  const std::vector<Bond>& bonds = domain.topology().bonds;
  springs_ = ranks::total(
      std::ranges::count_if(bonds, [&](const Bond& bond) { return is_spring(bond.type); }));
  for (std::size_t bond = 0; bond < bonds.size(); ++bond)
    longest_ = std::max(longest_, length_of(bond));
  longest_ = ranks::max(longest_);
  if (!empty()) domain.track_places();
}

void BondForces::measure_start_lengths() {
  const Topology& topology = domain_.topology();
  const ranks::Slice own = ranks::slice_of(topology.size());
  const std::vector<Vec3> start = slice_of_values<Vec3>(
      domain_, [](const Block& block, std::size_t k) { return block.position[k]; });
  std::vector<std::int64_t> far_ends;
  for (const Bond& bond : topology.bonds) {
    std::ranges::copy_if(bond.ends, std::back_inserter(far_ends),
                         [&](std::int64_t end) { return !own.contains(end); });
  }
  ranks::Mail answers =
      ranks::ask_slices(topology.size(), far_ends,
                        [&](std::int64_t place, Message& to) { to.put(start[place - own.begin]); });
  const auto position_of = [&](std::int64_t end) {
    return own.contains(end) ? start[end - own.begin]
                             : answers[ranks::rank_with(end, topology.size())].take<Vec3>();
  };
  std::vector<double> lengths;
  lengths.reserve(topology.bonds.size());
  for (const Bond& bond : topology.bonds) {
    const Vec3 first = position_of(bond.ends[0]);  // answers come in the order of the questions
    lengths.push_back(norm(domain_.box().nearest_image(first - position_of(bond.ends[1]))));
  }
  start_lengths_ = std::make_shared<const std::vector<double>>(std::move(lengths));
}

double BondForces::length_of(std::size_t bond) const {
  const std::int64_t type = domain_.topology().bonds[bond].type;
  if (!is_spring(type)) return 0;
  const std::optional<double>& common = coeffs_[type].length;
  return common ? *common : (*start_lengths_)[bond];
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

void BondForces::start() {
  require_room();
  if (std::exchange(arrangement_, domain_.arrangement()) != domain_.arrangement()) {
    carry_bonds();
    lists_.resize(domain_.blocks().size());
    domain_.for_each_block([&](const Block& block, int) { list_ends(block); });
    std::vector<FarPartners::End> far_ends;
    for (const List& list : lists_)
      far_ends.insert(far_ends.end(), list.far_ends.begin(), list.far_ends.end());
    far_partners_.introduce(std::move(far_ends));
  }
  far_partners_.start();
}

void BondForces::carry_bonds() {
  link_column_ = carry_links(domain_);
  if (!start_lengths_) return;
  length_column_ = carry_lists<double>(domain_, start_lengths_, [this] {
    return lists_by_end<double>(domain_.topology(),
                                [&](std::size_t bond, int) { return (*start_lengths_)[bond]; });
  });
}

template <class Visit>
void BondForces::for_each_spring(const Block& block, const Visit& visit) const {
  Column& column = block.columns[link_column_];
  const Link* links = column.as<Link>();
  const double* lengths = start_lengths_ ? block.columns[length_column_].as<double>() : nullptr;
  for (std::uint32_t k = 0; k < block.size(); ++k) {
    for (std::size_t n = column.first[k]; n < column.first[k + 1]; ++n) {
      if (!is_spring(links[n].type)) continue;
      visit(k, links[n],
            coeffs_[links[n].type].length.value_or(lengths != nullptr ? lengths[n] : 0));
    }
  }
}

void BondForces::list_ends(const Block& block) {
  List& list = lists_[block.slot];
  list.ends.clear();
  list.ends.reserve(block.columns[link_column_].first[block.size()]);
  list.far_ends.clear();
  for_each_spring(block, [&](std::uint32_t k, const Link& link, double length) {
    const Domain::Place place = domain_.place(link.partner);
    End& end = list.ends.emplace_back(End{place.block != nullptr ? &place.position() : nullptr,
                                          length, static_cast<std::uint32_t>(link.type), k});
    if (end.partner == nullptr)
      list.far_ends.push_back({{block.index[k], link.partner}, &block.position[k], &end.partner});
  });
}

template <class Visit>
void BondForces::for_each_end(const Block& block, const Visit& visit) const {
  const Box box = domain_.box();
  BondBatch batch;
  std::array<Vec3, BondBatch::kRoom> apart;
  for (std::span<const End> ends = lists_[block.slot].ends; !ends.empty();
       ends = ends.subspan(batch.size)) {
    const std::uint32_t type = ends[0].type;
    std::size_t n = 0;
    for (; n < std::min(ends.size(), apart.size()) && ends[n].type == type; ++n) {
      const Vec3 separation =
          box.nearest_image(block.position[ends[n].particle] - *ends[n].partner);
      apart[n] = separation;
      batch.length[n] = ends[n].length;
      batch.r2[n] = dot(separation, separation);
    }
    batch.size = n;
    styles_[type].find_forces(coeffs_[type], batch);
    for (n = 0; n < batch.size; ++n) visit(ends[n], apart[n], batch.r2[n], batch.force_over_r[n]);
  }
}

void BondForces::collect(const Block& block, std::span<Vec3> forces) const {
  // A bond longer than half the box would silently switch to another periodic image of its partner.
  Vec3 reach;
  for (int k = 0; k < 3; ++k)
    reach[k] = domain_.box().periodic[k] ? kMostOfBox * domain_.box().edges[k] : HUGE_VAL;
  const double safe2 = std::pow(std::ranges::min(reach), 2);
  for_each_end(block, [&](const End& end, const Vec3& apart, double r2, double force_over_r) {
    if (!std::isfinite(force_over_r))
      report_break(block, end, std::sqrt(r2),
                   r2 < end.length * end.length ? "crushed" : "overstretched");
    for (int k = 0; r2 > safe2 && k < 3; ++k) {
      if (std::abs(apart[k]) > reach[k])
        report_break(block, end, std::sqrt(r2), "about to span half the periodic box");
    }
    forces[end.particle] += force_over_r * apart;
  });
}

BondMeasures BondForces::measures() const {
  if (empty()) return {};
  return domain_.sum_blocks<BondMeasures>([&](const Block& block, int) {
    BondMeasures part;
    for_each_end(block, [&](const End& end, const Vec3& apart, double r2, double force_over_r) {
      part.sums.add(energy(end, r2) / 2, apart, force_over_r / 2);
      part.mean_length += std::sqrt(r2) / static_cast<double>(2 * springs_);
    });
    return part;
  });
}

void BondForces::add_shares(SharesByBlock& shares) const {
  if (empty()) return;
  domain_.for_each_block([&](const Block& block, int) {
    for_each_end(block, [&](const End& end, const Vec3& apart, double r2, double force_over_r) {
      shares[block.slot][end.particle].add(energy(end, r2) / 2, apart, force_over_r / 2);
    });
  });
}

std::vector<FiniteBond> BondForces::finite_bonds(const Block& block) const {
  std::vector<FiniteBond> found;
  if (empty() || std::ranges::none_of(styles_, &BondStyle::is_finite)) return found;
  for_each_end(block, [&](const End& end, const Vec3& apart, double, double) {
    if (styles_[end.type].is_finite) found.push_back({end.particle, apart, end.length});
  });
  return found;
}

void BondForces::report_break(const Block& block, const End& end, double distance,
                              std::string_view fault) const {
  const std::int64_t index = block.index[end.particle];
  std::vector<std::int64_t> partners;
  for_each_spring(block,
                  [&](std::size_t, const Link& link, double) { partners.push_back(link.partner); });
  const std::int64_t partner = partners[&end - lists_[block.slot].ends.data()];
  const auto& id = domain_.topology().id;
  throw RunError(fmt::format(
      "the {} bond between particles {} and {} is {}: they are {:.6g} apart, and its length is "
      "{:g}. The likely cause is a time step that is too large, or a start state with overlaps or "
      "long bonds",
      coeffs_[end.type].style, id[std::min(index, partner)], id[std::max(index, partner)], fault,
      distance, end.length));
}

}  // namespace loup
