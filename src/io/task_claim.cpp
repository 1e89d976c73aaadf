#include "io/task_claim.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <functional>
#include <string>

#include "core/log.hpp"
#include "loup/error.hpp"
#include "parallel/launcher.hpp"
#include "parallel/ranks.hpp"

namespace loup {

TaskClaim::TaskClaim(const std::filesystem::path& folder, std::string_view work, bool may_follow) {
  const std::optional<launcher::Task> task = launcher::own_task();
  if (!task || ranks::count() > 1) return;
  const std::hash<std::string_view> hash;
  const std::filesystem::path path =
      folder / ".loup-tasks" / fmt::format("{:016x}-{:016x}", hash(task->launch), hash(work));
  std::error_code ignored;
  std::filesystem::create_directory(path.parent_path(), ignored);
  // Of all tasks that create a file exclusively, one succeeds, on a shared file system too.
  if (std::FILE* file = std::fopen(path.c_str(), "wx")) {
    std::fputs(task->number.c_str(), file);
    std::fclose(file);
  } else if (errno != EEXIST) {
    log::warn(fmt::format("cannot write {} ({}), so make sure that no other task runs this input",
                          path.string(), std::strerror(errno)));
    return;
  } else if (std::string owner; !(std::ifstream(path) >> owner) || owner != task->number) {
    throw InputError(fmt::format(
        "task {} would run the same input into the same files as another task, which has claimed "
        "it in {} and runs it alone. {}",
        task->number, path.string(), launcher::why_tasks_are_apart()));
  }
  // If launches cannot be told apart, a claim that was left behind would block the next launch.
  if (may_follow || task->launch.empty()) to_remove_ = path;
}

TaskClaim::~TaskClaim() {
  std::error_code ignored;
  if (!to_remove_.empty()) std::filesystem::remove(to_remove_, ignored);
}

}  // namespace loup
