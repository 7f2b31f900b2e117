// Initialize() and RunSpecifiedBenchmarks(), for each way in which a process may have been started.
#pragma once

#include <benchrun/program.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "by_hand.h"
#include "under_runner.h"

namespace benchmark {
namespace benchrun_detail {

// Null if this is a program that was started by hand.
inline const benchrun_host* current_host() {
  return session().plugin_host != nullptr ? session().plugin_host : benchrun_program_host();
}

// NOLINTBEGIN(misc-definitions-in-headers)

BENCHRUN_GBENCH_LINKAGE void initialize(int* argc, char** argv, void (*print_help)()) {
  if (current_host() != nullptr && requested_repetition() == nullptr) {
    remove_arguments(argc, argv, take_flag_under_runner);
  } else {
    initialize_by_hand(argc, argv, print_help);
  }
}

BENCHRUN_GBENCH_LINKAGE std::unique_ptr<BenchmarkReporter> make_display_reporter() {
  return make_reporter("benchmark_format", wants_colour());
}

BENCHRUN_GBENCH_LINKAGE std::size_t run_benchmarks(BenchmarkReporter* display, BenchmarkReporter* file,
                                                   const std::string& filter, const benchrun_build& build) {
  const benchrun_host* const host = current_host();
  if (host == nullptr || requested_repetition() != nullptr) {
    ++session().calls_to_run;
    if (host == nullptr) return run_by_hand(display, file, filter);
    serve_repetition(*host, build);
    return HandRun(Filter(filter)).size();
  }
  const bool has_reporter = display != nullptr || file != nullptr;
  warn_of_unused(has_reporter, "A reporter", "benchrun has -rf");
  const std::size_t count = run_under_runner(*host, filter, build);
  // The rest of main() would look for results in a reporter that has none. A plugin may be inside the runner.
  if (has_reporter && session().plugin_host == nullptr) exit_at_once();
  return count;
}

// NOLINTEND(misc-definitions-in-headers)

}  // namespace benchrun_detail
}  // namespace benchmark
