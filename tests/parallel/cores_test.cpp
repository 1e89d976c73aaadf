#include <gtest/gtest.h>

#include <vector>

#include "core/cgroup.hpp"
#include "parallel/threads.hpp"
#include "support/scratch.hpp"

namespace loup {
namespace {

Allocation on_cores(int first, int count, int node = 0) {
  Allocation allocation{.node = node};
  for (int core = first; core < first + count; ++core) allocation.cores.set(core);
  return allocation;
}

int share_of_first(const std::vector<Allocation>& all) { return share_of_cores(all[0], all); }

TEST(Cores, UnboundRanksShareTheirAllocation) {
  EXPECT_EQ(share_of_first(std::vector(4, on_cores(32, 16))), 4);
  EXPECT_EQ(share_of_first(std::vector(3, on_cores(0, 6))), 2);
  EXPECT_EQ(share_of_first(std::vector(8, on_cores(0, 2))), 1);
}

TEST(Cores, BoundRanksAndThoseOfOtherNodesTakeNothing) {
  EXPECT_EQ(share_of_first({on_cores(0, 12), on_cores(12, 4)}), 12);
  EXPECT_EQ(share_of_first({on_cores(0, 8), on_cores(0, 8), on_cores(8, 8), on_cores(8, 8)}), 4);
  EXPECT_EQ(share_of_first({on_cores(0, 8), on_cores(0, 8, 1)}), 8);
}

TEST(Cores, AQuotaIsSharedByTheRanksOfItsCgroup) {
  const test::Scratch root;
  const auto in_cgroup = [&](const std::string& path) {
    root.write("proc/self/cgroup", "0::" + path + "\n");
    const CgroupLimits limits = cgroup_limits(root.folder());
    return Allocation{0, on_cores(0, 64).cores, limits.cores, limits.cores_group};
  };
  root.write("sys/fs/cgroup/job/cpu.max", "800000 100000\n");
  EXPECT_EQ(share_of_first({in_cgroup("/job/a"), in_cgroup("/job/b")}), 4);
  root.write("sys/fs/cgroup/job/a/cpu.max", "300000 100000\n");
  root.write("sys/fs/cgroup/job/b/cpu.max", "300000 100000\n");
  EXPECT_EQ(share_of_first({in_cgroup("/job/a"), in_cgroup("/job/b")}), 3);
}

}  // namespace
}  // namespace loup
