#pragma once

#include <string>

#include "observables/result.hpp"

// Single values that are read off the curves of a correlation in time.

namespace loup {

/// The value "relaxation_time": where a curve first falls to 1/e. It is unknown if it never does.
Quantity relaxation_time(const Quantity& lags, const Quantity& curve);

/// What a result notes if one of its relaxation times is unknown; otherwise empty.
std::string note_on_relaxation(const AnalysisResult& result);

/// The row in which a curve is highest.
std::size_t peak_row(const Quantity& curve);

/// Adds the value `name`, with the curve's height in a row, and "peak_time". The row is chosen from
/// all samples, so the time has the spacing of the rows for its error bar.
void add_peak(AnalysisResult& result, const std::string& name, const Quantity& curve,
              std::size_t row);

}  // namespace loup
