#include "plan/trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "model/bounds.hpp"
#include "model/comparison.hpp"
#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

using S = SettingChoices;

class Precedence {
 public:
  Precedence(const BenchmarkInfo& benchmark, const TrialChoices& choices)
      : given_(choices.settings), declared_(parse_declared_settings(benchmark.settings)) {
    if (!choices.smoke) return;
    if (declared_.modes) declared_.modes->resize(1);
    declared_.forks = declared_.iterations = 1;
    declared_.warmup_forks = declared_.warmup_iterations = 0;
    declared_.time = TimeSpan{};
  }

  template <class T>
  T pick(std::optional<T> S::*field, std::type_identity_t<T> fallback) const {
    return (given_.*field).value_or((declared_.*field).value_or(std::move(fallback)));
  }

  template <class T>
  bool has(std::optional<T> S::*field) const {
    return (given_.*field).has_value() || (declared_.*field).has_value();
  }

  Environment environment() const {
    Environment environment = declared_.environment;
    environment.add(given_.environment);
    return environment;
  }

 private:
  const SettingChoices& given_;
  SettingChoices declared_;
};

// A comparison wants many short-lived forks. It keeps a warmup that anybody asked for, but the length of the
// measurement is its own to choose, unless the command line says otherwise; 0 leaves the choice open.
void shorten_for_comparing(Settings& settings, const Precedence& from, const SettingChoices& given) {
  if (!from.has(&S::warmup_iterations) && !from.has(&S::warmup_time)) {
    settings.warmup.count = 1;
    settings.warmup.time = time_span(2, TimeUnit::ms);
  }
  settings.measurement.count = given.iterations.value_or(1);
  settings.measurement.time = given.time.value_or(TimeSpan{});
}

Settings settings_for(const Precedence& from, Mode mode) {
  const bool single_shot = mode == Mode::ss;
  return {
      .forks = from.pick(&S::forks, 5),
      .warmup_forks = from.pick(&S::warmup_forks, 0),
      .setups = from.pick(&S::setups, 0),
      .warmup = {from.pick(&S::warmup_iterations, single_shot ? 0 : 5),
                 from.pick(&S::warmup_time, time_span(20, TimeUnit::ms)),
                 from.pick(&S::warmup_batch_size, 1)},
      .measurement = {from.pick(&S::iterations, single_shot ? 1 : 5),
                      from.pick(&S::time, time_span(50, TimeUnit::ms)), from.pick(&S::batch_size, 1)},
      .ops_per_invocation = from.pick(&S::ops_per_invocation, 1),
      .sync_iterations = from.pick(&S::sync_iterations, true) && !single_shot,
      .unit = from.pick(&S::unit, mode == Mode::thrpt ? TimeUnit::s : TimeUnit::ns),
      .timeout = from.pick(&S::timeout, default_timeout),
      .environment = from.environment(),
      .threshold = from.pick(&S::threshold, default_threshold),
      .unsliced = from.pick(&S::unsliced, false),
      .cold = from.pick(&S::cold, false),
  };
}

std::vector<int> distribution_for(const BenchmarkInfo& benchmark, const Precedence& from) {
  std::vector<int> chosen = from.pick(&S::thread_groups, {});
  // A list of several counts is meant for the groups that are selected beside this benchmark.
  if (benchmark.members.empty()) return chosen.size() == 1 ? chosen : std::vector{1};
  if (chosen.size() > benchmark.members.size()) {
    throw InputError(fmt::format("-tg has {} counts, but the group has {} members", chosen.size(),
                                 benchmark.members.size()));
  }
  if (chosen.empty()) {
    for (const MemberInfo& member : benchmark.members) chosen.push_back(member.threads);
  }
  chosen.resize(benchmark.members.size());
  return chosen;
}

std::vector<int> thread_counts_for(const Precedence& from, const std::vector<int>& distribution, int cpus) {
  const std::int64_t group = std::accumulate(distribution.begin(), distribution.end(), std::int64_t{0});
  std::vector<int> counts;
  for (const int chosen : from.pick(&S::threads, {1})) {
    const int asked = chosen == all_cpus ? cpus : chosen == half_the_cpus ? (cpus + 1) / 2 : chosen;
    const std::int64_t rounded = (asked + group - 1) / group * group;
    if (rounded > bounds::threads) {
      throw InputError(fmt::format("it would run {} threads; the most is {}", rounded, bounds::threads));
    }
    if (std::find(counts.begin(), counts.end(), rounded) == counts.end())
      counts.push_back(static_cast<int>(rounded));
  }
  return counts;
}

double length_ns(const IterationSettings& iterations, Mode mode) {
  return mode == Mode::ss ? 0 : static_cast<double>(iterations.time.ns) * iterations.count;
}

}  // namespace

std::vector<TrialSpec> trials_of(const BenchmarkInfo& benchmark, const TrialChoices& choices, int cpus,
                                 ForkUse use) {
  const Precedence from(benchmark, choices);
  const std::vector<int> distribution = distribution_for(benchmark, from);
  std::vector<TrialSpec> trials;
  for (const Mode mode : from.pick(&S::modes, {Mode::avgt})) {
    Settings settings = settings_for(from, mode);
    if (use == ForkUse::paired) settings.forks = 1;
    if (use == ForkUse::paired && mode != Mode::ss) shorten_for_comparing(settings, from, choices.settings);
    for (const int threads : thread_counts_for(from, distribution, cpus)) {
      trials.push_back({{benchmark.name, {}, mode, threads}, settings, distribution});
    }
  }
  return trials;
}

double nominal_warmup_ns(const TrialSpec& trial) { return length_ns(trial.settings.warmup, trial.id.mode); }

double nominal_fork_ns(const TrialSpec& trial) {
  return nominal_warmup_ns(trial) + length_ns(trial.settings.measurement, trial.id.mode);
}

}  // namespace benchrun::runner
