// RunSpecifiedBenchmarks() in a process that `benchrun FILE` has started.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <set>
#include <string>

#include "filter.h"
#include "manifest.h"

namespace benchrun {
namespace detail {

// Defined by <benchrun/benchrun.hpp>, in files that use it.
extern const benchrun_host* loading_host BENCHRUN_GBENCH_LOCAL __attribute__((weak));

}  // namespace detail
}  // namespace benchrun

namespace benchmark {
namespace benchrun_detail {

// Each API hands over its own benchmarks alone, so the other's would go missing.
__attribute__((constructor)) static void refuse_mixed_apis() {
  if (&benchrun::detail::loading_host == nullptr) return;
  std::fputs(
      "One plugin or program cannot use both <benchmark/benchmark.h> and <benchrun/benchrun.hpp>; build "
      "two.\n",
      stderr);
  std::_Exit(2);
}

inline void warn_of_unused(bool is_set, const char* what, const char* instead) {
  if (is_set)
    warn(std::string(what)
             .append(" has an effect only in a program that is started by hand; ")
             .append(instead));
}

// Only the process that lists the benchmarks speaks; every fork would say the same again.
inline void print_warnings(const benchrun_host& host) {
  if (host.wanted == nullptr) {
    for (const std::string& message : session().warnings)
      std::fprintf(stderr, "warning: %s\n", message.c_str());
  }
  session().warnings.clear();
}

// Google Benchmark allows a name twice; here a name is an identity.
inline std::string make_unique_name(const std::string& name, std::set<std::string>& taken) {
  std::string numbered = name;
  for (std::int64_t use = 2; !taken.insert(numbered).second; ++use) numbered = name + "#" + integer(use);
  if (numbered != name) warn(name + " is registered again; that one is called " + numbered);
  return numbered;
}

inline Manifest manifest_for(const benchrun_host& host, const std::string& filter_text) {
  const Filter filter(filter_text);
  if (!filter.is_valid()) refuse("the benchmark filter is not a regular expression: " + filter_text);
  std::set<std::string> wanted;
  for (auto name = host.wanted; name != nullptr && *name != nullptr; ++name) wanted.insert(*name);

  Manifest manifest;
  std::set<std::string> taken;
  for (const Instance& instance : all_instances()) {
    const std::string name = make_unique_name(name_of(instance).str(), taken);
    if ((host.wanted != nullptr && wanted.count(name) == 0) || !filter.selects(name)) continue;
    manifest.add(name, instance, false);
    const Family& family = instance.family();
    warn_of_unused(family.complexity != oNone, "Complexity()", "-rf json has every size");
    warn_of_unused(!family.statistics.empty(), "ComputeStatistics()", "-rf json has the raw data");
  }
  return manifest;
}

// Does all of this process's work, so the locals of main() live while it measures.
inline std::size_t run_under_runner(const benchrun_host& host, const std::string& filter,
                                    const benchrun_build& build) {
  if (++session().calls_to_run > 1) {
    warn("only the first call of RunSpecifiedBenchmarks() is measured");
    print_warnings(host);
    return 0;
  }
  const Manifest manifest = manifest_for(host, filter);
  warn_of_unused(session().profiler_manager != nullptr, "A ProfilerManager", "benchrun has -prof and --wrap");
  print_warnings(host);
  if (!session().error.empty()) {
    host.fail(&host, session().error.c_str());
    return 0;
  }
  manifest.serve(host, build);
  return manifest.size();
}

}  // namespace benchrun_detail
}  // namespace benchmark
