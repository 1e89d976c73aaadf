#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace loup::cli {

/// Its keys stay in the order in which they were added.
using Json = nlohmann::ordered_json;

/// The text of a document, with a final newline. Whole numbers have no decimal point, what is not
/// finite becomes null, and bytes that are not valid UTF-8 become U+FFFD.
std::string format_json(Json document);

}  // namespace loup::cli
