#pragma once

#include <string>

#include "observables/result.hpp"

// Single values that are read off the curves of a correlation in time.

namespace loup {

/// The value "relaxation_time": where a curve first falls to 1/e. It is unknown if it never does.
Quantity relaxation_time(const Quantity& lags, const Quantity& curve);

/// What a result notes if one of its relaxation times is unknown; otherwise empty.
std::string note_on_relaxation(const AnalysisResult& result);

/// Adds the values `name` and "peak_time": the height and the time of the row in which a curve is
/// highest, less two error bars. That keeps the noise at long lags from passing for a peak.
void add_peak(AnalysisResult& result, const std::string& name, const Quantity& curve);

}  // namespace loup
