#pragma once

#include <string>
#include <vector>

#include "cli/json.hpp"
#include "observables/result.hpp"

// The results of analyses as text, JSON and CSV.

namespace loup::cli {

/// Whether a value has an error bar that may be too small.
bool is_in_doubt(const Quantity& value);

/// As in "0.7302 +- 0.0012": both end at the second digit of the error.
std::string rounded_to_error(double value, double error);

enum class Digits { kAll, kSignificant };

/// One line. Returns whether its error bar is in doubt.
bool print_value(const Quantity& value, Digits digits = Digits::kAll);

/// Returns whether any error bar is in doubt.
bool print_analyses(const std::vector<AnalysisResult>& results, Digits digits = Digits::kAll);

/// What the error bars and their marks mean.
void print_legend(bool in_doubt);

Json values_as_json(const std::vector<Quantity>& values);
Json analyses_as_json(const std::vector<AnalysisResult>& results);

std::string csv_field(const std::string& text);
std::string csv_number(double number);

/// "name,value,error,settled,units"
std::string value_as_csv(const Quantity& value);

/// Prints an analysis's table, or with the name "values" the single values of all.
/// `others` are more names to suggest if there is no such table.
void print_csv(const std::vector<AnalysisResult>& results, const std::string& name,
               std::vector<std::string> others = {});

}  // namespace loup::cli
