#include "analysis/limits.hpp"
#include "commands/commands.hpp"
#include "commands/conclusion.hpp"
#include "measure/counted_rows.hpp"
#include "measure/run_executor.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {

int execute(const RunRequest& request) {
  Outputs outputs(request.output, DocumentKind::run, {request.inputs, request.checks.limits_file});
  std::vector<Limit> limits = limits_for(request.checks);
  Host host(request.trials, request.forks, request.selection.shard);

  const std::vector<Listed> all = host.list(request.inputs);
  std::vector<Run> runs = make_runs(choose_benchmarks(all, request.selection, request.trials), all,
                                    {request.selection.params, request.trials, host.cpu_count()});
  if (!limits.empty())
    limits = limits_that_apply(limits, {.selected = expected_results(runs), .declared_names = names_of(all)});
  host.note_selection(describe_selection(ids_of(runs)));
  const std::size_t total = runs.size();
  std::erase_if(runs,
                [&](const Run& run) { return !in_shard(request.selection.shard, run.position, total); });
  check_unforked(runs, host);

  Log log(request.output, request.forks.wrap.empty());
  for (const std::string& pattern : unmatched_patterns(names_of(all), request.selection.patterns))
    log.alert("warning: no benchmark matches '" + pattern + "'");
  RunExecutor executor(host, runs, request.checks.criteria(), log);
  CountedRows counted(host);
  const auto checked = [&](RunDocument results) {
    results = counted.with_counts(std::move(results));
    apply_limits(limits, results);
    return ResultDocument(std::move(results));
  };
  const auto save = [&](bool urgent) {
    outputs.save([&] { return checked(executor.results()); }, log, urgent);
  };
  const auto measure = [&] {
    executor.run_all(save);
    if (executor.is_finished()) counted.count_runs(runs, executor.results(), log, [&save] { save(false); });
  };
  const int stopped = until_stopped(measure, log);
  return conclude(checked(executor.final_results()), outputs, log, stopped);
}

}  // namespace benchrun::runner
