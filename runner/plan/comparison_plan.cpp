#include "plan/comparison_plan.hpp"

#include <algorithm>
#include <set>

#include "plan/pairing.hpp"

namespace benchrun::runner {
namespace {

std::vector<Run> runs_of_side(const std::vector<Listed>& all, const std::set<const BenchmarkInfo*>& chosen,
                              const SideChoices& own, RunRules rules) {
  rules.choices.settings.environment.add(own.environment);
  if (own.param) {
    std::erase_if(rules.params, [&own](const auto& param) { return param.first == own.param->first; });
    rules.params.push_back({own.param->first, {own.param->second}});
  }
  std::vector<Listed> selected = all;
  std::erase_if(selected, [&chosen](const Listed& listed) { return !chosen.contains(listed.benchmark); });
  return make_runs(selected, all, rules);
}

void keep_only(const std::vector<RunId>& wanted, std::vector<Run>& runs) {
  std::set<std::string> keys;
  for (const RunId& id : wanted) keys.insert(key_of(id));
  std::erase_if(runs,
                [&keys](const Run& run) { return !keys.empty() && !keys.contains(key_of(run.trial.id)); });
}

}  // namespace

ComparisonPlan plan_comparison(const std::vector<Listed>& base, const std::vector<Listed>& candidate,
                               const CompareRequest& request, int cpus) {
  const ComparisonChoices& sides = request.comparison;
  std::vector<Listed> both = base;
  both.insert(both.end(), candidate.begin(), candidate.end());
  const std::vector<Listed> selected = choose_benchmarks(both, request.selection, request.trials);
  require_patterns(names_of(both), request.selection.patterns);
  if (sides.base.param) require_param("--base-param", sides.base.param->first, selected);

  std::set<const BenchmarkInfo*> chosen;
  for (const Listed& listed : selected) chosen.insert(listed.benchmark);
  const RunRules rules{request.selection.params, request.trials, cpus, ForkUse::paired};
  std::vector<Run> base_runs = runs_of_side(base, chosen, sides.base, rules);
  std::vector<Run> candidate_runs = runs_of_side(candidate, chosen, sides.candidate, rules);
  keep_only(request.selection.runs, base_runs);
  keep_only(request.selection.runs, candidate_runs);
  const Pairing pairing = pair_runs(ids_of(base_runs), ids_of(candidate_runs), {}, sides);

  ComparisonPlan plan;
  const std::optional<Shard>& shard = request.selection.shard;
  std::vector<RunId> ids = pairing.removed;
  for (const auto& [from, to] : pairing.matches) {
    const bool is_own = in_shard(shard, plan.candidates.size(), pairing.matches.size());
    (is_own ? plan.matches : plan.other_matches).push_back({base_runs[from], candidate_runs[to]});
    plan.candidates.push_back(candidate_runs[to]);
    plan.table_rows += row_labels(candidate_runs[to], sides.metrics).size();
    ids.push_back(base_runs[from].trial.id);
  }
  const bool is_first_shard = !shard || shard->index == 1;
  if (is_first_shard) plan.removed = pairing.removed;
  for (const std::size_t added : pairing.added) {
    plan.candidates.push_back(candidate_runs[added]);
    if (is_first_shard) plan.added.push_back(unpaired(candidate_runs[added]));
  }

  for (const Run& run : plan.candidates) ids.push_back(run.trial.id);
  for (const std::string& metric : std::set(sides.metrics.begin(), sides.metrics.end()))
    ids.push_back({metric});
  plan.selection = {plan.candidates.size(), describe_selection(ids).digest};
  return plan;
}

std::vector<std::string> row_labels(const Run& candidate, const std::vector<std::string>& metrics) {
  std::vector<std::string> labels{""};
  const std::vector<MemberInfo>& members = candidate.benchmark->members;
  for (std::size_t i = 0; members.size() > 1 && i < members.size(); ++i) labels.push_back(members[i].name);
  for (const std::string& metric : metrics) {
    if (std::count(labels.begin(), labels.end(), metric) == 0) labels.push_back(metric);
  }
  return labels;
}

Run unpaired(Run run) {
  Settings& settings = run.trial.settings;
  settings.forks = 3;
  settings.warmup_forks = 0;
  if (settings.measurement.time.ns == 0) {
    settings.measurement.time = time_span(50, TimeUnit::ms);
    settings.measurement.count = std::max(settings.measurement.count, 3);
  }
  return run;
}

}  // namespace benchrun::runner
