#include "cli/json.hpp"

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>

namespace loup::cli {
namespace {

/// Results hold ids and counts as doubles. The library would print those as 7.0, which a reader
/// cannot use as an index.
void make_whole_numbers_integers(Json& value) {
  constexpr double kMostPlainDigits = 1e16;  // larger numbers read better with an exponent
  if (value.is_structured()) {
    for (Json& item : value) make_whole_numbers_integers(item);
  } else if (value.is_number_float()) {
    const auto number = value.get<double>();
    if (std::abs(number) < kMostPlainDigits && number == std::floor(number))
      value = static_cast<std::int64_t>(number);
  }
}

}  // namespace

std::string format_json(Json document) {
  make_whole_numbers_integers(document);
  return document.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

}  // namespace loup::cli
