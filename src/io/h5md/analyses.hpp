#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/h5md/safe_file.hpp"
#include "observables/result.hpp"

namespace loup::h5 {

/// Replaces /analysis again and again. Two groups take turns: the one that nothing links to is
/// overwritten in place, and one write then moves the link. So a kill leaves one whole set of
/// results, and the file grows only when a table does.
class AnalysisGroups {
 public:
  /// Commits the file.
  void replace(SafeFile& file, const std::vector<AnalysisResult>& results);

 private:
  struct StoredResults {
    Handle handle;
    std::map<std::string, std::string> layouts;  // all about each analysis but its numbers
  };
  std::array<StoredResults, 2> groups_;
  std::size_t turns_ = 0;
};

/// In order of name.
std::vector<AnalysisResult> read_analyses(hid_t file);

}  // namespace loup::h5
