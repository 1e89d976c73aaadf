#include "neighbors/list_writer.hpp"

#include <algorithm>
#include <utility>

namespace loup {
namespace {

constexpr std::uint16_t site_of(std::size_t entry) { return entry & (PairList::kPage - 1); }

/// Most lists have only rows or only singles, and a thin gas has many blocks with next to nothing.
template <class T>
void copy_or_free(Buffer<T>& buffer, std::span<const T> values, bool is_needed) {
  if (is_needed) return buffer.assign(values);
  buffer = {};
}

}  // namespace

void ListWriter::start(std::size_t particles_in_rows) {
  particles_in_rows_ = particles_in_rows;
  rows_.clear();
  masked_.clear();
  runs_.clear();
  first_masked_ = site_count_ = single_count_ = 0;
}

void ListWriter::add_row(std::span<const std::int32_t> inside, std::span<const std::int32_t> shell,
                         std::uint32_t all_lanes) {
  // The pair loop takes two sites at a time.
  if ((inside.size() + shell.size()) % 2 == 1) {
    std::span<const std::int32_t>& entries = inside.empty() ? shell : inside;
    add_masked(site_of(entries.back()), all_lanes);
    entries = entries.first(entries.size() - 1);
  }
  if ((masked_.size() - first_masked_) % 2 == 1) masked_.push_back({0, 0});

  sites_.grow(site_count_ + inside.size() + shell.size());
  std::uint16_t* __restrict sites = sites_.data() + site_count_;
  site_count_ += inside.size() + shell.size();
  std::transform(inside.begin(), inside.end(), sites, site_of);
  std::array<std::uint32_t, PairList::kBuckets> next{};
  for (const std::int32_t entry : shell) ++next[entry >> PairList::kPageBits];
  PairList::Row& row = rows_.emplace_back();
  row.masked = masked_.size() - std::exchange(first_masked_, masked_.size());
  std::uint32_t end = inside.size();
  for (int bucket = 0; bucket < PairList::kBuckets; ++bucket) {
    end += std::exchange(next[bucket], end);
    row.ends[bucket] = end;
  }
  for (const std::int32_t entry : shell) {
    sites[next[entry >> PairList::kPageBits]++] = site_of(entry);
  }
}

void ListWriter::end_run(double cutoff) {
  if (single_count_ > (runs_.empty() ? 0 : runs_.back().end))
    runs_.push_back({single_count_, cutoff});
}

void ListWriter::finish(PairList& list, std::span<const PairList::Undecided> undecided,
                        double cutoff) {
  if (!undecided.empty()) {
    runs_.push_back({single_count_, cutoff});
    for (std::uint32_t* side : room_for_singles(undecided.size()))
      std::fill_n(side, undecided.size(), 0);
    keep_singles(undecided.size());
  }
  list.particles_in_rows = particles_in_rows_;
  const bool has_rows = !rows_.empty();
  copy_or_free<PairList::Row>(list.rows, rows_, has_rows);
  copy_or_free<PairList::Masked>(list.masked, masked_, has_rows);
  copy_or_free<std::uint16_t>(list.sites, {sites_.data(), site_count_}, has_rows);
  for (int side = 0; side < 2; ++side) {
    copy_or_free<std::uint32_t>(list.singles[side], {singles_[side].data(), single_count_},
                                !runs_.empty());
  }
  copy_or_free<PairList::Run>(list.runs, runs_, !runs_.empty());
  copy_or_free(list.undecided, undecided, !undecided.empty());
}

}  // namespace loup
