#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "commands/commands.hpp"
#include "commands/outputs.hpp"
#include "commands/workbench.hpp"
#include "formats/text_values.hpp"
#include "plan/params.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {

int list_command(const Options& options) {
  Workbench workbench(options);
  const std::vector<Listed> all = workbench.list(options.inputs);
  std::vector<Listed> selected = choose_benchmarks(all, options);
  if (options.shard) {
    const std::vector<Run> runs = make_runs(selected, all, options, static_cast<int>(workbench.cpus.size()));
    std::set<const BenchmarkInfo*> in_this_shard;
    for (const Run& run : runs) {
      if (in_shard(options.shard, run.position, runs.size())) in_this_shard.insert(run.benchmark);
    }
    std::erase_if(selected, [&](const Listed& listed) { return !in_this_shard.contains(listed.benchmark); });
  }

  std::string text;
  for (const Listed& listed : selected) {
    text += printable(listed.benchmark->name) + "\n";
    if (!options.list_params) continue;
    for (const ParamInfo& param : effective_params(*listed.benchmark, options.params)) {
      text +=
          printable(fmt::format("  param \"{}\" = {{{}}}", param.name, fmt::join(param.values, ", "))) + "\n";
    }
  }
  print(text);
  return exit_status::ok;
}

}  // namespace benchrun::runner
