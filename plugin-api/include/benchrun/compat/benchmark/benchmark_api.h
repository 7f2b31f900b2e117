// Registration, and the functions that a main() calls.
//
// Nothing needs to be linked. A build with many programs can still compile the machinery once: it defines
// BENCHRUN_GBENCH_SEPARATE everywhere, and links one file that also defines BENCHRUN_GBENCH_IMPLEMENTATION.
#pragma once

#include <benchrun/build.h>

#include <cstdio>
#include <ios>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "counter.h"
#include "detail/flags.h"
#include "detail/registry.h"
#include "detail/run.h"
#include "state.h"

#if defined(BENCHRUN_GBENCH_SEPARATE)
#define BENCHRUN_GBENCH_LINKAGE
#else
#define BENCHRUN_GBENCH_LINKAGE inline
#endif

namespace benchmark {
namespace benchrun_detail {

BENCHRUN_GBENCH_LINKAGE void initialize(int* argc, char** argv, void (*print_help)());
BENCHRUN_GBENCH_LINKAGE std::unique_ptr<BenchmarkReporter> make_display_reporter();
BENCHRUN_GBENCH_LINKAGE std::size_t run_benchmarks(BenchmarkReporter* display, BenchmarkReporter* file,
                                                   const std::string& filter, const benchrun_build& build);

BENCHRUN_GBENCH_LOCAL inline const benchrun_build& this_build() {
  // Counted apart from the C++ API's, since the loop is another.
  constexpr std::uint32_t barrier_version = 1001;
  static const benchrun_build build = BENCHRUN_THIS_BUILD(barrier_version);
  return build;
}

// Version 1.9.5 returns a plain pointer that the library owns, and later ones a unique_ptr.
struct DisplayReporter : std::unique_ptr<BenchmarkReporter> {
  DisplayReporter(std::nullptr_t = nullptr) {}
  template <class Reporter>
  DisplayReporter(std::unique_ptr<Reporter> made) : unique_ptr(std::move(made)) {}

  operator BenchmarkReporter*() const& { return get(); }

  operator BenchmarkReporter*() && {
    static std::vector<std::unique_ptr<BenchmarkReporter>> kept;
    kept.emplace_back(release());
    return kept.back().get();
  }
};

}  // namespace benchrun_detail

namespace internal {

BENCHRUN_GBENCH_LOCAL inline std::map<std::string, std::string>*& GetGlobalContext() {
  static auto* context = &benchrun_detail::session().custom_context;
  return context;
}

inline int InitializeStreams() {
  static const std::ios_base::Init streams;
  return 0;
}

}  // namespace internal

// Sources take the addresses of these functions, so each has the very signature of the original.
// NOLINTBEGIN(performance-unnecessary-value-param)

inline void SetBenchmarkFilter(std::string filter) {
  benchrun_detail::session().flags["benchmark_filter"] = std::move(filter);
}

inline std::string GetBenchmarkFilter() { return benchrun_detail::flag_text("benchmark_filter"); }
inline std::int32_t GetBenchmarkVerbosity() {
  return static_cast<std::int32_t>(benchrun_detail::flag_number("v"));
}
inline void SetDefaultTimeUnit(TimeUnit unit) { benchrun_detail::session().default_unit = unit; }
inline TimeUnit GetDefaultTimeUnit() { return benchrun_detail::session().default_unit; }

inline void AddCustomContext(std::string key, std::string value) { benchrun_detail::add_context(key, value); }

// Forks sample the address layout on purpose.
inline void MaybeReenterWithoutASLR(int, char**) {}

inline void Shutdown() {}

inline void PrintDefaultHelp() {
  const char* start_of_line = "benchmark";
  for (const benchrun_detail::Flag* flag = benchrun_detail::all_flags(); flag->name != nullptr; ++flag) {
    std::printf("%9s [--%s=%s]\n", start_of_line, flag->name, flag->values);
    start_of_line = "";
  }
  std::puts(
      "\nbenchrun measures this program. For its intervals, warnings and profilers, run: benchrun PROGRAM");
}

// Takes the flags that it knows out of the arguments.
inline void Initialize(int* argc, char** argv, void (*print_help)() = PrintDefaultHelp) {
  benchrun_detail::initialize(argc, argv, print_help != nullptr ? print_help : PrintDefaultHelp);
}

inline bool ReportUnrecognizedArguments(int argc, char** argv) {
  const bool is_plugin = benchrun_detail::session().plugin_host != nullptr;
  const char* const complaint = is_plugin ? "unrecognized argument" : "error: unrecognized command-line flag";
  for (int i = 1; i < argc; ++i) std::fprintf(stderr, "%s: %s: %s\n", argv[0], complaint, argv[i]);
  return argc > 1;
}

inline benchrun_detail::DisplayReporter CreateDefaultDisplayReporter() {
  return benchrun_detail::DisplayReporter(benchrun_detail::make_display_reporter());
}

inline std::size_t RunSpecifiedBenchmarks(BenchmarkReporter* display, BenchmarkReporter* file,
                                          std::string filter) {
  return benchrun_detail::run_benchmarks(display, file, filter, benchrun_detail::this_build());
}

inline std::size_t RunSpecifiedBenchmarks(BenchmarkReporter* display, BenchmarkReporter* file) {
  return RunSpecifiedBenchmarks(display, file, GetBenchmarkFilter());
}

inline std::size_t RunSpecifiedBenchmarks(BenchmarkReporter* display, std::string filter) {
  return RunSpecifiedBenchmarks(display, nullptr, std::move(filter));
}

inline std::size_t RunSpecifiedBenchmarks(BenchmarkReporter* display) {
  return RunSpecifiedBenchmarks(display, GetBenchmarkFilter());
}

inline std::size_t RunSpecifiedBenchmarks(std::string filter) {
  return RunSpecifiedBenchmarks(nullptr, nullptr, std::move(filter));
}

inline std::size_t RunSpecifiedBenchmarks() { return RunSpecifiedBenchmarks(GetBenchmarkFilter()); }

// NOLINTEND(performance-unnecessary-value-param)

namespace benchrun_detail {

inline int default_main(int argc, char** argv) {
  Initialize(&argc, argv);
  if (ReportUnrecognizedArguments(argc, argv)) return 1;
  RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace benchrun_detail
}  // namespace benchmark

#if !defined(BENCHRUN_GBENCH_SEPARATE) || defined(BENCHRUN_GBENCH_IMPLEMENTATION)
#include "detail/program.h"
#endif

// Code that cannot be part of a shared library is spared compiling a plugin's entry point.
#if !defined(BENCHRUN_GBENCH_SEPARATE) && defined(__PIC__) && !defined(__PIE__)
#include "detail/plugin_entry.h"
#endif
