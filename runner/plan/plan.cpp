#include "plan/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "model/bounds.hpp"
#include "plan/argument_choice.hpp"
#include "plan/baselines.hpp"
#include "plan/params.hpp"
#include "plan/trials.hpp"
#include "stats/random.hpp"

namespace benchrun::runner {
namespace {

void require_known(std::string_view option, std::string_view kind, const std::string& name,
                   const std::set<std::string>& known) {
  if (known.contains(name)) return;
  throw InputError(
      fmt::format("{}: no selected benchmark has a {} '{}'; {}", option, kind, name,
                  known.empty() ? "they have none" : fmt::format("they have: {}", fmt::join(known, ", "))));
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
    if (scope != Scope::thread && state.has_counters) {
      throw InputError(fmt::format("state '{}' has counters, so it must have thread scope", state.name));
    }
  }
}

std::vector<Run> expand(const std::vector<Listed>& benchmarks, const RunRules& rules) {
  struct Family {
    std::vector<ParamInfo> params;
    std::vector<TrialSpec> trials;
  };
  std::vector<Family> families;
  std::size_t total = 0;
  for (const auto& [catalog, benchmark] : benchmarks) {
    try {
      check_states(*benchmark, rules.choices.scopes);
      families.push_back({effective_params(*benchmark, rules.params),
                          trials_of(*benchmark, rules.choices, rules.cpus, rules.use)});
    } catch (const InputError& error) {
      throw InputError(benchmark->name + ": " + error.what());
    }
    total += combination_count(families.back().params) * families.back().trials.size();
    if (total > bounds::runs)
      throw InputError("that makes more than 100,000 runs; choose fewer with a pattern or -p");
  }

  std::vector<Run> runs;
  runs.reserve(total);
  for (const Mode mode : {Mode::thrpt, Mode::avgt, Mode::sample, Mode::ss}) {
    for (std::size_t i = 0; i < families.size(); ++i) {
      for (std::size_t index = 0; index < combination_count(families[i].params); ++index) {
        for (const TrialSpec& trial : families[i].trials) {
          if (trial.id.mode != mode) continue;
          runs.push_back({trial, benchmarks[i].catalog, benchmarks[i].benchmark});
          runs.back().trial.id.params = combination(families[i].params, index);
          runs.back().position = runs.size() - 1;
        }
      }
    }
  }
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
    const auto warmups = by_plugin.find(run.catalog.get());
    if (warmups == by_plugin.end()) {
      throw InputError(
          fmt::format("-wmb: {} is in a plugin from which nothing is measured", run.trial.id.name));
    }
    warmups->second->push_back(run.trial);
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

void require_param(std::string_view option, const std::string& name, const std::vector<Listed>& selected) {
  require_known(option, "parameter", name, parameter_names(selected));
}

std::vector<Listed> choose_benchmarks(const std::vector<Listed>& all, const Selection& selection,
                                      const TrialChoices& choices) {
  std::vector<Listed> selected = select_benchmarks(all, selection.patterns, selection.excludes);
  if (selected.empty()) refuse_empty_selection(selection.patterns, !all.empty());

  for (const auto& [name, values] : selection.params) require_param("-p", name, selected);
  choose_by_arguments(selected, selection.params);

  std::set<std::string> states;
  bool any_group = false;
  for (const auto& [catalog, benchmark] : selected) {
    for (const StateInfo& state : benchmark->states) states.insert(state.name);
    any_group = any_group || !benchmark->members.empty();
  }
  for (const auto& [name, scope] : choices.scopes) require_known("--scope", "state", name, states);
  if (choices.settings.thread_groups && choices.settings.thread_groups->size() > 1 && !any_group)
    throw InputError("-tg: no selected benchmark is a group");
  return selected;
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
    TrialSpec path{{benchmark.name, combination(effective_params(benchmark, {}), 0), run.trial.id.mode, 1},
                   run.trial.settings,
                   std::vector<int>(std::max<std::size_t>(1, benchmark.members.size()), 1)};
    for (auto& [name, value] : path.id.params) {
      for (const auto& [own_name, own_value] : run.trial.id.params)
        value = own_name == name ? own_value : value;
    }
    paths.push_back(std::move(path));
  }
  return paths;
}

std::vector<RunId> ids_of(const std::vector<Run>& runs) {
  std::vector<RunId> ids;
  ids.reserve(runs.size());
  for (const Run& run : runs) ids.push_back(run.trial.id);
  return ids;
}

SelectionFacts describe_selection(const std::vector<RunId>& ids) {
  std::uint64_t digest = 0;
  for (const RunId& id : ids) digest = stats::derive_seed(digest, key_of(id), 0);
  return {ids.size(), fmt::format("{:016x}", digest)};
}

bool in_shard(const std::optional<Shard>& shard, std::size_t position, std::size_t total) {
  if (!shard) return true;
  const auto count = static_cast<std::size_t>(shard->count);
  if (count > total)
    throw InputError(fmt::format("--shard: {} shards are too many for {} runs", count, total));
  return position % count + 1 == static_cast<std::size_t>(shard->index);
}

}  // namespace benchrun::runner
