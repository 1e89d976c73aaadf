#include <glob.h>

#include <filesystem>

#include "lammps/script.hpp"

namespace loup::lammps {
namespace {

bool names_a_file(std::string path) {
  std::error_code error;
  const std::size_t star = path.find('*');
  if (star == std::string::npos) return std::filesystem::exists(path, error);
  glob_t found{};
  const bool has_match =
      glob(path.insert(star, "[0-9]").c_str(), GLOB_NOSORT, nullptr, &found) == 0;
  globfree(&found);
  return has_match;
}

}  // namespace

std::string input_path(const ScriptOptions& options, const std::string& path) {
  if (options.inputs.empty() || names_a_file(path)) return path;
  return std::filesystem::path(options.inputs) / path;  // an absolute path stays as it is
}

}  // namespace loup::lammps
