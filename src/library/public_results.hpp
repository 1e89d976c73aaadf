#pragma once

#include <vector>

#include "loup/results.hpp"
#include "observables/result.hpp"

// Results in the form that the public interface promises, so that the inside stays free to change.

namespace loup {

std::vector<results::Value> to_public(const std::vector<Quantity>& values);
results::Analysis to_public(const AnalysisResult& result);

}  // namespace loup
