#include "neighbors/neighbors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "neighbors/unused_ghosts.hpp"
#include "particles/carry.hpp"

namespace loup {
namespace {

/// In a block of this many sigma, floats keep the force error near 1e-5.
constexpr double kWidestBlock = 64;

/// The largest component of any velocity in a block.
LOUP_VECTORISED double fastest_in(const Block& block) {
  // The bits of positive numbers are in the order of the numbers, and integers vectorise.
  const double* components = block.velocity.data()->data();
  std::int64_t largest = 0;
  for (std::size_t n = 0, count = 3 * block.size(); n < count; ++n)
    largest = std::max(largest, std::bit_cast<std::int64_t>(std::abs(components[n])));
  return std::bit_cast<double>(largest);
}

}  // namespace

double default_block_size(std::size_t particles) {
  // Large blocks have fewer ghosts for each particle, and small ones feed more threads. So blocks
  // grow only once there are enough for a large node, and even a small system gets two.
  const auto count = static_cast<double>(particles);
  const double of_small_system = std::clamp(0.55 * count, 300.0, 620.0);
  return std::round(std::clamp(620 * std::pow(count / 32'000, 0.4), of_small_system, 3000.0));
}

NeighborSettings default_neighbor_settings(const System& system, double cutoff, double sigma) {
  // With a short cutoff, a build costs far more than the pairs that a thick skin adds.
  const bool is_thick = cutoff < 1.5 * sigma;
  return {(is_thick ? 0.6 : 0.32) * sigma, default_block_size(system.size()), true};
}

GridGoals grid_goals(double cutoff, double sigma, const NeighborSettings& settings) {
  return {cutoff + settings.skin + 2 * Skin::kLongestLead * settings.skin, kWidestBlock * sigma,
          settings.block_size};
}

Neighbors::Neighbors(Domain& domain, const SearchKernels& kernels, Needs needs,
                     const NeighborSettings& settings, StateRegistry& registry)
    : Stateful(registry, "neighbors"),
      domain_(domain),
      kernels_(kernels),
      ranges_{std::move(needs.classes), settings.skin, domain.box().dimension, needs.allows_rows},
      longest_cutoff_(ranges_.classes.longest_cutoff()),
      sigma_(needs.sigma),
      block_size_(settings.block_size),
      needs_diameters_(needs.diameters),
      skin_(settings.skin, settings.adapts_skin,
            {std::max(ranges_.classes.cutoffs[0][0], sigma_), sigma_, ranges_.dimension,
             domain.topology().bond_count() > 0},
            registry),
      excluded_(domain, std::move(needs.excluded)),
      halo_(domain),
      spaces_(domain.team()) {}

double Neighbors::reach(double cutoff) const {
  return cutoff + (1 + 2 * Skin::kLongestLead) * ranges_.skin;
}

double Neighbors::reach_of(const Block& block) const {
  const SizeClasses& classes = ranges_.classes;
  const SizeClasses::Bounds bounds = classes.bounds_in(block);
  double cutoff = 0;
  for (std::size_t c = 0; c < classes.count; ++c) {
    if (bounds[c] < bounds[c + 1]) cutoff = std::max(cutoff, std::ranges::max(classes.cutoffs[c]));
  }
  return reach(cutoff);
}

bool Neighbors::hold_pairs(double range, const ExclusionRule& excluded) const {
  const SizeClasses& classes = ranges_.classes;
  for (std::size_t a = 0; a < classes.count; ++a) {
    if (std::ranges::min(std::span(classes.cutoffs[a]).first(classes.count)) < range) return false;
  }
  return excluded_.follows(excluded);
}

void Neighbors::measure_movement(Block& block) const {
  const Box& now = domain_.box();
  const Box& sorted = domain_.sorted_box();
  const Triangular& unstrain = domain_.unstrain();
  Vec3 centre = block.centre;
  if (unstrain != Triangular::identity() || now.origin != sorted.origin) {
    // The faces of an open axis carry no particle along.
    Vec3 origin = sorted.origin;
    for (int k = 0; k < 3; ++k) origin[k] = now.periodic[k] ? now.origin[k] : origin[k];
    centre = origin + unstrain.solve(centre - sorted.origin);
  }
  if (centre != block.carried_centre) block.carried_centre = centre;
  for (GhostRun& run : block.ghost_runs) {
    // Written only on a change, because other threads read the run.
    if (const Vec3 shift = now.unwrapped({}, run.turns); shift != run.shift) run.shift = shift;
  }
  kernels_.measure_movement(block, centre, unstrain);
}

void Neighbors::note_movement(Block& block, double dt) {
  measure_movement(block);
  const double moved = std::sqrt(block.moved2);
  const double skin = ranges_.skin;
  // A box that shrinks or shears helps two particles across the skin.
  Alarm alarm =
      2 * moved + longest_cutoff_ * domain_.shrinkage() > skin ? Alarm::kStale : Alarm::kNone;
  // A thick skin can hide a particle that has been thrown, so then the velocities are watched too.
  if (moved > (skin + sigma_) / 2 || (skin > sigma_ && fastest_in(block) * dt > sigma_ / 2))
    alarm = Alarm::kThrown;
  for (Alarm seen = Alarm::kNone; seen < alarm && !alarm_.compare_exchange_weak(seen, alarm);) {
  }
}

Neighbors::Alarm Neighbors::take_alarm() {
  skin_.count_step();
  const auto alarm = static_cast<Alarm>(ranks::max(static_cast<double>(alarm_.load())));
  if (alarm != Alarm::kNone) skin_.adapt(take_census());
  return alarm;
}

ListCensus Neighbors::take_census() const {
  std::array<std::int64_t, 3> totals{};
  for (const auto& sizes : list_sizes_) {
    for (std::size_t k = 0; k < totals.size(); ++k) totals[k] += sizes[k];
  }
  ranks::sum(totals);
  const auto each = [&](int k) {
    return static_cast<double>(totals[k]) / static_cast<double>(domain_.size());
  };
  return {each(0), each(1), each(2)};
}

void Neighbors::sort() {
  skin_.note_build();
  ranges_.skin = skin_.value();
  sorted_cluster_size_ = kernels_.cluster_size;
  // The blocks suit the main class. Larger particles just see more of them.
  domain_.sort(grid_goals(ranges_.classes.cutoffs[0][0], sigma_, {ranges_.skin, block_size_}),
               {ranges_.classes, kernels_.cluster_size, looks_ahead_ ? skin_.lead() : 0,
                domain_.has_moving_images() ? &domain_.box() : nullptr});
}

void Neighbors::search() {
  alarm_ = Alarm::kNone;
  excluded_.carry();
  if (needs_diameters_) halo_.share_column(carry_diameters(domain_));
  halo_.show_blocks(reach(longest_cutoff_), Side::kAbove);
  list_sizes_.resize(domain_.blocks().size());
  domain_.for_each_block([&](Block& block, int thread) {
    SearchSpace& space = spaces_[thread];
    block.cluster_moved2.reset(divide_up(block.size(), kernels_.cluster_size));
    block.first_ghost = block.cluster_moved2.size() * kernels_.cluster_size;
    halo_.propose_ghost_runs(block, reach_of(block), Side::kAbove);
    kernels_.select_ghosts(block, ranges_, space);
    space.excluded.start(block, excluded_, domain_, longest_cutoff_ + ranges_.skin, ranges_.skin);
    kernels_.find_pairs(block, ranges_, space);
    measure_movement(block);
    list_sizes_[block.slot] = {std::ssize(block.list.sites) + std::ssize(block.list.masked),
                               std::ssize(block.list.singles[0]), std::ssize(block.ghosts)};
    drop_unused_ghosts(block, space.new_numbers);
  });
  if (ranks::count() > 1) halo_.subscribe();
  list_ghost_copies();
}

void Neighbors::list_ghost_copies() {
  const ranks::Slice own = domain_.directory().own();
  domain_.for_each_block([&](Block& block, int) {
    std::vector<std::size_t> borrowers;
    for_each_block_around(domain_, block.cell, reach_of(block), Side::kBelow,
                          [&](std::size_t number, const Image&) { borrowers.push_back(number); });
    std::sort(borrowers.begin(), borrowers.end());
    borrowers.erase(std::unique(borrowers.begin(), borrowers.end()), borrowers.end());
    block.ghost_copies.clear();
    for (const std::size_t number : borrowers) {
      const Block* borrower =
          own.contains(number) ? &halo_.block(number) : halo_.find_borrower(number);
      if (borrower == nullptr) continue;
      for (const GhostRun& run : borrower->ghost_runs) {
        if (run.owner == &block) block.ghost_copies.push_back({borrower, &run});
      }
    }
  });
}

void Neighbors::resume() {
  ranges_.skin = skin_.value();
  // The blocks of another SIMD target, or of a release with a fixed skin, are in another order.
  if (sorted_cluster_size_ != kernels_.cluster_size || !skin_.was_loaded()) sort();
  search();
}

void Neighbors::state(Archive& archive) { archive.value("cluster size", sorted_cluster_size_); }

}  // namespace loup
