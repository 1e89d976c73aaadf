#include "cli/sweep/figures.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "cli/child_process.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace loup::cli {
namespace {

namespace fs = std::filesystem;

/// The one beside this program is of the same version, so it goes before those of the PATH.
fs::path find_plotter() {
  std::error_code ignored;
  const char* path = std::getenv("PATH");
  std::vector<fs::path> folders{fs::read_symlink("/proc/self/exe", ignored).parent_path()};
  std::istringstream listed(path != nullptr ? path : "");
  for (std::string folder; std::getline(listed, folder, ':');) folders.emplace_back(folder);
  for (const fs::path& folder : folders) {
    if (!folder.empty() && access((folder / "loup-plot").c_str(), X_OK) == 0)
      return folder / "loup-plot";
  }
  throw InputError("--plot needs loup-plot, which is neither beside loup nor on the PATH");
}

}  // namespace

void check_figures(const std::vector<std::string>& wanted, const std::vector<std::string>& names) {
  Child child{.arguments = {"sweep", "--check"}, .program = find_plotter()};
  for (const std::string& name : names) child.arguments.push_back("--name=" + name);
  child.arguments.insert(child.arguments.end(), {"--", "."});
  child.arguments.insert(child.arguments.end(), wanted.begin(), wanted.end());
  std::string said;
  const ChildEnd end = run_child(child, [&](std::string_view line) { (said += line) += '\n'; });
  if (end.status == kFinished && end.signal == 0) return;
  throw InputError(fmt::format("--plot: {}",
                               said.empty() ? "cannot run " + child.program.string() : trim(said)));
}

ExitStatus draw_figures(const std::vector<std::string>& wanted, const fs::path& folder) {
  Child child{.arguments = {"sweep", "--", folder.string()}, .program = find_plotter()};
  child.arguments.insert(child.arguments.end(), wanted.begin(), wanted.end());
  const ChildEnd end = run_child(child, log::info);
  if (end.status == kFinished && end.signal == 0) return kFinished;
  log::error(fmt::format(
      "not all figures were drawn. The results are saved, so try again with loup-plot sweep {}",
      folder.string()));
  return end.status == kBadInput ? kBadInput : kFailed;
}

}  // namespace loup::cli
