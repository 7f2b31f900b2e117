#include "os/processes.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>

#include "base/error.hpp"

namespace benchrun::runner {
namespace {

std::string failure_of(const SpawnRequest& request) {
  try {
    spawn(request);
    return "it started";
  } catch (const InputError& error) {
    return waitpid(-1, nullptr, WNOHANG) < 0 ? error.what() : "a child is left";
  }
}

TEST(Spawn, EveryStepThatFailsIsNamed) {
  EXPECT_EQ(failure_of({.command = {"/"}}), "cannot start /: Permission denied");
  EXPECT_EQ(failure_of({.command = {"/bin/true"}, .folder = "/dev/null"}),
            "cannot start /bin/true: cannot enter its working folder: Not a directory");
  EXPECT_EQ(failure_of({.command = {"/bin/true"}, .inherited = {999}}),
            "cannot start /bin/true: cannot pass on a descriptor: Bad file descriptor");
}

TEST(Spawn, TheLimitOnProcessesIsNamed) {
  const auto start_one_too_many = [] {
    const rlimit none{0, 0};
    // The limit does not bind root.
    if ((getuid() == 0 && setuid(65534) != 0) || setrlimit(RLIMIT_NPROC, &none) != 0) _exit(1);
    std::cerr << failure_of({.command = {"/bin/true"}});
    _exit(0);
  };
  EXPECT_EXIT(start_one_too_many(), testing::ExitedWithCode(0), "the limit on processes is reached");
}

}  // namespace
}  // namespace benchrun::runner
