#include "observables/bin_sums.hpp"

#include <algorithm>
#include <utility>

namespace loup {

void SparseSums::operator+=(const SparseSums& other) {
  SparseSums merged;
  merged.reserve(size() + other.size());
  auto next = other.begin();
  for (SparseTerm term : *this) {
    for (; next != other.end() && next->place < term.place; ++next) merged.push_back(*next);
    if (next != other.end() && next->place == term.place) term.value += next++->value;
    merged.push_back(term);
  }
  merged.insert(merged.end(), next, other.end());
  *this = std::move(merged);
}

void BinRows::begin_block(std::size_t bins, std::size_t width) {
  width_ = width;
  row_of_bin_.resize(bins, kNone);
}

void BinRows::add_row(std::size_t bin) {
  row_of_bin_[bin] = static_cast<std::uint32_t>(reached_.size());
  reached_.push_back(bin);
  sums_.resize(sums_.size() + width_);
}

SparseSums BinRows::end_block() {
  SparseSums sparse;
  sparse.reserve(sums_.size());
  std::ranges::sort(reached_);
  for (const std::size_t bin : reached_) {
    const double* row = sums_.data() + std::exchange(row_of_bin_[bin], kNone) * width_;
    for (std::size_t k = 0; k < width_; ++k) {
      if (row[k] != 0) sparse.push_back({bin * width_ + k, row[k]});
    }
  }
  reached_.clear();
  sums_.clear();
  return sparse;
}

}  // namespace loup
