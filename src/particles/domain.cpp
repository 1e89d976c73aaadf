#include "particles/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "loup/error.hpp"

namespace loup {
namespace {

constexpr std::size_t kMostToKeepRoom = 100'000;  // particles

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

Domain::Domain(const System& system, Team& team, StateRegistry& registry, bool wraps)
    : Stateful(registry, "domain"),
      topology_(system.topology),
      size_(system.size()),
      box_(system.box),
      history_(registry, *this),
      team_(team),
      workspaces_(team) {
  constexpr std::size_t kSize = ranks::Slice::kGrain;
  const std::size_t particles = topology_.size();
  const std::size_t first_held = system.held().begin;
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
                    system.image.empty() ? Image{} : system.image[held], topology_.type[held]});
      if (wraps) block.set(k, wrapped(block, k));
    }
  });
  share_among_threads();
}

Domain::Domain(const Domain& source, const Relabel& relabel, StateRegistry& registry,
               const Add& add)
    : Stateful(registry, "domain"),
      topology_(source.topology_),
      box_(source.box_),
      history_(registry, *this),
      team_(source.team_),
      blocks_(source.blocks_.size()),
      directory_(source.directory_),
      workspaces_(team_) {
  history_.sorted = box_;
  std::ranges::fill(directory_.sizes, 0);
  source.for_each_block([&](const Block& original, int) {
    std::vector<std::int32_t> types(original.type.begin(), original.type.end());
    if (relabel) relabel(original, types);
    const std::vector<Particle> added = add ? add(original) : std::vector<Particle>();
    Block& block = *(blocks_[original.slot] = std::make_unique<Block>());
    block.reset(types.size() - std::ranges::count(types, -1) + added.size());
    std::size_t kept = 0;
    for (std::size_t k = 0; k < types.size(); ++k) {
      if (types[k] < 0) continue;
      block.set(kept, original.get(k));
      block.type[kept++] = types[k];
    }
    for (const Particle& particle : added) block.set(kept++, particle);
    directory_.sizes[original.number] = std::ssize(block.index);
  });
  ranks::sum(directory_.sizes);
  size_ = std::accumulate(directory_.sizes.begin(), directory_.sizes.end(), std::int64_t{0});
  share_among_threads();
}

void Domain::set_box(const Box& box) {
  box_ = box;
  unstrain_ = history_.sorted.periodic_cell() / box_.periodic_cell();

  // The square of the factor by which unstrain_ can lengthen a vector is the largest eigenvalue of
  // its transpose times itself. By Gershgorin's theorem, that is at most the largest sum of a row.
  double most = 1;
  for (int a = 0; a < 3; ++a) {
    double sum = 0;
    for (int b = 0; b < 3; ++b) {
      const double part = std::abs(dot(unstrain_.column(a), unstrain_.column(b)));
      sum += a == b ? std::max(part, 1.0) : part;
    }
    most = std::max(most, sum);
  }
  shrinkage_ = std::sqrt(most) - 1;
}

void Domain::note_sorted_box() {
  history_.sorted = box_;
  set_box(box_);
}

void Domain::flip(const Vec3& flips) {
  const Triangular change = flip_of_images(box_.flips, flips);
  box_ = box_.with_flips(flips);
  for_each_block([&](Block& block, int) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      Image& image = block.image[k];
      const Vec3 counts = change * Vec3(image[0], image[1], image[2]);
      if (norm(counts) >= std::numeric_limits<std::int32_t>::max())
        report_runaway(block.index[k], block.position[k]);
      for (int axis = 0; axis < 3; ++axis) image[axis] = static_cast<std::int32_t>(counts[axis]);
    }
  });
}

Extent Domain::extent() const {
  return sum_blocks<Extent>([this](const Block& block, int) {
    Extent part;
    for (const Vec3& position : block.position) {
      const Vec3 upright = box_.upright(position);
      part += {upright, upright};
    }
    return part;
  });
}

void Domain::track_places() {
  if (!std::exchange(tracks_places_, true)) note_arrangement();
}

void Domain::begin_arrangement() {
  ++arrangement_;
  if (tracks_places_) addresses_.clear(rows(), topology_.size());
}

void Domain::note_arrangement() {
  begin_arrangement();
  if (tracks_places_) for_each_block([&](const Block& block, int) { addresses_.enter(block); });
}

std::size_t Domain::add_column(ColumnTable::Entry entry) const {
  drop_ownerless_columns();
  const std::size_t number = columns_.add(std::move(entry));
  for (const auto& block : blocks_) block->columns.resize(columns_.entries().size());
  return number;
}

void Domain::remove_column(std::size_t number) const {
  columns_.remove(number);
  // After an error in the middle of a sort, some blocks are missing or empty.
  for (const auto& block : blocks_) {
    if (block && number < block->columns.size()) block->columns[number] = {};
  }
}

void Domain::drop_ownerless_columns() const {
  for (std::size_t number = 0; number < columns_.entries().size(); ++number) {
    const ColumnTable::Entry& entry = columns_.entries()[number];
    if (entry.fill && entry.owner.expired()) remove_column(number);
  }
}

/// Returns false if the cells have changed too much since they were chosen.
bool Domain::fit_grid_to_box() {
  note_sorted_box();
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

void Domain::wrap_into_brick(Block& block, std::size_t k) const {
  const Vec3 before = block.position[k];
  if (!box_.wrap_into_brick(block.position[k], block.image[k]))
    report_runaway(block.index[k], before);
  block.velocity[k] = velocity_at(block.position[k], before, block.velocity[k]);
}

void Domain::report_runaway(std::int64_t index, const Vec3& position) const {
  throw RunError(fmt::format("particle {} is too far away to follow, at ({:.6g}, {:.6g}, {:.6g})",
                             topology_.id[index], position[0], position[1], position[2]));
}

void Domain::sort(const GridGoals& goals, const ClusterRule& rule) {
  const double now = population();
  const bool new_grid =
      !fit_grid_to_box() || now > 2 * grid_population_ || now < grid_population_ / 2;
  if (new_grid) {
    grid_ = choose_grid(box_, sample_positions(), size_, goals);
    history_.grid_edges = box_.edges;
  }

  drop_ownerless_columns();
  departures_.resize(blocks_.size());
  for_each_block(
      [&](Block& block, int) { find_departures(block, departures_[block.slot], new_grid); });
  {
    const Migration migration(directory_, blocks_, departures_, columns_, pace_);
    share_among_threads();
    begin_arrangement();
    for_each_block([&](Block& block, int thread) {
      Workspace& space = workspaces_[thread];
      migration.gather(block, space.particles, space.sources);
      space.sorter.fill(block, space.particles, rule);
      columns_.rearrange(block, space.sources, space.sorter.order());
      if (tracks_places_) addresses_.enter(block);
    });
  }
  // A small system keeps the room, which saves it a barrier. A large one needs the memory more.
  if (new_grid || rows() > kMostToKeepRoom)
    team_.for_each(departures_.size(), [&](std::size_t slot, int) { departures_[slot] = {}; });
  if (new_grid) grid_population_ = population();
}

void Domain::find_departures(Block& block, Departures& departures, bool all_leave) const {
  departures.clear();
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
    wrap_into_brick(block, p);
    if (!grid_.reaches(position)) report_runaway(block.index[p], position);
    destinations.emplace_back(grid_.cell_of(position), p);
    departures.places.push_back(p);
  }
  std::sort(destinations.begin(), destinations.end());
  departures.particles.reserve(destinations.size());
  std::vector<Departures::Parcel>& parcels = departures.parcels;
  std::vector<std::size_t> first_bytes;  // of each parcel's rows, which may still move in memory
  for (const auto& [cell, p] : destinations) {
    const Particle* leaver = &departures.particles.emplace_back(block.get(p));
    if (parcels.empty() || parcels.back().cell != cell) {
      parcels.push_back({cell, all_leave ? std::nullopt : directory_.find(cell), {leaver, leaver}});
      if (!columns_.empty()) first_bytes.push_back(departures.rows.size());
    }
    parcels.back().particles = {parcels.back().particles.data(), leaver + 1};
    if (!columns_.empty()) columns_.append_row(block, p, departures.rows);
  }
  for (std::size_t n = 0; n < first_bytes.size(); ++n) {
    const std::size_t end =
        n + 1 < first_bytes.size() ? first_bytes[n + 1] : departures.rows.size();
    parcels[n].rows = std::span(departures.rows).subspan(first_bytes[n], end - first_bytes[n]);
  }
  if (all_leave) {  // free the old block now, or memory would peak here
    block = Block();
    departures.places = std::vector<std::uint32_t>();
  }
}

void Domain::share_among_threads() {
  std::vector<double> costs(blocks_.size());
  first_rows_.assign(1, 0);
  for (std::size_t slot = 0; slot < blocks_.size(); ++slot) {
    const std::size_t number = directory_.own().begin + slot;
    first_rows_.push_back(first_rows_.back() + directory_.sizes[number]);
    costs[slot] = directory_.cost_of(number);
    // Written only on a change, which leaves the block in its own thread's cache.
    if (blocks_[slot]->slot != slot) blocks_[slot]->slot = slot;
    if (blocks_[slot]->number != number) blocks_[slot]->number = number;
  }
  shares_ = team_.share(costs);
}

/// The number of particles in the block of a typical particle.
double Domain::population() const {
  double squares = 0;
  for (const std::int64_t size : directory_.sizes) squares += static_cast<double>(size * size);
  return squares / static_cast<double>(size_);
}

std::vector<Vec3> Domain::sample_positions() const {
  // Multiples of the golden ratio pick indices evenly, and out of step with any lattice.
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const double fraction = 16 / std::sqrt(static_cast<double>(size_));
  std::vector<std::vector<Vec3>> parts(blocks_.size());
  for_each_block([&](const Block& block, int) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      const std::uint64_t turn = static_cast<std::uint64_t>(block.index[k]) * kGoldenRatio;
      if (static_cast<double>(turn >> 11) * 0x1p-53 >= fraction) continue;
      Image image = block.image[k];
      if (!box_.wrap_into_brick(parts[block.slot].emplace_back(block.position[k]), image))
        report_runaway(block.index[k], block.position[k]);
    }
  });
  std::vector<Vec3> sample;
  for (const auto& part : parts) sample.insert(sample.end(), part.begin(), part.end());
  return ranks::gather(std::move(sample));
}

void Domain::refill_columns() {
  drop_ownerless_columns();
  for (std::size_t number = 0; number < columns_.entries().size(); ++number) {
    if (const auto& fill = columns_.entries()[number].fill) fill(number);
  }
}

void Domain::state(Archive& archive) {
  archive.value("box origin", box_.origin);
  archive.value("box edges", box_.edges);
  box_.tilt_state(archive);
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
  refill_columns();
  note_sorted_box();  // unless the checkpoint has a history, which comes next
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
    block.columns.resize(columns_.entries().size());
    for (std::size_t k = 0; k < block.size(); ++k) block.set(k, {});
  });
  Block of_another_rank;
  for (std::size_t number = 0; number < directory_.cells.size(); ++number) {
    Block& block = own.contains(number) ? *blocks_[number - own.begin] : of_another_rank;
    block_state(archive, block);
    directory_.cells[number] = block.cell;
  }
  directory_.index_cells();
}

void Domain::BoxHistory::state(Archive& archive) {
  archive.value("sorted origin", sorted.origin);
  archive.value("sorted edges", sorted.edges);
  archive.value("grid edges", grid_edges);
  sorted.tilt_state(archive);
  if (archive.loading()) domain.set_box(domain.box_);
}

}  // namespace loup
