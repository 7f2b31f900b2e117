#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/text_values.hpp"
#include "commands/commands.hpp"
#include "commands/outputs.hpp"
#include "measure/host.hpp"
#include "plan/params.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {

int list_command(const Options& options) {
  Host host(options);
  const std::vector<Listed> all = host.list(options.inputs);
  std::vector<Listed> selected = choose_benchmarks(all, options);
  if (options.shard) {
    const std::vector<Run> runs = make_runs(selected, all, options, static_cast<int>(host.cpus.size()));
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
