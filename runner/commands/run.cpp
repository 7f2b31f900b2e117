#include <fmt/format.h>

#include "commands/commands.hpp"
#include "commands/gate.hpp"
#include "commands/outputs.hpp"
#include "measure/run_executor.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {
namespace {

void check_unforked(const Run& run, const Host& host) {
  if (run.trial.settings.forks != 0) return;
  if (!host.options.wrap.empty() || !host.environment_for(run).preload.empty()) {
    throw InputError(run.trial.id.name + ": -f 0 starts no process, so nothing can be wrapped or preloaded");
  }
}

}  // namespace

int run_command(const Options& options) {
  Outputs outputs(options, false);
  Gate gate(options);
  Host host(options);
  const std::vector<Listed> all = host.list(options.inputs);
  std::vector<Run> runs =
      make_runs(choose_benchmarks(all, options), all, options, static_cast<int>(host.cpus.size()));
  gate.check_plan(runs, all);
  const std::size_t total = runs.size();
  std::erase_if(runs, [&](const Run& run) { return !in_shard(options.shard, run.position, total); });
  for (const Run& run : runs) check_unforked(run, host);

  Log log(options);
  RunExecutor measuring(host, runs, log, [&](bool urgent) {
    const auto save = [&] {
      if (const std::vector<Result> results = measuring.results(); !results.empty())
        outputs.save(Outputs::of(results), log);
    };
    urgent ? save() : outputs.save_when_due(save);
  });
  const int stopped = until_stopped([&] { measuring.run_all(); }, log);

  std::vector<Result> results = measuring.final_results();
  const int judged = gate.judge(results, log);
  // A run that was stopped before anything finished must not replace older results with none.
  if (!results.empty()) outputs.finish(Outputs::of(results), log);
  return stopped != exit_status::ok ? stopped : judged;
}

}  // namespace benchrun::runner
