// Parts of Google Benchmark that have no meaning here. Using one is a compile error that names its
// counterpart.
#pragma once

#define BENCHRUN_GBENCH_UNSUPPORTED(name, message) \
  template <bool supported>                        \
  struct Unsupported##name {                       \
    static_assert(supported, message);             \
  };                                               \
  using name = Unsupported##name<false>  // NOLINT(bugprone-macro-parentheses)

namespace benchmark {

BENCHRUN_GBENCH_UNSUPPORTED(BenchmarkReporter,
                            "benchrun does not support reporters: choose a format with -rf");
using ConsoleReporter = BenchmarkReporter;
using JSONReporter = BenchmarkReporter;
using CSVReporter = BenchmarkReporter;

BENCHRUN_GBENCH_UNSUPPORTED(MemoryManager, "benchrun does not support MemoryManager: use -prof alloc");
BENCHRUN_GBENCH_UNSUPPORTED(ProfilerManager,
                            "benchrun does not support ProfilerManager: use -prof or --wrap");
BENCHRUN_GBENCH_UNSUPPORTED(ThreadRunnerBase,
                            "benchrun does not support ThreadRunner: it starts the threads");
BENCHRUN_GBENCH_UNSUPPORTED(SystemInfo,
                            "benchrun does not support SystemInfo: result files describe the host");

}  // namespace benchmark
