// The commands that only print: lists of benchmarks, and help.
#include <unistd.h>

#include "analysis/exit_status.hpp"
#include "base/text.hpp"
#include "base/text_values.hpp"
#include "commands/commands.hpp"
#include "console/outputs.hpp"
#include "launch/process_launcher.hpp"
#include "measure/host.hpp"
#include "options/usage.hpp"
#include "plan/params.hpp"
#include "plan/plan.hpp"
#include "profilers/profiler.hpp"

namespace benchrun::runner {

int execute(const ListRequest& request) {
  Host host(request.trials, request.forks, request.selection.shard);
  const std::vector<Listed> all = host.list(request.inputs);
  std::vector<Listed> selected = choose_benchmarks(all, request.selection, request.trials);
  if (request.selection.shard) {
    const std::vector<Run> runs =
        make_runs(selected, all, {request.selection.params, request.trials, host.cpu_count()});
    const std::vector<bool> is_own = in_shard(request.selection.shard, ids_of(runs));
    std::set<const BenchmarkInfo*> in_this_shard;
    for (const Run& run : runs) {
      if (is_own[run.position]) in_this_shard.insert(run.benchmark);
    }
    std::erase_if(selected, [&](const Listed& listed) { return !in_this_shard.contains(listed.benchmark); });
  }

  std::sort(selected.begin(), selected.end(), [](const Listed& a, const Listed& b) {
    return naturally_before(a.benchmark->name, b.benchmark->name);
  });

  std::string text;
  for (const Listed& listed : selected) {
    text += printable(listed.benchmark->name) + "\n";
    if (!request.with_params) continue;
    for (const ParamInfo& param : effective_params(*listed.benchmark, request.selection.params)) {
      text +=
          printable(fmt::format("  param \"{}\" = {{{}}}", param.name, fmt::join(param.values, ", "))) + "\n";
    }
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
