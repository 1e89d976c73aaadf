#include "particles/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <span>
#include <utility>

#include "loup/error.hpp"
#include "particles/migration.hpp"

namespace loup {
namespace {

void block_state(Archive& archive, Block& block) {
  archive.value("cell", block.cell);
  archive.array("position", block.position);
  archive.array("velocity", block.velocity);
  archive.array("index", block.index);
  archive.array("image", block.image);
  archive.array("type", block.type);
  archive.value("centre", block.centre);
  archive.value("half extent", block.half_extent);
  archive.value("spread", block.spread);
  for (Buffer<float>& reference : block.reference) archive.array("reference", reference);
}

}  // namespace

Domain::Domain(System system, Team& team, StateRegistry& registry)
    : Stateful(registry, "domain"),
      topology_(std::move(system.topology)),
      bond_graph_(topology_),
      box_(system.box),
      history_(registry, "box history"),
      team_(team),
      workspaces_(team) {
  constexpr std::size_t kSize = ranks::Slice::kGrain;
  const std::size_t particles = topology_.size();
  const std::size_t first_held = held_of(particles, system.is_sliced).begin;
  history_.sorted = box_;
  for (std::size_t first = 0; first < particles; first += kSize) {
    directory_.sizes.push_back(static_cast<std::int64_t>(std::min(kSize, particles - first)));
  }
  directory_.cells.resize(directory_.sizes.size());
  for (int rank = 0; rank <= ranks::count(); ++rank)
    directory_.runs.push_back(divide_up(ranks::slice_of(particles, rank).begin, kSize));
  blocks_.resize(directory_.own().size());
  team_.for_each(blocks_.size(), [&](std::size_t slot, int) {
    Block& block = *(blocks_[slot] = std::make_unique<Block>());
    const std::size_t number = directory_.own().begin + slot;
    block.reset(directory_.sizes[number]);
    for (std::size_t k = 0, p = number * kSize; k < block.size(); ++k, ++p) {
      const std::size_t held = p - first_held;
      block.set(k, {system.position[held], system.velocity.empty() ? Vec3() : system.velocity[held],
                    static_cast<std::int64_t>(p),
                    system.image.empty() ? Image{} : system.image[held], topology_.type[p]});
      wrap(block.index[k], block.position[k], block.image[k]);
    }
  });
  share_among_threads();
}

double Domain::shrinkage() const {
  double most = 0;
  for (int k = 0; k < 3; ++k) {
    if (box_.periodic[k]) most = std::max(most, history_.sorted.edges[k] / box_.edges[k] - 1);
  }
  return most;
}

Extent Domain::extent() const {
  return sum_blocks<Extent>([](const Block& block, int) {
    Extent part;
    for (const Vec3& position : block.position) part += {position, position};
    return part;
  });
}

void Domain::track_places() {
  if (!places_.empty()) return;
  places_.resize(topology_.size());
  note_arrangement();
}

std::vector<Domain::Place> Domain::find_partners(std::span<const BondGraph::Link> links) const {
  std::vector<Place> found(links.size());
  const bool is_alone = ranks::count() == 1;
  for (std::size_t n = 0; n < links.size(); ++n) {
    const auto [slot, k] = places_[links[n].partner];
    if (is_alone || (slot < blocks_.size() && k < blocks_[slot]->size() &&
                     blocks_[slot]->index[k] == links[n].partner))
      found[n] = {blocks_[slot].get(), k};
  }
  return found;
}

void Domain::note_arrangement() {
  ++arrangement_;
  if (places_.empty()) return;
  for_each_block([&](Block& block, int) {
    for (std::uint32_t k = 0; k < block.size(); ++k)
      places_[block.index[k]] = {static_cast<std::uint32_t>(block.slot), k};
  });
}

/// Returns false if the cells have changed too much since they were chosen.
bool Domain::fit_grid_to_box() {
  history_.sorted = box_;
  bool fits = true;
  for (int k = 0; k < 3; ++k) {
    if (grid_.count[k] == 0) continue;
    grid_.origin[k] = box_.origin[k];
    grid_.edge[k] = box_.edges[k] / static_cast<double>(grid_.count[k]);
    fits &= std::abs(std::log2(box_.edges[k] / history_.grid_edges[k])) < 0.5;
  }
  return fits;
}

void Domain::wrap(std::int64_t index, Vec3& position, Image& image) const {
  if (!box_.wrap(position, image)) report_runaway(index, position);
}

void Domain::report_runaway(std::int64_t index, const Vec3& position) const {
  throw RunError(fmt::format("particle {} is too far away to follow, at ({:.6g}, {:.6g}, {:.6g})",
                             topology_.id[index], position[0], position[1], position[2]));
}

void Domain::sort(const GridGoals& goals, std::size_t cluster_size, double lead) {
  const double now = population();
  const bool new_grid =
      !fit_grid_to_box() || now > 2 * grid_population_ || now < grid_population_ / 2;
  if (new_grid) {
    grid_ = choose_grid(box_, sample_positions(), topology_.size(), goals);
    history_.grid_edges = box_.edges;
  }

  std::vector<Departures> departures(blocks_.size());
  for_each_block(
      [&](Block& block, int) { find_departures(block, departures[block.slot], new_grid); });
  const Shares shares_before = shares_;
  {
    const Migration migration(directory_, blocks_, departures, columns_, pace_);
    share_among_threads();
    for_each_block([&](Block& block, int thread) {
      Workspace& space = workspaces_[thread];
      migration.gather(block, space.particles, space.rows);
      space.sorter.fill(block, space.particles, cluster_size, lead);
      columns_.fill(block, space.rows, space.sorter.order());
    });
  }
  team_.for_each(shares_before, [&](std::size_t slot, int) { departures[slot] = {}; });
  if (new_grid) grid_population_ = population();
  note_arrangement();
}

void Domain::find_departures(Block& block, Departures& departures, bool all_leave) const {
  Vec3 low, high;
  for (int k = 0; k < 3 && !all_leave; ++k) {
    low[k] = grid_.origin[k] + static_cast<double>(block.cell[k]) * grid_.edge[k];
    high[k] = low[k] + grid_.edge[k];
    if (box_.periodic[k]) high[k] = std::min(high[k], box_.origin[k] + box_.edges[k]);
  }
  std::vector<std::pair<Cell, std::uint32_t>> destinations;
  for (std::uint32_t p = 0; p < block.size(); ++p) {
    Vec3& position = block.position[p];
    int outside = 0;
    for (int k = 0; k < 3; ++k) outside += !(position[k] >= low[k]) + !(position[k] < high[k]);
    if (outside == 0) continue;
    wrap(block.index[p], position, block.image[p]);
    if (!grid_.reaches(position)) report_runaway(block.index[p], position);
    destinations.emplace_back(grid_.cell_of(position), p);
    departures.places.push_back(p);
  }
  std::sort(destinations.begin(), destinations.end());
  departures.particles.reserve(destinations.size());
  departures.rows.reserve(destinations.size() * columns_.row_bytes());
  std::vector<Departures::Parcel>& parcels = departures.parcels;
  for (const auto& [cell, p] : destinations) {
    const Particle* leaver = &departures.particles.emplace_back(block.get(p));
    const std::byte* row = departures.rows.data() + departures.rows.size();
    columns_.append_row(block, p, departures.rows);
    if (parcels.empty() || parcels.back().cell != cell) {
      parcels.push_back(
          {cell, all_leave ? std::nullopt : directory_.find(cell), {leaver, leaver}, row});
    }
    parcels.back().particles = {parcels.back().particles.data(), leaver + 1};
  }
  if (all_leave) {  // free the old block now, or memory would peak here
    block = Block();
    departures.places = std::vector<std::uint32_t>();
  }
}

void Domain::share_among_threads() {
  std::vector<double> costs(blocks_.size());
  for (std::size_t slot = 0; slot < blocks_.size(); ++slot) {
    const std::size_t number = directory_.own().begin + slot;
    costs[slot] = directory_.cost_of(number);
    // Written only on a change, which leaves the block in its own thread's cache.
    if (blocks_[slot]->slot != slot) blocks_[slot]->slot = slot;
    if (blocks_[slot]->number != number) blocks_[slot]->number = number;
  }
  shares_ = share_out(costs, team_.size());
}

/// The number of particles in the block of a typical particle.
double Domain::population() const {
  double squares = 0;
  for (const std::int64_t size : directory_.sizes) squares += static_cast<double>(size * size);
  return squares / static_cast<double>(topology_.size());
}

std::vector<Vec3> Domain::sample_positions() const {
  // Multiples of the golden ratio pick indices evenly, and out of step with any lattice.
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const double fraction = 16 / std::sqrt(static_cast<double>(topology_.size()));
  std::vector<std::vector<Vec3>> parts(blocks_.size());
  for_each_block([&](const Block& block, int) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      const std::uint64_t turn = static_cast<std::uint64_t>(block.index[k]) * kGoldenRatio;
      if (static_cast<double>(turn >> 11) * 0x1p-53 >= fraction) continue;
      Image image = block.image[k];
      wrap(block.index[k], parts[block.slot].emplace_back(block.position[k]), image);
    }
  });
  std::vector<Vec3> sample;
  for (const auto& part : parts) sample.insert(sample.end(), part.begin(), part.end());
  return ranks::gather(std::move(sample));
}

void Domain::state(Archive& archive) {
  archive.value("box origin", box_.origin);
  archive.value("box edges", box_.edges);
  archive.value("grid origin", grid_.origin);
  archive.value("grid edge", grid_.edge);
  archive.value("grid count", grid_.count);
  archive.value("grid population", grid_population_);
  archive.array("block sizes", directory_.sizes);
  if (!archive.loading()) {
    return archive.in_order_of_ranks([&] {
      for (const auto& block : blocks_) block_state(archive, *block);
    });
  }
  load_blocks(archive);
  note_arrangement();
  history_.sorted = box_;  // unless the checkpoint has a history, which comes next
  history_.grid_edges = box_.edges;
}

void Domain::load_blocks(Archive& archive) {
  directory_.cells.resize(directory_.sizes.size());
  directory_.runs = share_out(directory_.work(), ranks::count());
  const ranks::Slice own = directory_.own();
  blocks_.clear();
  blocks_.resize(own.size());
  for (auto& block : blocks_) block = std::make_unique<Block>();
  share_among_threads();
  // Each thread touches its blocks' memory first, which places it near that thread.
  for_each_block([&](Block& block, int) {
    block.reset(directory_.sizes[block.number]);
    for (std::size_t k = 0; k < block.size(); ++k) block.set(k, {});
  });
  Block of_another_rank;
  for (std::size_t number = 0; number < directory_.cells.size(); ++number) {
    Block& block = own.contains(number) ? *blocks_[number - own.begin] : of_another_rank;
    block_state(archive, block);
    directory_.cells[number] = block.cell;
  }
}

void Domain::BoxHistory::state(Archive& archive) {
  archive.value("sorted origin", sorted.origin);
  archive.value("sorted edges", sorted.edges);
  archive.value("grid edges", grid_edges);
}

}  // namespace loup
