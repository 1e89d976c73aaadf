#include "library/public_results.hpp"

namespace loup {

std::vector<results::Value> to_public(const std::vector<Quantity>& values) {
  std::vector<results::Value> all;
  all.reserve(values.size());
  for (const Quantity& one : values)
    all.push_back({one.name, one.units, one.data[0], one.error[0], one.settled});
  return all;
}

results::Analysis to_public(const AnalysisResult& result) {
  results::Analysis analysis{result.name,
                             result.style,
                             result.note,
                             result.samples,
                             result.first_step,
                             result.last_step,
                             to_public(result.values)};
  for (const Quantity& column : result.columns) {
    analysis.columns.push_back({column.name, column.label, column.units, column.data,
                                analysis.columns.empty() ? std::vector<double>() : column.error});
  }
  return analysis;
}

}  // namespace loup
