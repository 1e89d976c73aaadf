#pragma once

#include <initializer_list>
#include <vector>

#include "core/state.hpp"
#include "observables/footprint.hpp"
#include "observables/result.hpp"

namespace loup {

/// Keeps a few numbers from every sample, for a table against time and for their means.
class SampleSeries {
 public:
  /// `kinds` describe the numbers, and have no data.
  SampleSeries(std::vector<Quantity> kinds, const Units& units);

  /// One number for each kind.
  void add(double time, std::initializer_list<double> numbers);

  /// Each kind is a column, and its mean is the value "mean_NAME".
  [[nodiscard]] AnalysisResult result() const;

  void state(Archive& archive);
  [[nodiscard]] Footprint footprint(const Sampling& sampling) const;

 private:
  std::vector<Quantity> columns_;
};

}  // namespace loup
