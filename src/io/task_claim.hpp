#pragma once

#include <filesystem>
#include <string_view>

namespace loup {

/// Keeps the tasks of one launch, as of `srun -n 4`, from each doing the same work into the same
/// files. Tasks with work of their own pass, and so does a process that is alone or a rank of MPI.
///
/// A lock would not do: many cluster file systems lock only within a node, and a short run may end
/// before its copy begins.
class TaskClaim {
 public:
  /// `work` is any text that is the same for copies and differs otherwise, and `folder` is where
  /// they would write. With `may_follow`, another task may take the work up once this one has
  /// ended. Throws InputError if another task has claimed it.
  TaskClaim(const std::filesystem::path& folder, std::string_view work, bool may_follow);
  TaskClaim(const TaskClaim&) = delete;
  TaskClaim& operator=(const TaskClaim&) = delete;
  ~TaskClaim();

 private:
  std::filesystem::path to_remove_;
};

}  // namespace loup
