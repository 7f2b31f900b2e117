// The functions that a main() calls, and the plugin's entry point, which calls that main() in every process.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "manifest.h"

namespace benchrun {
namespace detail {

// Defined by <benchrun/benchrun.hpp>, in plugins that use it.
extern const benchrun_host* loading_host BENCHRUN_GBENCH_LOCAL __attribute__((weak));

}  // namespace detail
}  // namespace benchrun

namespace benchmark {
namespace detail {

// Both APIs define the entry point. The linker keeps either, and the other's benchmarks would go missing.
__attribute__((constructor)) static void refuse_mixed_apis() {
  if (&benchrun::detail::loading_host == nullptr) return;
  std::fputs("One plugin cannot use both <benchmark/benchmark.h> and <benchrun/benchrun.hpp>; build two.\n",
             stderr);
  std::_Exit(2);
}

inline std::string advice_for_flag(const std::string& flag) {
  const char* const counterparts[][2] = {
      {"list_tests", "-l"},  {"min_time", "-r and -i"}, {"min_warmup_time", "-w and -wi"},
      {"repetitions", "-f"}, {"dry_run", "--smoke"},    {"enable_random_interleaving", "--order"},
      {"format", "-rf"},     {"out_format", "-rf"},     {"out", "-rff"},
      {"time_unit", "-tu"},  {"context", "--tag"},      {"perf_counters", "-prof perfnorm"}};
  for (const auto& pair : counterparts) {
    if (flag == std::string("--benchmark_") + pair[0]) return std::string("; benchrun has ") + pair[1];
  }
  return {};
}

}  // namespace detail

inline void SetBenchmarkFilter(std::string filter) { detail::session().filter = std::move(filter); }
inline std::string GetBenchmarkFilter() { return detail::session().filter; }
inline void SetDefaultTimeUnit(TimeUnit unit) { detail::session().default_unit = unit; }
inline TimeUnit GetDefaultTimeUnit() { return detail::session().default_unit; }

inline void AddCustomContext(const std::string&, const std::string&) {
  detail::warn("AddCustomContext() is ignored; benchrun has --tag KEY=VALUE");
}

// Forks sample the address layout on purpose.
inline void MaybeReenterWithoutASLR(int, char**) {}

inline void Shutdown() {}

// Takes the --benchmark_ flags out of the arguments.
inline void Initialize(int* argc, char** argv, void (*)() = nullptr) {
  if (argc == nullptr || *argc < 2) return;
  int kept = 1;
  for (int i = 1; i < *argc; ++i) {
    const std::string argument = argv[i];
    const std::string flag = argument.substr(0, argument.find('='));
    if (flag.rfind("--benchmark_", 0) != 0) {
      argv[kept++] = argv[i];
    } else if (flag == "--benchmark_filter" && flag != argument) {
      SetBenchmarkFilter(argument.substr(flag.size() + 1));
    } else {
      detail::warn(flag + " is ignored" + detail::advice_for_flag(flag));
    }
  }
  if (kept < *argc) argv[kept] = nullptr;
  *argc = kept;
}

inline bool ReportUnrecognizedArguments(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) std::fprintf(stderr, "%s: unrecognized argument: %s\n", argv[0], argv[i]);
  return argc > 1;
}

// Does all of this process's work, so the locals of main() live while it measures.
inline std::size_t RunSpecifiedBenchmarks(const std::string& filter) {
  detail::Session& session = detail::session();
  if (session.host == nullptr) {
    std::fputs("This is a benchrun plugin: build it as a shared library, and run benchrun on it.\n", stderr);
    std::exit(2);
  }
  if (session.has_run) {
    detail::warn("only the first call of RunSpecifiedBenchmarks() is measured");
    detail::print_warnings();
    return 0;
  }
  session.has_run = true;
  const detail::Manifest manifest(session.host->wanted, detail::Filter(filter));
  detail::print_warnings();
  if (!session.error.empty()) {
    session.host->fail(session.host, session.error.c_str());
    return 0;
  }
  session.host->serve(session.host, manifest.abi());
  return manifest.size();
}

inline std::size_t RunSpecifiedBenchmarks() { return RunSpecifiedBenchmarks(GetBenchmarkFilter()); }

namespace detail {

inline int default_main(int argc, char** argv) {
  Initialize(&argc, argv);
  if (ReportUnrecognizedArguments(argc, argv)) return 1;
  RunSpecifiedBenchmarks();
  return 0;
}

// The plugin's own main(), under a name that C++ may call. Weak, so it is null when there is none; hidden, so
// it is never the main() of the program that loads the plugin.
extern "C" BENCHRUN_GBENCH_LOCAL __attribute__((weak)) int benchrun_plugin_main(int, char**,
                                                                                char**) __asm__("main");

BENCHRUN_GBENCH_LOCAL inline void run_main(const benchrun_host& host) {
  session().host = &host;
  // Static, because a main() may keep its arguments for exit handlers.
  static std::vector<std::string> arguments;
  static std::vector<char*> argv;
  arguments.assign(1, host.plugin_path);
  for (const char* const* argument = host.args; *argument != nullptr; ++argument) {
    arguments.emplace_back(*argument);
  }
  argv.assign(arguments.size() + 1, nullptr);
  for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = &arguments[i][0];

  const int argc = static_cast<int>(arguments.size());
  int status = 0;
  const std::string thrown = thrown_by([&] {
    status = benchrun_plugin_main != nullptr ? benchrun_plugin_main(argc, argv.data(), environ)
                                             : default_main(argc, argv.data());
  });
  if (session().has_run) return;
  const std::string ending = thrown.empty() ? "returned " + std::to_string(status) : "threw " + thrown;
  host.fail(&host, ("before it called RunSpecifiedBenchmarks(), its main() " + ending).c_str());
}

}  // namespace detail
}  // namespace benchmark

// Every source file emits this, and the linker keeps one.
extern "C" __attribute__((used)) inline const benchrun_plugin* benchrun_manifest(const benchrun_host* host) {
  benchmark::detail::run_main(*host);
  return nullptr;
}
