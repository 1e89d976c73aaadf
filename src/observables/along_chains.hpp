#pragma once

#include <memory>
#include <vector>

#include "observables/block_sums.hpp"
#include "observables/molecules.hpp"

namespace loup {

/// Averages a function of two items of a chain, such as two beads or two bonds, by how many bonds
/// lie between them, for all chains and for those of each length. A ring counts as if it were cut
/// open, which leaves out some of its pairs and favours none.
class AlongChains {
 public:
  /// A chain has `fewer_items` fewer items than beads.
  AlongChains(Options& options, const AnalysisSetup& setup, std::size_t fewer_items)
      : molecules_(std::make_shared<const Molecules>(options, setup, Molecules::Taken::kChains)),
        fewer_items_(fewer_items),
        separations_(separations_up_to(molecules_->lengths().back() - 1 -
                                       static_cast<std::int64_t>(fewer_items))) {
    if (separations_.empty()) options.fail("style", "needs chains of three beads or more");
  }

  [[nodiscard]] const Molecules& molecules() const { return *molecules_; }
  [[nodiscard]] const BlockSums& sums() const { return sums_; }

  /// `items` is an array of beads. `one(item)` is averaged over all of them, and `two(a, b)` over
  /// the pairs.
  template <class Item, class One, class Two>
  void add(std::span<const Item> items, Team& team, const One& one, const Two& two) {
    const auto add_chain = [&](const Molecules::Molecule& chain, std::span<double> sums) {
      const std::span<const Item> own = items.subspan(chain.first, chain.size - fewer_items_);
      double* sum = &sums[molecules_->subset_of(chain) * width()];
      for (const Item& item : own) sum[0] += one(item);
      sum[1] += static_cast<double>(own.size());
      for (const std::size_t apart : separations_) {
        if (apart >= own.size()) break;
        sum += 2;
        double total = 0;
        for (std::size_t n = apart; n < own.size(); ++n) total += two(own[n - apart], own[n]);
        sum[0] += total;
        sum[1] += static_cast<double>(own.size() - apart);
      }
    };
    std::vector<double> sums =
        molecules_->sum(team, molecules_->subsets().size() * width(), add_chain);
    molecules_->subsets().add_up(sums, width());
    sums_.add(sums);
  }

  [[nodiscard]] Quantity separation_column(std::string scale) const {
    return {"separation", "bonds apart",   "", {separations_.begin(), separations_.end()},
            "",           std::move(scale)};
  }
  [[nodiscard]] double mean_of_one(BlockSums::Means means, std::size_t subset) const {
    return means[subset * width()] / means[subset * width() + 1];
  }
  /// It is unknown where the chains of the subset are too short.
  [[nodiscard]] std::vector<double> curve(BlockSums::Means means, std::size_t subset) const {
    std::vector<double> curve;
    for (std::size_t at = subset * width() + 2; at < (subset + 1) * width(); at += 2)
      curve.push_back(means[at + 1] > 0 ? means[at] / means[at + 1] : kUnknown);
    return curve;
  }

  /// What a result should note; mostly empty.
  [[nodiscard]] std::string note() const {
    return molecules_->has(Molecules::Shape::kBranched) ? "branched molecules are left out" : "";
  }

  void state(Archive& archive) { sums_.state(archive); }

 private:
  /// A subset has a sum and a count for its single items, and then for each separation.
  [[nodiscard]] std::size_t width() const { return 2 + 2 * separations_.size(); }

  std::shared_ptr<const Molecules> molecules_;
  std::size_t fewer_items_;
  std::vector<std::int64_t> separations_;
  BlockSums sums_;
};

}  // namespace loup
