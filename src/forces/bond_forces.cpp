#include "forces/bond_forces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "loup/error.hpp"
#include "particles/carry.hpp"
#include "particles/vector_loops.hpp"

namespace loup {

namespace {

constexpr double kMostOfBox = 0.49;

/// The part of a bond's energy that a block counts, since two blocks list one between them.
double weight_of(const ListedBond& bond, const Block& block) {
  return bond.other < block.size() ? 1 : 0.5;
}

}  // namespace

BondForces::BondForces(Domain& domain, std::vector<BondedCoeff> coeffs, const SimdTarget& target)
    : domain_(domain),
      loop_(bond_loop(target)),
      coeffs_(std::move(coeffs)),
      values_(coeffs_.size()),
      quads_(domain.team()) {
  used_styles_.reserve(coeffs_.size());  // styles_ points into it
  styles_.resize(coeffs_.size());
  for (std::size_t type = 0; type < coeffs_.size(); ++type) {
    const BondedCoeff& coeff = coeffs_[type];
    if (!coeff.style) continue;
    const std::string_view name = coeff.style->name;
    const std::vector<double> stored = coeff.stored_values(kBonds);
    values_[type] = {stored[0], coeff.lacks_length() ? 0 : coeff.length(), stored[2], stored[3]};
    const auto kernel = std::ranges::find(bond_kernels(), name, &BondKernel::name);
    const auto used = std::ranges::find(used_styles_, name, &UsedStyle::name);
    if (kernel == bond_kernels().end()) {
      styles_[type] =
          &used_styles_.emplace_back(UsedStyle{name, nullptr, coeff.curve(), &values_[type]});
    } else if (used == used_styles_.end()) {
      styles_[type] = &used_styles_.emplace_back(
          UsedStyle{name, &*kernel, {}, coeff.lacks_length() ? nullptr : &values_[type]});
    } else {
      styles_[type] = &*used;
      used->common = nullptr;
    }
  }
  if (std::ranges::any_of(coeffs_, &BondedCoeff::lacks_length)) measure_start_lengths();
  const std::vector<Bond>& bonds = domain.topology().bonds;
  springs_ = ranks::total(
      std::ranges::count_if(bonds, [&](const Bond& bond) { return is_spring(bond.type); }));
  for (std::size_t bond = 0; bond < bonds.size(); ++bond)
    longest_ = std::max(longest_, length_of(bond));
  longest_ = ranks::max(longest_);
  if (!empty()) domain.track_places();
}

void BondForces::UsedStyle::find_forces(BondBatch& batch) const {
  if (!curve) return kernel->find_forces(batch);
  BondBatch::Numbers lengths;
  std::array<PotentialValue, BondBatch::kRoom> values;
  for (std::size_t n = 0; n < batch.size; ++n) lengths[n] = std::sqrt(batch.r2[n]);
  curve->at({lengths.data(), batch.size}, values);
  batch.force_over_r.fill(0);
  for (std::size_t n = 0; n < batch.size; ++n) {
    if (lengths[n] > 0) batch.force_over_r[n] = values[n].force / lengths[n];
    if (!std::isfinite(values[n].energy)) batch.force_over_r[n] = NAN;
  }
}

double BondForces::UsedStyle::energy(const BondValues& values, double r2) const {
  return curve ? curve->at(std::sqrt(r2)).energy : kernel->energy(values, r2);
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
  return start_lengths_ && coeffs_[type].lacks_length() ? (*start_lengths_)[bond]
                                                        : values_[type].length;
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

void BondForces::prepare() {
  require_room();
  if (std::exchange(arrangement_, domain_.arrangement()) != domain_.arrangement()) {
    carry_bonds();
    lists_.resize(domain_.blocks().size());
    // On one rank, each block lists its bonds when it first computes them, which saves a barrier.
    if (ranks::count() > 1) introduce_far_partners();
  }
  far_partners_.exchange();
}

void BondForces::introduce_far_partners() {
  domain_.for_each_block([&](const Block& block, int) { list_bonds(block); });
  std::vector<FarPartners::End> far_ends;
  for (const List& list : lists_)
    far_ends.insert(far_ends.end(), list.far_ends.begin(), list.far_ends.end());
  far_partners_.introduce(std::move(far_ends));
}

void BondForces::carry_bonds() {
  link_column_ = carry_links(domain_);
  if (!start_lengths_) return;
  length_column_ = carry_lists<double>(domain_, start_lengths_, [this] {
    return lists_by_member<double>(
        domain_.topology(), domain_.topology().bonds, 2,
        [&](std::size_t bond, std::size_t) { return (*start_lengths_)[bond]; });
  });
}

template <class Visit>
void BondForces::for_each_listed(const Block& block, const UsedStyle* style,
                                 const Visit& visit) const {
  Column& column = block.columns[link_column_];
  const Link* links = column.as<Link>();
  const std::uint32_t* first = column.first.data();
  for (std::uint32_t k = 0, size = block.size(); k < size; ++k) {
    for (std::size_t n = first[k]; n < first[k + 1]; ++n) {
      const auto [partner, type] = links[n];
      if (type >= std::ssize(styles_) || styles_[type] != style) continue;
      const Domain::Place place = domain_.place(partner);
      if (partner > block.index[k] || place.block != &block) visit(k, n, place);
    }
  }
}

void BondForces::list_bonds(const Block& block) {
  List& list = lists_[block.slot];
  const Link* links = block.columns[link_column_].as<Link>();
  const std::size_t link_count = block.columns[link_column_].first[block.size()];
  const auto outside = static_cast<std::uint32_t>(block.size());
  list.arrangement = arrangement_;
  list.bonds.clear();
  list.ends.clear();
  list.own_values.clear();
  list.own_values.reserve(start_lengths_ ? link_count : 0);  // the bonds point into it
  list.far_ends.clear();
  list.forces.reset(block.size());
  std::vector<std::size_t> far_bonds;
  for (const UsedStyle& used : used_styles_) {
    const std::size_t begin = list.bonds.size();
    for_each_listed(block, &used, [&](std::uint32_t k, std::size_t n, Domain::Place place) {
      const BondValues* values = &values_[links[n].type];
      if (start_lengths_ && coeffs_[links[n].type].lacks_length()) {
        list.own_values.emplace_back(*values).length =
            block.columns[length_column_].as<double>()[n];
        values = &list.own_values.back();
      }
      if (place.block == nullptr) {
        far_bonds.push_back(list.bonds.size());
        list.far_ends.push_back({{block.index[k], links[n].partner}, &block.position[k]});
      }
      list.bonds.push_back({place.block != nullptr ? &place.position() : &block.position[k], values,
                            k, place.block == &block ? place.k : outside});
    });
    list.ends.push_back(list.bonds.size());
    list.bonds.resize(list.bonds.size() + BondLoop::kPadding,
                      begin < list.bonds.size() ? list.bonds.back() : ListedBond());
  }
  for (std::size_t n = 0; n < far_bonds.size(); ++n)
    list.far_ends[n].partner = &list.bonds[far_bonds[n]].partner;
}

template <class Visit>
void BondForces::for_each_batch(const Block& block, const Visit& visit) const {
  const List& list = lists_[block.slot];
  BondBatch batch;
  alignas(64) BondSeparations apart;
  std::size_t next = 0;
  for (std::size_t s = 0; s < used_styles_.size(); ++s, next += BondLoop::kPadding) {
    const UsedStyle& style = used_styles_[s];
    // Values that all bonds share are loaded once, with the first batch, which is the largest.
    for (bool with_values = true; next < list.ends[s]; next += batch.size) {
      batch.size = std::min(BondBatch::kRoom, list.ends[s] - next);
      loop_.separate(&list.bonds[next], block.position.data(), domain_.box(),
                     std::exchange(with_values, style.common == nullptr), apart, batch);
      style.find_forces(batch);
      visit(style, &list.bonds[next], apart, batch);
    }
  }
}

template <class Visit>
void BondForces::for_each_bond(const Block& block, const Visit& visit) const {
  for_each_batch(block, [&](const UsedStyle& style, const ListedBond* bonds,
                            const BondSeparations& apart, const BondBatch& batch) {
    for (std::size_t n = 0; n < batch.size; ++n)
      visit(style, bonds[n], Vec3(apart[0][n], apart[1][n], apart[2][n]), batch.r2[n],
            batch.force_over_r[n]);
  });
}

/// A bond longer than half the box would silently switch to another periodic image of its partner.
Vec3 BondForces::reach() const {
  Vec3 most;
  for (int k = 0; k < 3; ++k)
    most[k] = domain_.box().periodic[k] ? kMostOfBox * domain_.box().edges[k] : HUGE_VAL;
  return most;
}

void BondForces::compute(Block& block, int thread, Wanted wanted) {
  List& list = lists_[block.slot];
  if (list.arrangement != arrangement_) list_bonds(block);
  AlignedBuffer<double>& quads = quads_[thread];
  quads.grow(kQuad * (block.size() + 1));
  std::fill_n(quads.data(), kQuad * (block.size() + 1), 0);
  const double safe = std::ranges::min(reach());
  bool is_sound = true;
  BondMeasures measures;
  for_each_batch(block, [&](const UsedStyle& style, const ListedBond* bonds,
                            const BondSeparations& apart, const BondBatch& batch) {
    is_sound &= loop_.add_forces(bonds, apart, batch, safe * safe, quads.data());
    for (std::size_t n = 0; wanted >= Wanted::kVirial && n < batch.size; ++n) {
      add_outer_product(measures.sums.virial, Vec3(apart[0][n], apart[1][n], apart[2][n]),
                        weight_of(bonds[n], block) * batch.force_over_r[n]);
    }
    for (std::size_t n = 0; wanted == Wanted::kEnergy && n < batch.size; ++n) {
      const double weight = weight_of(bonds[n], block);
      measures.sums.energy += weight * style.energy(*bonds[n].values, batch.r2[n]);
      measures.mean_length += weight * std::sqrt(batch.r2[n]) / static_cast<double>(springs_);
    }
  });
  if (!is_sound) require_whole(block);
  loop_.unpack(quads.data(), 1, list.forces);
  if (wanted != Wanted::kForces) list.measures = measures;
}

void BondForces::collect(const Block& block, std::span<Vec3> forces, bool is_first) {
  const Buffer<Vec3>& own = lists_[block.slot].forces;
  if (is_first) return static_cast<void>(std::ranges::copy(own, forces.begin()));
  add_all(own, forces.data());
}

void BondForces::report(ForceMeasures& all) const {
  all.bonds =
      domain_.sum_slots<BondMeasures>([&](std::size_t slot) { return lists_[slot].measures; });
}

double BondForces::mean_length() const {
  if (empty()) return 0;
  return domain_.sum_blocks<double>([&](const Block& block, int) {
    double sum = 0;
    for_each_bond(block, [&](const UsedStyle&, const ListedBond& bond, const Vec3&, double r2,
                             double) { sum += weight_of(bond, block) * std::sqrt(r2); });
    return sum / static_cast<double>(springs_);
  });
}

void BondForces::add_shares(SharesByBlock& shares) {
  if (empty()) return;
  domain_.for_each_block([&](const Block& block, int) {
    std::vector<ParticleShare>& own = shares[block.slot];
    for_each_bond(block, [&](const UsedStyle& style, const ListedBond& bond, const Vec3& apart,
                             double r2, double force_over_r) {
      ParticleShare half;
      half.add(style.energy(*bond.values, r2) / 2, apart, force_over_r / 2);
      own[bond.own] += half;
      if (bond.other < block.size()) own[bond.other] += half;
    });
  });
}

std::vector<FiniteBond> BondForces::finite_bonds(const Block& block) const {
  std::vector<FiniteBond> found;
  if (empty() || std::ranges::none_of(used_styles_, &UsedStyle::is_finite)) return found;
  for_each_bond(block, [&](const UsedStyle& style, const ListedBond& bond, const Vec3& apart,
                           double, double) {
    if (!style.is_finite()) return;
    found.push_back({bond.own, apart, bond.values->length});
    if (bond.other < block.size())
      found.push_back({bond.other, Vec3() - apart, bond.values->length});
  });
  return found;
}

/// Throws for the first bond of the block that has broken or is too long for the box.
void BondForces::require_whole(const Block& block) const {
  std::vector<std::int64_t> partners;
  const Link* links = block.columns[link_column_].as<Link>();
  for (const UsedStyle& used : used_styles_) {
    for_each_listed(block, &used, [&](std::size_t, std::size_t n, Domain::Place) {
      partners.push_back(links[n].partner);
    });
  }
  const Vec3 most = reach();
  auto partner = partners.begin();
  for_each_bond(block, [&](const UsedStyle& style, const ListedBond& bond, const Vec3& apart,
                           double r2, double force_over_r) {
    const auto [low, high] = std::minmax({block.index[bond.own], *partner++});
    const double distance = std::sqrt(r2), length = bond.values->length;
    std::string_view fault;
    for (int k = 0; k < 3; ++k) {
      if (std::abs(apart[k]) > most[k]) fault = "about to span half the periodic box";
    }
    if (!std::isfinite(force_over_r)) fault = distance < length ? "crushed" : "overstretched";
    if (fault.empty()) return;
    const auto& id = domain_.topology().id;
    if (style.curve && !std::isfinite(force_over_r)) {
      throw RunError(fmt::format(
          "the bond between particles {} and {} is {:.6g} long, where its {} has no finite value",
          id[low], id[high], distance, style.name));
    }
    throw RunError(fmt::format(
        "the {} bond between particles {} and {} is {}: they are {:.6g} apart, and its length is "
        "{:g}. The likely cause is a time step that is too large, or a start state with overlaps "
        "or long bonds",
        style.name, id[low], id[high], fault, distance, length));
  });
}

}  // namespace loup
