// A plugin's entry point, which calls the plugin's main() in every process.
#pragma once

#include <string>
#include <vector>

#include "../benchmark_api.h"
#include "under_runner.h"

namespace benchmark {
namespace benchrun_detail {

// The plugin's own main(), under a name that C++ may call. Weak, so it is null when there is none; hidden, so
// it is never the main() of the program that loads the plugin.
extern "C" BENCHRUN_GBENCH_LOCAL __attribute__((weak)) int benchrun_plugin_main(int, char**,
                                                                                char**) __asm__("main");

inline int call_plugin_main(int argc, char** argv) {
  if (benchrun_plugin_main != nullptr) return benchrun_plugin_main(argc, argv, libc::environment);
  remove_arguments(&argc, argv, take_flag_under_runner);
  if (ReportUnrecognizedArguments(argc, argv)) return 1;
  run_under_runner(*session().plugin_host, GetBenchmarkFilter(), this_build());
  return 0;
}

BENCHRUN_GBENCH_LOCAL inline void run_plugin(const benchrun_host& host) {
  session().plugin_host = &host;
  // Static, because a main() may keep its arguments for exit handlers.
  static std::vector<std::string> arguments;
  static std::vector<char*> argv;
  arguments = std::vector<std::string>(1, host.plugin_path);
  for (const char* const* argument = host.args; *argument != nullptr; ++argument) {
    arguments.emplace_back(*argument);
  }
  argv = std::vector<char*>(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = &arguments[i][0];

  int status = 0;
  const std::string thrown =
      thrown_by([&] { status = call_plugin_main(static_cast<int>(arguments.size()), argv.data()); });
  if (session().calls_to_run != 0) return;
  const std::string ending = thrown.empty() ? "returned " + integer(status) : "threw " + thrown;
  host.fail(&host, ("before it called RunSpecifiedBenchmarks(), its main() " + ending).c_str());
}

}  // namespace benchrun_detail
}  // namespace benchmark

// Every source file emits this, and the linker keeps one.
extern "C" __attribute__((used)) inline const benchrun_plugin* benchrun_manifest(const benchrun_host* host) {
  benchmark::benchrun_detail::run_plugin(*host);
  return nullptr;
}
