// The commands that measure what they are given, run, exec and compare, and those that only print.
#include "analysis/checks.hpp"
#include "commands/commands.hpp"
#include "measure/command_comparison.hpp"
#include "measure/paired_ratios.hpp"
#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

bool is_result_file(const std::string& path) {
  std::error_code ignored;
  return !path.ends_with(".so") && !path.ends_with('/') && !fs::is_directory(path, ignored) &&
         !binary::is_elf_file(path);
}

template <class AnyComparison>
int compare_live(const CompareRequest& request, const std::vector<std::string>& inputs) {
  Outputs outputs(request.output, DocumentKind::comparison, {inputs, request.checks.limits_file});
  std::vector<Limit> limits = limits_for(request.checks);
  Host host(request.trials, request.forks, request.selection.shard);
  AnyComparison comparison(host, request, std::move(limits));

  Log log(request.output);
  ComparisonDocument document;
  const Sequel sequel{.outputs = &outputs,
                      .complete = std::bind_front(apply_acceptances, request.checks.acceptances)};
  const int stopped =
      until_stopped([&] { measure_into(document, comparison, host, request, sequel, log); }, log);
  return conclude(document, outputs, log, stopped);
}

void keep_to_shard(std::vector<Run>& runs, const std::optional<Shard>& shard) {
  const std::vector<bool> is_own = in_shard(shard, ids_of(runs));
  std::erase_if(runs, [&](const Run& run) { return !is_own[run.position]; });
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
  keep_to_shard(runs, request.selection.shard);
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
  if (request.commands.has_commands())
    return compare_live<CommandComparison>(request, {request.commands.input});
  const bool files = is_result_file(request.base);
  if (files == is_result_file(request.candidate))
    return files ? compare_files(request)
                 : compare_live<BuildComparison>(request, {request.base, request.candidate});
  for (const std::string& input : {request.base, request.candidate}) {
    if (access(input.c_str(), F_OK) != 0) throw InputError("there is no file " + input);
  }
  throw InputError("one side is a result file and the other a plugin; give two of a kind");
}

int execute(const ListRequest& request) {
  Host host(request.trials, request.forks, request.selection.shard);
  const std::vector<Listed> all = host.list(request.inputs);
  const std::vector<Listed> selected = choose_benchmarks(all, request.selection, request.trials);
  std::map<std::string_view, const BenchmarkInfo*, decltype(&naturally_before)> listed(naturally_before);
  if (request.selection.shard) {
    std::vector<Run> runs =
        make_runs(selected, all, {request.selection.params, request.trials, host.cpu_count()});
    keep_to_shard(runs, request.selection.shard);
    for (const Run& run : runs) listed[run.benchmark->name] = run.benchmark;
  } else {
    for (const Listed& each : selected) listed[each.benchmark->name] = each.benchmark;
  }

  std::string text;
  for (const auto& [name, benchmark] : listed) {
    text += printable(name) + "\n";
    if (!request.with_params) continue;
    for (const ParamInfo& param : effective_params(*benchmark, request.selection.params))
      text +=
          printable(fmt::format("  param \"{}\" = {{{}}}", param.name, fmt::join(param.values, ", "))) + "\n";
  }
  print(text);
  return exit_status::ok;
}

int execute(const HelpRequest& request) {
  using Topic = HelpRequest::Topic;
  // On a terminal, a long text would push its own beginning out of sight.
  const bool is_piped = isatty(STDOUT_FILENO) == 0;
  if (request.topic == Topic::commands) print(overview_text(is_piped));
  if (request.topic == Topic::usage) print(help_text(request.command, request.in_full || is_piped));
  if (request.topic == Topic::version) print("benchrun " BENCHRUN_VERSION "\n");
  if (request.topic == Topic::profilers) print(list_profilers(helper_folder()));
  if (request.topic == Topic::formats) print(list_formats());
  if (request.topic == Topic::one_profiler) print(profiler_help(request.profilers).value_or(""));
  return exit_status::ok;
}

}  // namespace benchrun::runner
