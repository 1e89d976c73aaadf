#include "core/cgroup.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace loup {
namespace {

namespace fs = std::filesystem;

/// The number at `position` in a file; 0 if there is none, as for "max".
double read_number(const fs::path& file, int position = 0) {
  std::ifstream in(file);
  double value = 0;
  for (int k = 0; k <= position; ++k) {
    if (!(in >> value)) return 0;
  }
  return value;
}

void tighten(CgroupLimits& limits, const fs::path& group) {
  const auto lower = [](double& limit, double amount, double per) {
    if (amount > 0 && per > 0) limit = std::min(limit, amount / per);
  };
  const double cores_before = limits.cores;
  lower(limits.cores, read_number(group / "cpu.max"), read_number(group / "cpu.max", 1));
  lower(limits.cores, read_number(group / "cpu.cfs_quota_us"),
        read_number(group / "cpu.cfs_period_us"));
  // The cgroup is identified by its inode and not its path, since each container sees its own
  // cgroup as the root.
  if (struct stat status{}; limits.cores < cores_before && stat(group.c_str(), &status) == 0)
    limits.cores_group = status.st_ino;
  lower(limits.memory, read_number(group / "memory.max"), 1);
  lower(limits.memory, read_number(group / "memory.limit_in_bytes"), 1);
}

}  // namespace

CgroupLimits cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    fs::path group = root / "sys/fs/cgroup" / controllers;
    tighten(limits, group);
    for (const fs::path& part : fs::path(path).relative_path()) tighten(limits, group /= part);
  }
  return limits;
}

}  // namespace loup
