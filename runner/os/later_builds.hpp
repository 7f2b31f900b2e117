#pragma once

#include <sys/stat.h>

#include "base/error.hpp"

#include "base/standard.hpp"

namespace benchrun::runner {

// When the file was last written or replaced, in nanoseconds. No tool can set that back. 0 if there is none.
inline std::int64_t change_time(const std::string& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 ? facts.st_ctim.tv_sec * 1'000'000'000 + facts.st_ctim.tv_nsec : 0;
}

// In the time of files.
struct BuildPeriod {
  std::int64_t from = 0;
  std::int64_t until = 0;
};

// The builds of other revisions since that of one side. What they installed outside their own folders has
// taken the place of this side's.
struct LaterBuilds {
  std::vector<BuildPeriod> periods;

  // For each file that the side runs. Throws InputError.
  void refuse_if_they_wrote(const std::string& path) const {
    const std::int64_t time = change_time(path);
    for (const BuildPeriod& period : periods) {
      if (time <= period.from || time > period.until) continue;
      throw InputError("one revision would run " + path +
                       ", which the build of another has written since\nLet the build write only into the "
                       "project's folder or $BENCHRUN_BUILD_DIR.");
    }
  }
};

}  // namespace benchrun::runner
