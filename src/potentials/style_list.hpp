#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace loup {

/// Turns the declarations of pair styles or of bonded styles into styles that are ready to use.
template <class Style>
std::vector<std::shared_ptr<const Style>> compile_styles(std::vector<Style> declared) {
  std::vector<std::shared_ptr<const Style>> all;
  all.reserve(declared.size());
  for (Style& style : declared) {
    style.compile();
    all.push_back(std::make_shared<const Style>(std::move(style)));
  }
  return all;
}

}  // namespace loup
