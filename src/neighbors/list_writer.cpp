#include "neighbors/list_writer.hpp"

#include <algorithm>
#include <utility>

namespace loup {
namespace {

constexpr std::uint16_t site_of(std::size_t entry) { return entry & (PairList::kPage - 1); }
constexpr std::uint16_t first_lanes(std::size_t count) { return (1U << count) - 1; }

}  // namespace

void ListWriter::start(std::size_t particles, std::size_t cluster_size,
                       std::vector<Exclusions::Mask> masks) {
  particles_ = particles;
  cluster_size_ = cluster_size;
  exclusions_ = std::move(masks);
  rows_.clear();
  masked_.clear();
  undecided_.clear();
  site_count_ = 0;
}

void ListWriter::add_row(std::size_t page, std::size_t cluster, std::span<std::int32_t> inside,
                         std::span<std::int32_t> shell) {
  const std::size_t first_masked = masked_.size();
  const std::size_t first = cluster * cluster_size_;
  if (first / PairList::kPage == page) {
    for (std::size_t lane = 1; lane < std::min(cluster_size_, particles_ - first); ++lane) {
      masked_.push_back({site_of(first + lane), first_lanes(lane)});
    }
  }
  if (!exclusions_.empty()) exclude(page, first, first_masked, inside, shell);
  // The pair loop takes two sites at a time.
  if ((inside.size() + shell.size()) % 2 == 1) {
    std::span<std::int32_t>& entries = inside.empty() ? shell : inside;
    move_to_masked(entries, &entries.back());
  }
  if ((masked_.size() - first_masked) % 2 == 1) masked_.push_back({0, 0});

  sites_.grow(site_count_ + inside.size() + shell.size());
  std::uint16_t* __restrict sites = sites_.data() + site_count_;
  site_count_ += inside.size() + shell.size();
  std::transform(inside.begin(), inside.end(), sites, site_of);
  std::array<std::uint32_t, PairList::kBuckets> next{};
  for (const std::int32_t entry : shell) ++next[entry >> PairList::kPageBits];
  PairList::Row& row = rows_.emplace_back();
  row.masked = masked_.size() - first_masked;
  std::uint32_t end = inside.size();
  for (int bucket = 0; bucket < PairList::kBuckets; ++bucket) {
    end += std::exchange(next[bucket], end);
    row.ends[bucket] = end;
  }
  for (const std::int32_t entry : shell) {
    sites[next[entry >> PairList::kPageBits]++] = site_of(entry);
  }
}

void ListWriter::exclude(std::size_t page, std::size_t first_particle, std::size_t first_masked,
                         std::span<std::int32_t>& inside, std::span<std::int32_t>& shell) {
  const auto in_this_row = [&](const auto& visit) {
    auto mask = std::partition_point(exclusions_.begin(), exclusions_.end(),
                                     [&](const auto& m) { return m.particle < first_particle; });
    for (; mask != exclusions_.end() && mask->particle < first_particle + cluster_size_; ++mask) {
      if (mask->site / PairList::kPage == page) visit(*mask, mask->particle - first_particle);
    }
  };
  excluded_lanes_.resize(PairList::kPage);
  in_this_row([&](const Exclusions::Mask& mask, std::size_t lane) {
    excluded_lanes_[site_of(mask.site)] |= 1U << lane;
  });
  for (std::span<std::int32_t>* entries : {&inside, &shell}) {
    for (std::size_t k = entries->size(); k-- > 0;) {
      if (excluded_lanes_[site_of((*entries)[k])] != 0) move_to_masked(*entries, &(*entries)[k]);
    }
  }
  for (std::size_t k = first_masked; k < masked_.size(); ++k)
    masked_[k].lanes &= ~excluded_lanes_[masked_[k].site];
  in_this_row([&](const Exclusions::Mask& mask, std::size_t lane) {
    excluded_lanes_[site_of(mask.site)] = 0;
    for (std::size_t k = first_masked; mask.is_undecided && k < masked_.size(); ++k) {
      if (masked_[k].site == site_of(mask.site))
        undecided_.push_back({mask.particle, mask.site, k, lane});
    }
  });
}

void ListWriter::move_to_masked(std::span<std::int32_t>& entries, std::int32_t* entry) {
  masked_.push_back({site_of(*entry), first_lanes(cluster_size_)});
  *entry = entries.back();
  entries = entries.first(entries.size() - 1);
}

void ListWriter::finish(PairList& list) const {
  list.rows.assign(rows_);
  list.masked.assign(masked_);
  list.undecided.assign(undecided_);
  list.sites.assign({sites_.data(), site_count_});
}

}  // namespace loup
