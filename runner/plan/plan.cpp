#include "plan/plan.hpp"

#include "model/bounds.hpp"
#include "options/option_table.hpp"
#include "stats/sample.hpp"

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

  // A comparison wants many short-lived forks. It keeps a warmup that anybody asked for, but the length of
  // the measurement is its own to choose, unless the command line says otherwise; 0 leaves the choice open.
  void shorten_for_comparing(Settings& settings) const {
    if (!given_.warmup_iterations && !given_.warmup_time && !declared_.warmup_iterations &&
        !declared_.warmup_time)
      settings.warmup = {1, time_span(2, TimeUnit::ms), settings.warmup.batch_size};
    settings.measurement.count = given_.iterations.value_or(1);
    settings.measurement.time = given_.time.value_or(TimeSpan{});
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
  if (chosen.empty()) return each_of(benchmark.members, &MemberInfo::threads);
  chosen.resize(benchmark.members.size());
  return chosen;
}

std::vector<int> thread_counts_for(const Precedence& from, const std::vector<int>& distribution, int cpus) {
  const std::int64_t group = std::accumulate(distribution.begin(), distribution.end(), std::int64_t{0});
  std::vector<int> counts;
  for (const int chosen : from.pick(&S::threads, {1})) {
    const int asked = chosen == all_cpus ? cpus : chosen == half_the_cpus ? (cpus + 1) / 2 : chosen;
    const std::int64_t rounded = (asked + group - 1) / group * group;
    if (rounded > bounds::threads)
      throw InputError(fmt::format("it would run {} threads; the most is {}", rounded, bounds::threads));
    if (std::ranges::count(counts, rounded) == 0) counts.push_back(static_cast<int>(rounded));
  }
  return counts;
}

double length_ns(const IterationSettings& iterations, Mode mode) {
  return mode == Mode::ss ? 0 : static_cast<double>(iterations.time.ns) * iterations.count;
}

void check_states(const BenchmarkInfo& benchmark, const ScopeOverrides& overrides) {
  for (const StateInfo& state : benchmark.states) {
    Scope scope = state.scope;
    for (const auto& [name, chosen] : overrides) scope = name == state.name ? chosen : scope;
    if (scope == Scope::group && benchmark.members.empty()) {
      throw InputError(
          fmt::format("state '{}' has group scope, but this is not a group; declare it with suite.group(), "
                      "or give the state benchmark scope",
                      state.name));
    }
    if (scope != Scope::thread && state.has_counters)
      throw InputError(fmt::format("state '{}' has counters, so it must have thread scope", state.name));
  }
}

std::vector<Run> expand(const std::vector<Listed>& benchmarks, const RunRules& rules) {
  std::vector<Run> runs;
  for (const auto& [catalog, benchmark] : benchmarks) {
    std::vector<ParamInfo> params;
    std::vector<TrialSpec> trials;
    try {
      check_states(*benchmark, rules.choices.scopes);
      params = effective_params(*benchmark, rules.params);
      trials = trials_of(*benchmark, rules.choices, rules.cpus, rules.use);
    } catch (const InputError& error) {
      throw InputError(benchmark->name + ": " + error.what());
    }
    if (runs.size() + combination_count(params) * trials.size() > bounds::runs)
      throw InputError("that makes more than 100,000 runs; choose fewer with a pattern or -p");
    for (const NamedValues& values : combinations(params)) {
      for (const TrialSpec& trial : trials)
        runs.emplace_back(Run{trial, catalog, benchmark}).trial.id.params = values;
    }
  }
  std::ranges::stable_sort(runs, {}, [](const Run& run) { return run.trial.id.mode; });
  for (std::size_t i = 0; i < runs.size(); ++i) runs[i].position = i;
  return runs;
}

std::vector<Run> extra_warmups(const std::vector<Listed>& all, const RunRules& rules) {
  const std::vector<std::string> patterns = split_pattern_lists(rules.choices.warmup_patterns, names_of(all));
  if (patterns.empty()) return {};
  const std::vector<Listed> chosen = select_benchmarks(all, patterns, {});
  if (chosen.empty())
    throw InputError(fmt::format("-wmb: no benchmark matches '{}'", fmt::join(patterns, "' or '")));
  RunRules as_declared = rules;
  as_declared.choices.settings.modes.reset();
  return expand(chosen, as_declared);
}

// A fork loads one plugin, so it warms up only benchmarks of that plugin.
void add_shared_warmups(std::vector<Run>& runs, const std::vector<Run>& extra, WarmupMode mode) {
  std::map<const Catalog*, std::shared_ptr<std::vector<TrialSpec>>> by_plugin;
  for (const Run& run : runs)
    by_plugin.try_emplace(run.catalog.get(), std::make_shared<std::vector<TrialSpec>>());
  for (const Run& run : extra) {
    if (!by_plugin.contains(run.catalog.get()))
      throw InputError("-wmb: " + run.trial.id.name + " is in a plugin from which nothing is measured");
    by_plugin[run.catalog.get()]->push_back(run.trial);
  }
  for (Run& run : runs) {
    const auto& warmups = by_plugin[run.catalog.get()];
    if (mode == WarmupMode::bulk || mode == WarmupMode::bulk_indi) warmups->push_back(run.trial);
    if (mode == WarmupMode::bulk) run.trial.settings.warmup.count = 0;
    run.warm_first = warmups;
    run.mixed_warmup = mode == WarmupMode::mixed;
  }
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
    if (use == ForkUse::paired && mode != Mode::ss) from.shorten_for_comparing(settings);
    for (const int threads : thread_counts_for(from, distribution, cpus))
      trials.push_back({{benchmark.name, {}, mode, threads}, settings, distribution});
  }
  return trials;
}

double nominal_warmup_ns(const TrialSpec& trial) { return length_ns(trial.settings.warmup, trial.id.mode); }

double nominal_fork_ns(const TrialSpec& trial) {
  return nominal_warmup_ns(trial) + length_ns(trial.settings.measurement, trial.id.mode);
}

std::vector<Run> make_runs(const std::vector<Listed>& selected, const std::vector<Listed>& all,
                           const RunRules& rules) {
  std::vector<Run> runs = expand(selected, rules);
  add_shared_warmups(runs, extra_warmups(all, rules), rules.choices.warmup_mode);
  if (rules.use == ForkUse::alone) plan_ratios(runs, rules.choices.settings.baseline);
  return runs;
}

std::vector<TrialSpec> mixed_paths_of(const Run& run) {
  std::vector<TrialSpec> paths;
  if (!run.mixed_warmup) return paths;
  for (const BenchmarkInfo& benchmark : run.catalog->benchmarks) {
    if (benchmark.suite != run.benchmark->suite) continue;
    NamedValues params;
    for (const ParamInfo& param : effective_params(benchmark, {})) {
      const auto own = std::ranges::find(run.trial.id.params, param.name, &NamedValues::value_type::first);
      params.emplace_back(param.name, own != run.trial.id.params.end() ? own->second : param.values.at(0));
    }
    const std::vector<int> one_each(std::max<std::size_t>(1, benchmark.members.size()), 1);
    paths.push_back({{benchmark.name, params, run.trial.id.mode, 1}, run.trial.settings, one_each});
  }
  return paths;
}

std::vector<RunId> ids_of(const std::vector<Run>& runs) {
  return each_of(runs, [](const Run& run) { return run.trial.id; });
}

SelectionFacts describe_selection(const std::vector<RunId>& ids) {
  std::uint64_t digest = 0;
  for (const RunId& id : ids) digest = stats::derive_seed(digest, key_of(id), 0);
  return {ids.size(), fmt::format("{:016x}", digest)};
}

// Dealing in turn would give a shard every second run, and so perhaps all those of the larger size.
std::vector<bool> in_shard(const std::optional<Shard>& shard, const std::vector<RunId>& ids) {
  std::vector<bool> is_own(ids.size(), true);
  if (!shard || ids.empty()) return is_own;
  if (shard->count > std::ssize(ids))
    throw InputError(fmt::format("--shard: {} shards are too many for {} runs", shard->count, ids.size()));
  std::multimap<std::pair<int, Mode>, std::size_t> order;
  for (std::size_t i = 0; i < ids.size(); ++i) order.insert({{ids[i].threads, ids[i].mode}, i});

  std::map<NamedValues::value_type, std::map<std::size_t, int>> holders;  // of each family and each value
  std::vector<std::pair<int, int>> loads(shard->count);  // a shard's runs, and those like the next one
  for (const auto& [kind, i] : order) {
    RunId id = in_family(ids[i]);
    id.params.emplace_back("", id.name);
    for (auto& [runs, alike] : loads) alike = 0;
    for (const auto& trait : id.params) {
      for (const auto& [holder, count] : holders[trait]) loads[holder].second += count;
    }
    const auto chosen = std::ranges::min_element(loads) - loads.begin();
    ++loads[chosen].first;
    for (const auto& trait : id.params) ++holders[trait][chosen];
    is_own[i] = chosen + 1 == shard->index;
  }
  return is_own;
}

}  // namespace benchrun::runner
