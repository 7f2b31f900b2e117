#include "commands/compare.hpp"

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "commands/commands.hpp"
#include "launch/plugin_files.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {
namespace {

bool is_result_file(const std::string& path) {
  std::error_code ignored;
  return !path.ends_with(".so") && !path.ends_with('/') && !std::filesystem::is_directory(path, ignored) &&
         !is_library(path);
}

}  // namespace

void keep_own_shard(Pairing& pairing, const Options& options) {
  if (!options.shard) return;
  const auto all = std::exchange(pairing.matches, {});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (in_shard(options.shard, i, all.size())) pairing.matches.push_back(all[i]);
  }
  if (options.shard->index == 1) return;
  pairing.added.clear();
  pairing.removed.clear();
}

int conclude_comparison(ComparisonDocument& report, std::span<Result> new_side, const Options& options,
                        const Gate& gate, const Outputs& outputs, Log& log) {
  int status = gate.judge(report, new_side, log);
  const auto& rows = report.comparisons;
  const bool any_measured = std::any_of(rows.begin(), rows.end(), [](const Comparison& row) {
    return row.verdict != Verdict::failed && row.verdict != Verdict::skipped;
  });
  for (const std::string& metric : options.compare.metrics) {
    const auto is_it = [&metric](const Comparison& row) { return row.metric == metric; };
    if (!any_measured || options.shard || std::any_of(rows.begin(), rows.end(), is_it)) continue;
    log.alert("--metric: no benchmark has '" + metric + "' on both sides; is its profiler on?");
    status = exit_status::bad_input;
  }
  outputs.finish(Outputs::of(report), log);
  return status;
}

int compare_command(const Options& options) {
  const bool files = is_result_file(options.inputs.front());
  if (files != is_result_file(options.inputs.back())) {
    for (const std::string& input : options.inputs) {
      if (std::error_code ignored; !std::filesystem::exists(input, ignored))
        throw InputError("there is no file " + input);
    }
    throw InputError("one side is a result file and the other a plugin; give two of a kind");
  }
  return files ? compare_files(options) : compare_plugins(options);
}

}  // namespace benchrun::runner
