#include "observables/cell_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/buffer.hpp"
#include "core/interruption.hpp"
#include "core/machine.hpp"

namespace loup {
namespace {

constexpr std::size_t kParticlesInPiece = 128;

std::int64_t divide_down(std::int64_t number, std::int64_t by) {
  return number / by - static_cast<std::int64_t>(number % by < 0);
}

}  // namespace

CellList::CellList(const Box& box, std::span<const Vec3> positions,
                   std::span<const std::uint32_t> members, double range)
    : box_(box), range_(range), position_(members.size()), particle_(members.size()) {
  double images = 1;
  for (int k = 0; k < box.dimension; ++k)
    images *= box.periodic[k] ? 1 + 2 * range / box.edges[k] : 1;
  if (images > 1000)
    require_memory(images * (100 + 16 * static_cast<double>(members.size())),
                   fmt::format("the neighbours within {:g} in this box", range));
  choose_cells(positions, members);
  first_.resize(cells_[0] * cells_[1] * cells_[2] + 2);
  for (const std::uint32_t p : members) ++first_[cell_of(positions[p]) + 2];
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  for (const std::uint32_t p : members) {
    const std::size_t place = first_[cell_of(positions[p]) + 1]++;
    position_[place] = positions[p];
    particle_[place] = p;
  }
}

void CellList::choose_cells(std::span<const Vec3> positions,
                            std::span<const std::uint32_t> members) {
  for (int k = 0; k < box_.dimension; ++k) {
    if (box_.periodic[k] || members.empty()) continue;
    const auto [low, high] =
        std::ranges::minmax(members, {}, [&](std::uint32_t p) { return positions[p][k]; });
    box_.origin[k] = positions[low][k];
    box_.edges[k] = std::max(range_, positions[high][k] - positions[low][k]);
  }
  const auto count = [&](int k, double width) {
    return k < box_.dimension ? std::max(1.0, std::floor(box_.edges[k] / width)) : 1.0;
  };
  double width = range_ / 2;
  while (count(0, width) * count(1, width) * count(2, width) >
         static_cast<double>(members.size() + 1)) {
    width *= 1.26;
  }
  for (int k = 0; k < box_.dimension; ++k) {
    cells_[k] = static_cast<std::int64_t>(count(k, width));
    reach_[k] = static_cast<std::int64_t>(std::ceil(range_ * count(k, width) / box_.edges[k]));
  }
}

std::size_t CellList::cell_of(const Vec3& position) const {
  std::size_t cell = 0;
  for (int k = box_.dimension - 1; k >= 0; --k) {
    const auto cells = static_cast<double>(cells_[k]);
    const double along = (position[k] - box_.origin[k]) / box_.edges[k] * cells;
    cell = cell * cells_[k] + static_cast<std::size_t>(std::clamp(along, 0.0, cells - 1));
  }
  return cell;
}

std::size_t CellList::pieces() const { return divide_up(position_.size(), kParticlesInPiece); }

/// The cell itself is left out. For pairs that count once, so is all that comes before it.
std::vector<CellList::Run> CellList::runs_around(std::size_t cell, Pairs pairs) const {
  const auto number = static_cast<std::int64_t>(cell);
  const std::array home{number % cells_[0], number / cells_[0] % cells_[1],
                        number / cells_[0] / cells_[1]};
  std::vector<Run> runs;
  const auto add = [&](const std::array<std::int64_t, 3>& offset) {
    Vec3 shift;
    std::int64_t other = 0;
    for (int k = 2; k >= 0; --k) {
      const std::int64_t along = home[k] + offset[k];
      const std::int64_t image =
          along >= 0 && along < cells_[k] ? 0 : divide_down(along, cells_[k]);
      if (image != 0 && !box_.periodic[k]) return;
      shift[k] = static_cast<double>(image) * box_.edges[k];
      other = other * cells_[k] + along - image * cells_[k];
    }
    if (!runs.empty() && runs.back().end == first_[other] && runs.back().shift == shift) {
      runs.back().end = first_[other + 1];
    } else {
      runs.push_back({first_[other], first_[other + 1], shift});
    }
  };
  bool takes = pairs == Pairs::kBothWays;
  for (std::int64_t z = -reach_[2]; z <= reach_[2]; ++z) {
    for (std::int64_t y = -reach_[1]; y <= reach_[1]; ++y) {
      for (std::int64_t x = -reach_[0]; x <= reach_[0]; ++x) {
        if (x == 0 && y == 0 && z == 0) {
          takes = true;
        } else if (takes) {
          add({x, y, z});
        }
      }
    }
  }
  return runs;
}

void CellList::visit(std::size_t piece, Pairs pairs, const Visit& visit) const {
  const std::size_t end = std::min(position_.size(), (piece + 1) * kParticlesInPiece);
  const double limit = range_ * range_;
  std::vector<Near> found;
  for (std::size_t i = piece * kParticlesInPiece; i < end;) {
    const std::size_t cell = cell_of(position_[i]);
    const std::vector<Run> runs = runs_around(cell, pairs);
    std::size_t most = first_[cell + 1] - first_[cell];
    for (const Run& run : runs) most += run.end - run.begin;
    if (found.size() < most) found.resize(most);
    for (; i < std::min(end, first_[cell + 1]); ++i) {
      check_interruption(most);
      Near* next = found.data();
      const auto search = [&](const Run& run) {
        const Vec3 centre = position_[i] - run.shift;
        for (std::size_t j = run.begin; j < run.end; ++j) {
          const Vec3 separation = position_[j] - centre;
          const double squared = dot(separation, separation);
          *next = {separation, squared, particle_[j]};
          next += static_cast<int>(squared < limit);  // a branch would be mispredicted
        }
      };
      if (pairs == Pairs::kBothWays) search({first_[cell], i});
      search({i + 1, first_[cell + 1]});
      for (const Run& run : runs) search(run);
      visit(particle_[i], {found.data(), next});
    }
  }
}

std::vector<std::int64_t> count_pairs(const CellList& list, const Sequence<std::int32_t>& type,
                                      std::span<const std::int32_t> kind_of_type, std::size_t kinds,
                                      std::size_t bins, Team& team, const KeepsPair& keeps) {
  const double per_length = static_cast<double>(bins) / list.range();
  std::vector<std::int64_t> total(kinds * kinds * bins);
  PerThread<std::vector<std::int64_t>> counts(team);  // whole numbers add up in any order
  team.for_each(list.pieces(), [&](std::size_t piece, int thread) {
    std::vector<std::int64_t>& count = counts[thread];
    count.resize(total.size());
    list.visit(piece, CellList::Pairs::kOnce, [&](std::uint32_t particle, std::span<Near> others) {
      const std::int32_t own = kind_of_type[type[particle]];
      for (const Near& near : others) {
        const std::int32_t other = kind_of_type[type[near.particle]];
        const std::int32_t low = std::min(own, other);
        if (low < 0 || (keeps && !keeps(particle, near))) continue;
        const std::size_t bin = static_cast<std::uint32_t>(std::sqrt(near.squared) * per_length);
        ++count[(low * kinds + std::max(own, other)) * bins + std::min(bin, bins - 1)];
      }
    });
  });
  for (int thread = 0; thread < team.size(); ++thread) {
    for (std::size_t k = 0; k < counts[thread].size(); ++k) total[k] += counts[thread][k];
  }
  return total;
}

double ball_volume(double radius, int dimension) {
  return std::numbers::pi * radius * radius * (dimension == 3 ? 4 * radius / 3 : 1);
}

}  // namespace loup
