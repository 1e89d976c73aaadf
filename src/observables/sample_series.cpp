#include "observables/sample_series.hpp"

#include <utility>

#include "observables/average.hpp"

namespace loup {

SampleSeries::SampleSeries(std::vector<Quantity> kinds, const Units& units)
    : columns_(std::move(kinds)) {
  columns_.insert(columns_.begin(), {"time", "time", unit_label(units, {.time = 1})});
}

void SampleSeries::add(double time, std::initializer_list<double> numbers) {
  auto column = columns_.begin();
  column->data.push_back(time);
  for (const double number : numbers) (++column)->data.push_back(number);
}

AnalysisResult SampleSeries::result() const {
  AnalysisResult result{columns_};
  for (Quantity& column : std::span(result.columns).subspan(1)) {
    const auto [mean, error, settled] = average(column.data);
    const bool drifting = drifts(column.data);
    result.values.push_back({.name = "mean_" + column.name,
                             .label = column.label,
                             .units = column.units,
                             .data = {mean},
                             .legend = column.legend,
                             .error = {column.data.size() > 1 ? error : kUnknown},
                             .settled = settled && !drifting});
    if (drifting && result.note.empty())
      result.note = column.name + " drifts, so its mean is not that of a steady state";
    column.error.assign(column.data.size(), 0);  // a row is one sample, and not an estimate
  }
  return result;
}

void SampleSeries::state(Archive& archive) {
  for (Quantity& column : columns_) archive.array("series", column.data);
}

/// A result holds a copy of each number, and its error.
Footprint SampleSeries::footprint(const Sampling& sampling) const {
  return {3 * sizeof(double) * static_cast<double>(columns_.size()) * sampling.count};
}

}  // namespace loup
