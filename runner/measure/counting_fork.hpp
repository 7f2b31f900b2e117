#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "measure/host.hpp"

namespace benchrun::runner {

// What one fork under Valgrind counted, in its last window.
struct ForkCount {
  std::string failure;
  std::uint64_t calls = 0;  // asked of each thread
  double per_operation = not_a_number;
  std::map<std::string, double> functions;
  std::map<std::string, std::set<std::uint64_t>> addresses;  // that ran in any window, by file
  bool depends_on_time = false;  // the clock limited the calls, and fewer of them gave another count
  bool has_children = false;
};

// Makes ever more calls, until their work is enough or there are `most_calls`. With `all_calls`, only the
// latter counts. `longest_s` replaces the run's timeout unless it is 0.
struct CountingPlan {
  std::uint64_t most_calls = std::uint64_t{1} << 14;
  bool all_calls = false;
  double longest_s = 0;
};

ForkCount run_counting_fork(Host& host, const Run& run, const CountingPlan& plan);

// A directed fork without profilers, in which nothing depends on time or on the invocation's seed.
ForkRequest repeatable_request(const Host& host, const Run& run);
Environment repeatable_environment(const Run& run);
// The windows that come before any counted call.
std::vector<Window> warmup_before_counting(const TrialSpec& trial);

}  // namespace benchrun::runner
