#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>

namespace loup {

/// What a container or a batch system allows this process. No limit is infinity.
struct CgroupLimits {
  double cores = std::numeric_limits<double>::infinity();
  double memory = std::numeric_limits<double>::infinity();  // bytes
  std::uint64_t cores_group = 0;  // tells the cgroup that sets `cores` from others of this machine
};

/// The tightest limits of this process's cgroup and its parents, for cgroup v1 and v2.
/// Tests give a `root` with their own proc/ and sys/.
CgroupLimits cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace loup
