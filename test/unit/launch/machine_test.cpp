#include "os/machine.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "launch/fork_cleaner.hpp"

namespace benchrun::runner {
namespace {

std::optional<double> quota_with(const NamedValues& files) {
  ForkCleaner cleaner;
  const std::filesystem::path root = cleaner.make_folder();
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << '\n';
  }
  return read_cpu_quota(root);
}

TEST(CpuQuota, TheTightestAncestorCounts) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/a/b"},
                        {"sys/fs/cgroup/a/b/cpu.max", "max 100000"},
                        {"sys/fs/cgroup/a/cpu.max", "50000 100000"},
                        {"sys/fs/cgroup/cpu.max", "400000 100000"}}),
            0.5);
}

TEST(CpuQuota, VersionOneInAContainerThatSeesOnlyItsOwnGroup) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "5:memory:/x\n4:cpu,cpuacct:/docker/1"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            1.5);
}

TEST(CpuQuota, NoneIsNotZero) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "max 100000"}}),
            std::nullopt);
  EXPECT_EQ(quota_with({}), std::nullopt);
}

}  // namespace
}  // namespace benchrun::runner
