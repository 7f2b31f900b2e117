// The commands that measure what they are given: run, exec and compare.
#include "analysis/limits.hpp"
#include "base/error.hpp"
#include "binary/elf_file.hpp"
#include "commands/commands.hpp"
#include "commands/conclusion.hpp"
#include "measure/build_comparison.hpp"
#include "measure/command_comparison.hpp"
#include "measure/command_executor.hpp"
#include "measure/counted_rows.hpp"
#include "measure/paired_ratios.hpp"
#include "measure/run_executor.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {
namespace {

bool is_result_file(const std::string& path) {
  std::error_code ignored;
  return !path.ends_with(".so") && !path.ends_with('/') && !fs::is_directory(path, ignored) &&
         !binary::is_elf_file(path);
}

int compare_builds(const CompareRequest& request) {
  Outputs outputs(request.output, DocumentKind::comparison,
                  {{request.base, request.candidate}, request.checks.limits_file});
  const std::vector<Limit> limits = limits_for(request.checks);
  Host host(request.trials, request.forks, request.selection.shard);
  BuildComparison comparison(host, request, limits);

  Log log(request.output);
  ComparisonDocument document;
  const Explaining explaining(request.comparison);
  const int stopped = until_stopped([&] { measure_into(document, comparison, &outputs, log); }, log);
  if (stopped == 0) explaining.add_to(document, host, comparison, &outputs, log);
  return conclude(document, outputs, log, stopped);
}

int compare_commands(const CompareRequest& request) {
  Outputs outputs(request.output, DocumentKind::comparison,
                  {{request.commands.input}, request.checks.limits_file});
  Host host(request.trials, request.forks, request.selection.shard);
  CommandComparison comparison(host, request, limits_for(request.checks));

  Log log(request.output);
  ComparisonDocument document;
  const int stopped = until_stopped([&] { measure_into(document, comparison, &outputs, log); }, log);
  return conclude(document, outputs, log, stopped);
}

}  // namespace

int execute(const RunRequest& request) {
  Outputs outputs(request.output, DocumentKind::run, {request.inputs, request.checks.limits_file});
  std::vector<Limit> limits = limits_for(request.checks);
  Host host(request.trials, request.forks, request.selection.shard);

  const std::vector<Listed> all = host.list(request.inputs);
  const std::vector<Listed> selected = choose_benchmarks(all, request.selection, request.trials);
  const auto runs_for = [&](ForkUse use) {
    return make_runs(selected, all, {request.selection.params, request.trials, host.cpu_count(), use});
  };
  std::vector<Run> runs = runs_for(ForkUse::alone);
  PairedRatios ratios(host, runs, [&] { return runs_for(ForkUse::paired); });
  if (!limits.empty())
    limits = limits_that_apply(limits, {.selected = expected_results(runs), .declared_names = names_of(all)});
  host.note_selection(describe_selection(ids_of(runs)));
  const std::vector<bool> is_own = in_shard(request.selection.shard, ids_of(runs));
  std::erase_if(runs, [&](const Run& run) { return !is_own[run.position]; });
  check_unforked(runs, host);

  Log log(request.output, request.forks.wrap.empty());
  for (const std::string& pattern : unmatched_patterns(names_of(all), request.selection.patterns))
    log.alert("warning: no benchmark matches '" + pattern + "'");
  RunExecutor executor(host, runs, request.checks.criteria(), log.events());
  CountedRows counted(host);
  const auto checked = [&](RunDocument results) {
    results = counted.with_counts(ratios.with_ratios(std::move(results)));
    apply_limits(limits, results);
    return ResultDocument(std::move(results));
  };
  const auto save = [&](bool urgent) {
    outputs.save([&] { return checked(executor.results()); }, log, urgent);
  };
  const auto measure = [&] {
    executor.run_all(save);
    if (!executor.is_finished()) return;
    ratios.measure(executor.results(), executor.spent_ns(), log.events(), [&save] { save(false); });
    counted.count_runs(runs, executor.results(), log.events(), [&save] { save(false); });
  };
  const int stopped = until_stopped(measure, log);
  return conclude(checked(executor.final_results()), outputs, log, stopped);
}

int execute(const ExecRequest& request) {
  Outputs outputs(request.output, DocumentKind::run, {{request.commands.input}, request.checks.limits_file});
  Host host(request.trials, request.forks, request.selection.shard);
  CommandExecutor executor(host, request, limits_for(request.checks));

  Log log(request.output);
  const auto save = [&] { outputs.save([&] { return ResultDocument(executor.results()); }, log); };
  const int stopped = until_stopped([&] { executor.measure(log.events(), save); }, log);
  return conclude(executor.results(), outputs, log, stopped);
}

int execute(const CompareRequest& request) {
  if (request.commands.has_commands()) return compare_commands(request);
  const bool files = is_result_file(request.base);
  if (files != is_result_file(request.candidate)) {
    for (const std::string& input : {request.base, request.candidate}) {
      if (std::error_code ignored; !fs::exists(input, ignored)) throw InputError("there is no file " + input);
    }
    throw InputError("one side is a result file and the other a plugin; give two of a kind");
  }
  return files ? compare_files(request) : compare_builds(request);
}

}  // namespace benchrun::runner
