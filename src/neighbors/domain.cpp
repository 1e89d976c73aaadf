#include "neighbors/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "loup/error.hpp"

namespace loup {
namespace {

constexpr std::size_t kUnsortedBlockSize = 4096;
constexpr double kBlockOverhead = 16;  // what a block costs beside its particles, in particles

}  // namespace

/// The particles that leave and enter one block in one sort.
struct Domain::Move {
  struct Parcel {
    Cell cell;
    Block* block;  // null if that cell has none yet
    std::span<const Particle> particles;
  };
  std::vector<std::uint32_t> leaving;  // their places in the block, in rising order
  std::vector<Particle> leavers;       // by destination
  std::vector<Parcel> sent;
  std::vector<std::span<const Particle>> received;
};

Domain::Domain(System system, Team& team, StateRegistry& registry)
    : Stateful(registry, "domain"),
      topology_(std::move(system.topology)),
      box_(system.box),
      history_(registry, "box history"),
      team_(team),
      blocks_(divide_up(topology_.size(), kUnsortedBlockSize)),
      workspaces_(team) {
  history_.sorted = box_;
  team_.for_each(blocks_.size(), [&](std::size_t slot, int) {
    Block& block = *(blocks_[slot] = std::make_unique<Block>());
    const std::size_t first = slot * kUnsortedBlockSize;
    block.reset(std::min(kUnsortedBlockSize, topology_.size() - first));
    for (std::size_t k = 0, p = first; k < block.size(); ++k, ++p) {
      block.set(k, {system.position[p], system.velocity.empty() ? Vec3() : system.velocity[p],
                    static_cast<std::int64_t>(p), system.image.empty() ? Image{} : system.image[p],
                    topology_.type[p]});
      wrap(block.index[k], block.position[k], block.image[k]);
    }
  });
  share_blocks_by_size();
}

double Domain::shrinkage() const {
  double most = 0;
  for (int k = 0; k < 3; ++k) {
    if (box_.periodic[k]) most = std::max(most, history_.sorted.edges[k] / box_.edges[k] - 1);
  }
  return most;
}

void Domain::track_places() {
  if (!places_.empty()) return;
  places_.resize(topology_.size());
  note_arrangement();
}

void Domain::note_arrangement() {
  ++arrangement_;
  if (places_.empty()) return;
  for_each_block([&](Block& block, int) {
    for (std::size_t k = 0; k < block.size(); ++k) places_[block.index[k]] = {&block, k};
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

Block* Domain::find(const Cell& cell) const {
  const auto found = std::lower_bound(cells_.begin(), cells_.end(), cell);
  return found != cells_.end() && *found == cell ? blocks_[found - cells_.begin()].get() : nullptr;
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

  std::vector<Move> moves(blocks_.size());
  for_each_block([&](Block& block, int) { send_leavers(block, moves[block.slot], new_grid); });
  route(moves, new_grid);
  for_each_block([&](Block& block, int thread) {
    const Move& move = moves[block.slot];
    Buffer<Particle>& particles = workspaces_[thread].particles;
    std::size_t count = block.size() - move.leaving.size();
    for (const auto& parcel : move.received) count += parcel.size();
    particles.reset(count);
    Particle* next = particles.data();
    for (std::size_t k = 0, left = 0; k < block.size(); ++k) {
      if (left < move.leaving.size() && move.leaving[left] == k) {
        ++left;
      } else {
        *next++ = block.get(k);
      }
    }
    for (const auto& parcel : move.received) next = std::copy(parcel.begin(), parcel.end(), next);
    workspaces_[thread].sorter.fill(block, particles, cluster_size, lead);
  });
  for_each_block([&](const Block& block, int) { moves[block.slot] = {}; });
  if (std::erase_if(blocks_, [](const auto& block) { return block->size() == 0; }) > 0) {
    share_blocks_by_size();
  }
  if (new_grid) grid_population_ = population();
  note_arrangement();
}

void Domain::send_leavers(Block& block, Move& move, bool all_leave) const {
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
    move.leaving.push_back(p);
  }
  std::sort(destinations.begin(), destinations.end());
  move.leavers.reserve(destinations.size());
  for (const auto& [cell, p] : destinations) {
    const Particle* leaver = &move.leavers.emplace_back(block.get(p));
    if (move.sent.empty() || move.sent.back().cell != cell) {
      move.sent.push_back({cell, all_leave ? nullptr : find(cell), {leaver, leaver}});
    }
    move.sent.back().particles = {move.sent.back().particles.data(), leaver + 1};
  }
  if (all_leave) {  // free the old block now, or memory would peak here
    block = Block();
    move.leaving = {};
  }
}

/// Hands each parcel to its block, and opens blocks for the cells that had none.
/// Afterwards `moves` follows the new order of the blocks.
void Domain::route(std::vector<Move>& moves, bool all_leave) {
  std::map<Cell, std::vector<std::span<const Particle>>> opened;
  for (const Move& move : moves) {
    for (const Move::Parcel& parcel : move.sent) {
      (parcel.block != nullptr ? moves[parcel.block->slot].received : opened[parcel.cell])
          .push_back(parcel.particles);
    }
  }
  if (!opened.empty()) {
    std::vector<std::pair<std::unique_ptr<Block>, Move>> merged;
    for (std::size_t slot = 0; slot < blocks_.size(); ++slot) {
      merged.emplace_back(std::move(blocks_[slot]), std::move(moves[slot]));
    }
    for (auto& [cell, received] : opened) {
      merged.emplace_back(std::make_unique<Block>(), Move{.received = std::move(received)});
      merged.back().first->cell = cell;
    }
    // The blocks of an old grid are empty by now. They only keep their parcels alive.
    const auto first = merged.begin() + (all_leave ? std::ssize(blocks_) : 0);
    std::sort(first, merged.end(),
              [](const auto& a, const auto& b) { return a.first->cell < b.first->cell; });
    blocks_.clear();
    moves.clear();
    for (auto& [block, move] : merged) {
      blocks_.push_back(std::move(block));
      moves.push_back(std::move(move));
    }
  }
  std::vector<double> costs;
  costs.reserve(blocks_.size());
  for (std::size_t slot = 0; slot < blocks_.size(); ++slot) {
    std::size_t count = blocks_[slot]->size() - moves[slot].leaving.size();
    for (const auto& parcel : moves[slot].received) count += parcel.size();
    costs.push_back(count == 0 ? 0 : kBlockOverhead + static_cast<double>(count));
  }
  share_blocks(costs);
}

void Domain::share_blocks(const std::vector<double>& costs) {
  cells_.resize(blocks_.size());
  for (std::size_t slot = 0; slot < blocks_.size(); ++slot) {
    // Written only on a change, which leaves the block in its own thread's cache.
    if (blocks_[slot]->slot != slot) blocks_[slot]->slot = slot;
    cells_[slot] = blocks_[slot]->cell;
  }
  shares_ = share_out(costs, team_.size());
}

void Domain::share_blocks_by_size() {
  std::vector<double> costs;
  costs.reserve(blocks_.size());
  for (const auto& block : blocks_) {
    costs.push_back(kBlockOverhead + static_cast<double>(block->size()));
  }
  share_blocks(costs);
}

/// The size of a typical particle's block.
double Domain::population() const {
  double squares = 0;
  for (const auto& block : blocks_) squares += static_cast<double>(block->size() * block->size());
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
  return sample;
}

void Domain::state(Archive& archive) {
  archive.value("box origin", box_.origin);
  archive.value("box edges", box_.edges);
  archive.value("grid origin", grid_.origin);
  archive.value("grid edge", grid_.edge);
  archive.value("grid count", grid_.count);
  archive.value("grid population", grid_population_);
  std::vector<std::uint64_t> sizes;
  sizes.reserve(blocks_.size());
  for (const auto& block : blocks_) sizes.push_back(block->size());
  archive.array("block sizes", sizes);
  if (archive.loading()) {
    blocks_.clear();
    blocks_.resize(sizes.size());
    // Each thread touches its blocks' memory first, which places it near that thread.
    team_.for_each(share_out(std::vector<double>(sizes.begin(), sizes.end()), team_.size()),
                   [&](std::size_t slot, int) {
                     Block& block = *(blocks_[slot] = std::make_unique<Block>());
                     block.reset(sizes[slot]);
                     for (std::size_t k = 0; k < block.size(); ++k) block.set(k, {});
                   });
  }
  for (const auto& block : blocks_) {
    archive.value("cell", block->cell);
    archive.array("position", block->position);
    archive.array("velocity", block->velocity);
    archive.array("index", block->index);
    archive.array("image", block->image);
    archive.array("type", block->type);
    archive.value("centre", block->centre);
    archive.value("half extent", block->half_extent);
    archive.value("spread", block->spread);
    for (Buffer<float>& reference : block->reference) archive.array("reference", reference);
  }
  if (!archive.loading()) return;
  share_blocks_by_size();
  note_arrangement();
  history_.sorted = box_;  // unless the checkpoint has a history, which comes next
  history_.grid_edges = box_.edges;
}

void Domain::BoxHistory::state(Archive& archive) {
  archive.value("sorted origin", sorted.origin);
  archive.value("sorted edges", sorted.edges);
  archive.value("grid edges", grid_edges);
}

}  // namespace loup
