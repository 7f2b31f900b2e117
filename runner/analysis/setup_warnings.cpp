#include <fmt/format.h>

#include <algorithm>

#include "analysis/warnings.hpp"
#include "model/text.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

// An empty loop takes one cycle a call; the least that real work adds is another.
constexpr double baseline_margin = 1.4;
constexpr double largest_clock_share = 0.1;

double typical(const std::vector<float>& values) {
  return stats::Sample(std::vector<double>(values.begin(), values.end())).median();
}

void check_members(const Run& run, const Evidence& evidence, std::vector<Warning>& warnings) {
  if (run.benchmark->manual_time) return;
  const double baseline = typical(evidence.baseline_ns);
  for (std::size_t i = 0; i < evidence.members.size(); ++i) {
    const Evidence::Member& member = evidence.members[i];
    if (member.call_ns.empty()) continue;
    const std::string whose = evidence.members.size() > 1 ? run.benchmark->members[i].name + ": " : "";

    // Noise only adds time, so the fastest iteration says most about what the code does.
    const double fastest = *std::min_element(member.call_ns.begin(), member.call_ns.end());
    if (fastest < baseline_margin * baseline) {
      warnings.push_back(
          {"at-baseline",
           fmt::format(
               "{}a call takes {:.2f} ns, and an empty body {:.2f} ns\n"
               "The compiler probably deleted the work or computed it in advance. Return or consume the "
               "result, and take inputs from a state or through benchrun::opaque. -prof asm shows what is "
               "left.",
               whose, fastest, baseline)});
    }
    const double span_ns = member.timed_ns / member.spans;
    if (evidence.clock_ns > largest_clock_share * span_ns) {
      const Mode mode = run.trial.id.mode;
      warnings.push_back(
          {"timer-bound",
           fmt::format(
               "{}a timed span lasts {:.0f} ns, of which reading the clock is about {:.0f} ns\n"
               "The score is in good part the clock's. {}",
               whose, span_ns, evidence.clock_ns,
               mode == Mode::sample || mode == Mode::ss
                   ? "Time more calls at once with -bs, or use -bm avgt."
                   : "Do more work in each call, or make inputs with benchrun::fresh, which times many "
                     "calls at once if they are cheap to make.")});
    }
  }
}

void check_build(const Run& run, std::vector<Warning>& warnings) {
  const PluginFacts& plugin = run.catalog->plugin;
  if (plugin.optimized == false) {
    warnings.push_back(
        {"unoptimized-build",
         "the plugin was compiled without optimisation\n"
         "Such code is slower than what you ship, and not evenly so. Build it with -O2 or -O3."});
  } else if (!plugin.sanitizers.empty()) {
    warnings.push_back(
        {"unoptimized-build",
         fmt::format("the plugin was compiled with -fsanitize={}\n"
                     "The sanitizer's checks are part of the score. Measure a build without it.",
                     plugin.sanitizers)});
  }
  const std::string& allocator = run.catalog->inactive_allocator;
  if (!allocator.empty() && run.trial.settings.environment.preload.empty()) {
    warnings.push_back(
        {"inactive-allocator",
         fmt::format("the plugin links {0}, but another malloc is in use\n"
                     "A library cannot replace malloc once the process has started. Add --preload {1}",
                     allocator, shell_quoted(allocator))});
  }
}

}  // namespace

std::vector<Warning> setup_warnings(const Run& run, const Evidence& evidence,
                                    const Circumstances& circumstances) {
  std::vector<Warning> warnings;
  if (evidence.calls == 0) return warnings;
  check_build(run, warnings);
  check_members(run, evidence, warnings);

  if (evidence.param_lookups >= evidence.calls &&
      evidence.members.front().timed_ns < 10'000 * evidence.param_lookups) {
    warnings.push_back(
        {"timed-param-lookup",
         "the body looks up a parameter on every call\n"
         "Finding and parsing its text is part of the score. Read it once, in a state's setup."});
  }
  const int threads = run.trial.id.threads;
  const bool over_quota =
      circumstances.cpu_quota && *circumstances.cpu_quota < std::min(threads, circumstances.cpus);
  if (over_quota || threads > circumstances.cpus) {
    warnings.push_back(
        {"oversubscribed",
         fmt::format("{} thread{} on {}\n"
                     "Threads that wait for a CPU measure the scheduler. Use fewer threads or more CPUs.",
                     threads, threads == 1 ? "" : "s",
                     over_quota
                         ? fmt::format("a quota of {:g} CPUs", *circumstances.cpu_quota)
                         : fmt::format("{} CPU{}", circumstances.cpus, circumstances.cpus == 1 ? "" : "s"))});
  }
  if (run.trial.settings.forks == 0) {
    warnings.push_back(
        {"not-forked",
         "it ran inside the benchrun process\n"
         "Earlier benchmarks can change its score, and differences between processes go unseen. "
         "Use -f 0 only for debugging."});
  }
  return warnings;
}

}  // namespace benchrun::runner
