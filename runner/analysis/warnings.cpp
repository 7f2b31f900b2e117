#include "analysis/warnings.hpp"

#include "analysis/scores.hpp"
#include "binary/code_file.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

// An empty loop takes one cycle a call; the least that real work adds is another.
constexpr double baseline_margin = 1.4;
constexpr double largest_clock_share = 0.1;

double least(const std::vector<float>& values) {
  return values.empty() ? not_a_number : std::ranges::min(values);
}

void check_coldness(const Run& run, const WarningInputs& inputs, std::vector<Warning>& warnings) {
  const double spans = stats::Sample(each_of(inputs.members, &WarningInputs::Member::spans)).sum();
  if (inputs.calls > spans && spans > 0) {
    add_warning(warnings, "partly-cold",
                "the caches were emptied once for every {:.3g} calls\n"
                "The benchmark makes several calls when it is asked for one, and only the first is cold. "
                "KeepRunningBatch does, and so does a loop of fixed length that was built with outdated "
                "benchrun headers.",
                inputs.calls / spans);
  }
  if (run.trial.id.threads > 1) {
    add_warning(warnings, "cold-threads",
                "each of {} threads empties the caches before its own calls\n"
                "Their calls seldom overlap, so contention goes unseen, and one thread can warm or evict the "
                "data of another's call. Measure cold calls on one thread.",
                run.trial.id.threads);
  }
}

void check_members(const Run& run, const WarningInputs& inputs, std::vector<Warning>& warnings) {
  if (run.benchmark->manual_time) return;
  const double baseline = stats::Sample(each_of(inputs.baseline_ns, [](double ns) { return ns; })).median();
  for (std::size_t i = 0; i < inputs.members.size(); ++i) {
    const WarningInputs::Member& member = inputs.members[i];
    if (member.call_ns.empty()) continue;
    const std::string whose = inputs.members.size() > 1 ? run.benchmark->members[i].name + ": " : "";

    // Noise only adds time, so the fastest iteration says most about what the code does.
    const double fastest = least(member.call_ns);
    if (fastest < baseline_margin * baseline) {
      add_warning(
          warnings, "at-baseline",
          "{}a call takes {:.2f} ns, and an empty body {:.2f} ns\n"
          "The compiler probably deleted the work or computed it in advance. Return or consume the result, "
          "and take inputs from a state or through benchrun::opaque. In a plain run, -prof asm shows what is "
          "left.",
          whose, fastest, baseline);
    }
    const double span_ns = member.timed_ns / member.spans;
    if (run.trial.settings.cold && !(inputs.clock_ns <= largest_clock_share * span_ns)) {
      add_warning(
          warnings, "timer-bound",
          "{}a cold call lasts {:.0f} ns, and an empty one about {:.0f} ns\n"
          "Cold calls are timed one by one, so the score is in good part the clock's. Do more work in "
          "each call, or leave out --cold and spread the calls over more data than the caches hold.",
          whose, span_ns, inputs.clock_ns);
    } else if (inputs.clock_ns > largest_clock_share * span_ns) {
      const Mode mode = run.trial.id.mode;
      add_warning(warnings, "timer-bound",
                  "{}a timed span lasts {:.0f} ns, of which reading the clock is about {:.0f} ns\n"
                  "The score is in good part the clock's. {}",
                  whose, span_ns, inputs.clock_ns,
                  mode == Mode::sample || mode == Mode::ss
                      ? "Time more calls at once with -bs, or use -bm avgt."
                      : "Do more work in each call, or make inputs with benchrun::fresh, which times many "
                        "calls at once if they are cheap to make.");
    }
  }
}

void check_detours(const WarningInputs& inputs, std::vector<Warning>& warnings) {
  // The least that each costs. A call that the compiler may not inline often costs far more.
  constexpr double call_ns = 1;
  constexpr double lookup_ns = 2;
  constexpr double least_share = 0.1;
  // A batch that was far slower than the later ones did other work, such as filling a table on first use.
  constexpr double most_slowdown = 10;
  const std::vector<float>& times = inputs.members.front().call_ns;
  if (times.empty()) return;
  const double body_ns = least(times);
  for (const Detours& detours : inputs.detours) {
    const double calls_ns = detours.calls * call_ns;
    const double lookups_ns = detours.lookups * lookup_ns;
    if (calls_ns + lookups_ns < least_share * body_ns || detours.call_ns > most_slowdown * body_ns) continue;
    const auto counted = [](double count, const char* what) {
      return fmt::format("{:.{}f} {}{}", count, count < 0.95 ? 2 : 0, what,
                         count >= 0.95 && count < 1.5 ? "" : "s");
    };
    std::vector<std::string> causes;
    if (lookups_ns > calls_ns / 10)
      causes.push_back(counted(detours.lookups, "lookup") + " of thread-local data");
    if (calls_ns > lookups_ns / 10) {
      causes.push_back(fmt::format("{} through the PLT to the plugin's own functions, such as {}",
                                   counted(detours.calls, "call"), function_name(detours.callee)));
    }
    add_warning(
        warnings, "position-independent",
        "each call of the body makes {}\n"
        "Code built with -fPIC pays for that, and an executable does not. Unless you ship it in a shared "
        "library, measure it in a program: use benchrun_add_executable, or link without -shared and -fPIC.",
        fmt::join(causes, ", and "));
    return;
  }
}

void check_build(const Run& run, std::vector<Warning>& warnings) {
  const PluginFacts& plugin = run.catalog->plugin;
  if (plugin.optimized == false) {
    add_warning(warnings, "unoptimized-build",
                "the plugin was compiled without optimisation\n"
                "Such code is slower than what you ship, and not evenly so. Build it with -O2 or -O3.");
  } else if (!plugin.sanitizers.empty()) {
    add_warning(warnings, "unoptimized-build",
                "the plugin was compiled with -fsanitize={}\n"
                "The sanitizer's checks are part of the score. Measure a build without it.",
                plugin.sanitizers);
  }
  const std::string& allocator = run.catalog->inactive_allocator;
  if (!allocator.empty() && run.trial.settings.environment.preload.empty()) {
    add_warning(warnings, "inactive-allocator",
                "the plugin links {0}, but another malloc is in use\n"
                "A library cannot replace malloc once the process has started. Add --preload {1}",
                allocator, shell_quoted(allocator));
  }
}

constexpr double least_span = 100;
constexpr double flat_ratio = 1.5;
// Lookups are flat and right. A loop that became a formula is flat and takes only a few cycles.
constexpr double few_cycles = 6;

// Google Benchmark's unnamed arguments may be anything.
bool is_unnamed(const std::string& name) {
  return name.starts_with("arg") && name.size() > 3 &&
         name.find_first_not_of("0123456789", 3) == std::string::npos;
}

std::optional<double> size_in(const std::string& name, const std::string& value) {
  const std::string word = lower_case(name);
  const auto ends_like = [&word](std::string_view ending) { return word.ends_with(ending); };
  constexpr std::array endings{"size", "length", "len", "count", "bytes", "items", "elements"};
  if (word != "n" && !is_unnamed(name) && std::ranges::none_of(endings, ends_like)) return std::nullopt;
  const std::optional<double> size = as_number<double>(value);
  return size > 0 ? size : std::nullopt;
}

using Forks = std::vector<std::vector<double>>;

constexpr double least_drift = 0.1;
constexpr double calm_spread = 1.03;
constexpr double least_fork_gap = 1.25;
// A busy neighbour on the same core can halve a body's speed for a whole fork.
constexpr double least_fork_gap_in_noise = 2.2;
constexpr double most_lost_time = 0.1;

// Noise moves forks every which way. Drift that belongs to the benchmark moves them all alike.
void check_drift(const Forks& forks, const Result& result, std::vector<Warning>& warnings) {
  std::vector<double> drifts;
  double agreement = 0;  // Kendall's S over all forks, and its variance if order were chance
  double variance = 0;
  for (const auto& fork : forks) {
    const std::size_t count = fork.size();
    if (count < 3) return;
    const auto half = static_cast<std::ptrdiff_t>(count / 2);
    const auto mean = [](auto from, auto to) { return stats::Sample(std::vector<double>(from, to)).mean(); };
    drifts.push_back(std::log(mean(fork.end() - half, fork.end()) / mean(fork.begin(), fork.begin() + half)));

    const std::size_t stride = (count + 19) / 20;
    double points = 0;
    for (std::size_t i = 0; i < count; i += stride, ++points) {
      for (std::size_t j = i + stride; j < count; j += stride)
        agreement += (fork[j] > fork[i]) - (fork[j] < fork[i]);
    }
    variance += points * (points - 1) * (2 * points + 5) / 18;
  }
  const stats::Sample drift(drifts);
  const double direction = drift.median() > 0 ? 1 : -1;
  const double weakest = direction > 0 ? drift.percentile(0) : -drift.percentile(100);
  const bool ordered = direction * agreement >= 3.3 * std::sqrt(variance);
  // One slow first iteration in every fork is drift too, though the others are in no order.
  const bool alike = std::abs(drift.mean()) > drift.mean_error(0.999);
  const bool is_large = weakest > least_drift / 3 && std::abs(drift.median()) > least_drift;
  if (forks.size() < 2 || !is_large || !(ordered || alike)) return;
  const char* advice =
      direction < 0 ? "It had not warmed up. Raise -wi or -w."
      : result.id.mode == Mode::ss
          ? "Each iteration leaves more work for the next. Reset the state in setup_iteration."
          : "Each call leaves more work for the next, so the score depends on how long it runs. Reset the "
            "state in setup_iteration, give calls their own input with benchrun::fresh, or time a fixed "
            "batch with -bm ss -bs N.";
  add_warning(warnings, "not-steady",
              "in every fork it was still getting {}, by about {:.0f}% over the measurement\n{}",
              direction > 0 ? "slower" : "faster", 100 * std::abs(std::expm1(drift.median())), advice);
}

// Only where the machine's own moods cannot explain the gap.
void check_agreement(const Forks& forks, const WarningInputs& inputs, std::vector<Warning>& warnings) {
  if (forks.size() < 2 || forks.front().size() < 3) return;
  const auto spread_of = [](const auto& all) {
    return all.empty() ? 1.0 : std::ranges::max(all) / std::ranges::min(all);
  };
  std::vector<double> levels;
  double widest_spread = 1;
  for (const auto& fork : forks) {
    // Noise only adds time, so a fork's best iteration says most about the fork.
    levels.push_back(std::ranges::min(fork));
    widest_spread = std::max(widest_spread, spread_of(fork));
  }
  const double gap = spread_of(levels);
  const bool calm = widest_spread < calm_spread && spread_of(inputs.baseline_ns) < calm_spread;
  if (!(gap > (calm ? least_fork_gap : least_fork_gap_in_noise) && gap > widest_spread)) return;
  add_warning(warnings, "forks-disagree",
              "its slowest fork took {:.2f} times as long as its fastest\n"
              "Something that differs between processes, such as memory layout or a random seed, decides the "
              "score. Trust the fork error, and raise -f.",
              gap);
}

double usable_cpus(const HostConditions& host) {
  return std::min<double>(host.cpus, host.cpu_quota.value_or(host.cpus));
}

void check_host(const Result& result, const WarningInputs& inputs, const HostConditions& conditions,
                std::vector<Warning>& warnings) {
  const std::vector<float>& shares = inputs.lost_shares;
  const double lost = std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(shares.size());
  // Waiting is then its own doing, and has its own warning.
  const bool crowded = result.id.threads > usable_cpus(conditions);
  const bool was_held = !crowded && lost > most_lost_time;
  if (!was_held && !conditions.rival_seen) return;
  add_warning(
      warnings, warning_id::noisy_host,
      "{}\nTime spent waiting for a CPU is in the score. Stop other work, or --pin to a free CPU. To judge a "
      "change, use benchrun compare, which is made for busy machines.",
      was_held ? fmt::format("other work held its CPU for {:.0f}% of the time", 100 * lost)
               : "another benchrun was running");
}

}  // namespace

void warn_of_crowding(std::vector<Warning>& warnings, int threads, const HostConditions& conditions) {
  const double cpus = usable_cpus(conditions);
  if (threads <= cpus) return;
  add_warning(warnings, "oversubscribed",
              "{} on {}\nThreads that wait for a CPU measure the scheduler. Use fewer threads or more CPUs.",
              with_count(threads, "thread"),
              cpus < conditions.cpus ? fmt::format("a quota of {:g} CPUs", cpus)
                                     : with_count(conditions.cpus, "CPU"));
}

std::vector<Warning> setup_warnings(const Run& run, const WarningInputs& inputs,
                                    const HostConditions& conditions) {
  std::vector<Warning> warnings;
  if (inputs.calls == 0) return warnings;
  check_build(run, warnings);
  check_members(run, inputs, warnings);
  if (run.trial.settings.cold) check_coldness(run, inputs, warnings);
  if (!run.benchmark->manual_time) check_detours(inputs, warnings);

  if (inputs.param_lookups >= inputs.calls &&
      inputs.members.front().timed_ns < 10'000 * inputs.param_lookups) {
    add_warning(warnings, "timed-param-lookup",
                "the body looks up a parameter on every call\n"
                "Finding and parsing its text is part of the score. Read it once, in a state's setup.");
  }
  warn_of_crowding(warnings, run.trial.id.threads, conditions);
  if (run.trial.settings.forks == 0) {
    add_warning(warnings, "not-forked",
                "it ran without a process of its own\n"
                "Earlier benchmarks can change its score, and differences between processes go unseen. Use "
                "-f 0 only for debugging.");
  }
  return warnings;
}

void warn_of_flat_sizes(std::span<Result> results, std::span<const WarningInputs* const> inputs) {
  using Point = std::pair<double, std::size_t>;  // a size, and the index of its result
  std::map<std::pair<std::string, std::string>, std::vector<Point>> series;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (inputs[i]->members.size() != 1) continue;
    const RunId id = in_family(results[i].id);
    const NamedValues& params = id.params;
    for (std::size_t p = 0; p < params.size(); ++p) {
      const std::optional<double> size = size_in(params[p].first, params[p].second);
      if (!size) continue;
      RunId others = id;
      others.params[p].second.clear();
      series[{params[p].first, key_of(others)}].emplace_back(*size, i);
    }
  }
  for (const auto& [key, points] : series) {
    const auto [small_size, smallest] = std::ranges::min(points);
    const auto [large_size, largest] = std::ranges::max(points);
    const WarningInputs& small = *inputs[smallest];
    const WarningInputs& large = *inputs[largest];
    const double large_ns = least(large.members.front().call_ns);
    const bool flat =
        large_size >= least_span * small_size && large_ns < flat_ratio * least(small.members.front().call_ns);
    const bool claims_more_work =
        small.declared_amount > 0 && large.declared_amount >= least_span * small.declared_amount;
    Result& result = results[largest];
    const bool is_formula = !is_unnamed(key.first) && large_ns < few_cycles * least(large.baseline_ns);
    if (!flat || !(claims_more_work || is_formula) || has_warning(result.warnings, "at-baseline")) continue;
    add_warning(result.warnings, "flat-size",
                "a call takes {:.2f} ns, about as long as with {}={:g}\n"
                "Unless it does a fixed amount of work by design, the compiler has replaced its loop or the "
                "size does not reach it. Consume each element, and check the setup.",
                large_ns, key.first, small_size);
  }
}

std::vector<Warning> steadiness_warnings(const Result& result, const WarningInputs& inputs,
                                         const HostConditions& conditions) {
  std::vector<Warning> warnings;
  // Time per operation, up to a factor, for each fork and iteration.
  Forks forks = iteration_scores(result.primary);
  for (auto& fork : forks) {
    for (double& score : fork) score = result.id.mode == Mode::thrpt ? 1 / score : score;
  }
  if (forks.empty()) return warnings;
  check_drift(forks, result, warnings);
  check_agreement(forks, inputs, warnings);
  check_host(result, inputs, conditions, warnings);
  return warnings;
}

}  // namespace benchrun::runner
