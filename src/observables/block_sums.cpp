#include "observables/block_sums.hpp"

#include <algorithm>
#include <cmath>

#include "core/interruption.hpp"

namespace loup {
namespace {

/// All numbers of a result that have an error bar.
template <class Visit>
void for_each_number(AnalysisResult& result, const Visit& visit) {
  std::size_t number = 0;
  const auto visit_all = [&](Quantity& quantity) {
    for (std::size_t row = 0; row < quantity.data.size(); ++row) visit(quantity, row, number++);
  };
  for (std::size_t k = 1; k < result.columns.size(); ++k) visit_all(result.columns[k]);
  for (Quantity& value : result.values) visit_all(value);
}

/// How one number has changed as each block was left out.
struct Spread {
  double squares = 0;
  double neighbours = 0;  // the sum of products of consecutive changes
  double last = 0;

  void add(double change) {
    squares += change * change;
    neighbours += change * last;
    last = change;
  }
  [[nodiscard]] double correlation() const { return squares > 0 ? neighbours / squares : 0; }
};

std::vector<double> divided(std::vector<double> sums, std::int64_t samples) {
  for (double& sum : sums) sum /= static_cast<double>(samples);
  return sums;
}

}  // namespace

std::span<double> BlockSums::next(std::size_t width) {
  if (samples_ == length_ * static_cast<std::int64_t>(most_)) {
    for (std::size_t k = 0; k < most_ / 2; ++k) blocks_[k] = total(2 * k, 2 * k + 2);
    blocks_.resize(most_ / 2);
    length_ *= 2;
  }
  if (samples_++ % length_ == 0) blocks_.emplace_back(blocks_.empty() ? 0 : blocks_[0].size());
  return current(width);
}

void BlockSums::add(std::span<const double> terms) {
  const std::span<double> sums = next(terms.size());
  for (std::size_t k = 0; k < terms.size(); ++k) sums[k] += terms[k];
}

std::span<double> BlockSums::current(std::size_t width) {
  if (blocks_.back().size() < width) {
    for (std::vector<double>& block : blocks_) block.resize(width);
  }
  return blocks_.back();
}

std::vector<double> BlockSums::total(std::size_t first, std::size_t end) const {
  std::vector<double> sums = blocks_[first];
  for (std::size_t block = first + 1; block < end; ++block) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += blocks_[block][k];
  }
  return sums;
}

std::vector<double> BlockSums::means() const { return divided(total(0, blocks_.size()), samples_); }

std::vector<double> BlockSums::block_means(std::size_t term) const {
  std::vector<double> means(samples_ / length_);
  for (std::size_t k = 0; k < means.size(); ++k) means[k] = blocks_[k][term];
  return divided(std::move(means), length_);
}

AnalysisResult BlockSums::estimate(const std::function<AnalysisResult(Means)>& derive) const {
  const std::vector<double> all = total(0, blocks_.size());
  AnalysisResult result = derive(divided(all, samples_));
  std::vector<double> whole;
  std::vector<std::int64_t> joins;  // for each number, how many blocks count as one
  for_each_number(result, [&](Quantity& quantity, std::size_t row, std::size_t) {
    quantity.error.push_back(kUnknown);
    whole.push_back(quantity.data[row]);
    // A number whose terms span more samples than a block has would correlate blocks that are not
    // neighbours. For such a number, blocks are joined until they are long enough.
    joins.push_back(1);
    while (!quantity.reach.empty() && joins.back() * length_ < quantity.reach[row])
      joins.back() *= 2;
  });

  for (std::int64_t joined = 1; samples_ / (joined * length_) >= 2; joined *= 2) {
    if (std::ranges::count(joins, joined) == 0) continue;
    const std::int64_t parts = samples_ / (joined * length_);  // the last also takes what is left
    std::vector<Spread> spreads(whole.size());
    for (std::int64_t part = 0; part < parts; ++part) {
      check_interruption();
      const bool is_last = part + 1 == parts;
      const std::int64_t taken = is_last ? samples_ - part * joined * length_ : joined * length_;
      std::vector<double> rest =
          total(part * joined, is_last ? blocks_.size() : (part + 1) * joined);
      for (std::size_t k = 0; k < rest.size(); ++k) rest[k] = all[k] - rest[k];
      AnalysisResult without = derive(divided(std::move(rest), samples_ - taken));
      const double weight =
          std::sqrt(static_cast<double>(samples_ - taken) / static_cast<double>(taken * parts));
      for_each_number(without, [&](Quantity& quantity, std::size_t row, std::size_t number) {
        spreads[number].add(weight * (quantity.data[row] - whole[number]));
      });
    }
    for_each_number(result, [&](Quantity& quantity, std::size_t row, std::size_t number) {
      if (joins[number] != joined) return;
      // Correlation between neighbouring blocks adds to the variance. If it is strong, blocks that
      // are further apart are correlated too, and the error bar is not reliable.
      const double shared = std::max(0.0, spreads[number].correlation());
      quantity.error[row] = std::sqrt(spreads[number].squares * (1 + 2 * shared));
      quantity.settled = quantity.error[row] <= 1e-12 * std::abs(whole[number]) ||
                         (parts >= 8 && shared < 0.4 && std::isfinite(quantity.error[row]));
    });
  }
  return result;
}

Footprint BlockSums::footprint(double width, double numbers, double samples) const {
  const double blocks = std::min(samples, static_cast<double>(most_));
  // Each number of the result has an error. To find that, estimate() holds the total and the means
  // of the sums, and for each number a copy and its count of joined blocks. With several samples it
  // adds the number's spread, and its value without one block.
  constexpr double kSpreadBytes = sizeof(Spread) + sizeof(double);
  const double for_each_number = 2 * sizeof(double) + (samples > 1 ? kSpreadBytes : 0);
  return {sizeof(double) * (blocks * width + 2 * numbers),
          2 * sizeof(double) * width + for_each_number * numbers};
}

void BlockSums::state(Archive& archive, const VectorPart* part) {
  archive.value("samples", samples_);
  archive.value("block length", length_);
  blocks_.resize((samples_ + length_ - 1) / length_);
  for (std::vector<double>& block : blocks_)
    part != nullptr ? part->state(archive, "sums", block) : archive.array("sums", block);
}

}  // namespace loup
