#include <filesystem>

#include "analysis/merge.hpp"
#include "analysis/recompute.hpp"
#include "base/error.hpp"
#include "commands/commands.hpp"
#include "commands/gate.hpp"
#include "commands/outputs.hpp"
#include "formats/limits_file.hpp"
#include "formats/read/result_file.hpp"
#include "model/bounds.hpp"
#include "os/output_file.hpp"

namespace benchrun::runner {
namespace {

struct Inputs {
  NamedFiles<std::vector<Result>> runs;
  NamedFiles<ComparisonDocument> comparisons;
};

Inputs read_inputs(const Options& options) {
  Inputs inputs;
  std::size_t rows = 0;
  for (const std::string& path : options.inputs) {
    ResultFile file = read_result_file(path);
    if (auto* results = std::get_if<std::vector<Result>>(&file)) {
      for (Result& result : *results) recompute_primary(result);
      rows += results->size();
      inputs.runs.emplace_back(path, std::move(*results));
    } else {
      inputs.comparisons.emplace_back(path, std::move(std::get<ComparisonDocument>(file)));
      rows += inputs.comparisons.back().second.comparisons.size();
    }
    // The merged file could not be read again.
    if (rows > bounds::runs) throw InputError("with " + path + ", the files hold more than 100,000 runs");
  }
  const bool needs_runs = !inputs.runs.empty() || options.limits_file || options.command == Command::limits;
  if (needs_runs && !inputs.comparisons.empty()) {
    throw InputError(inputs.comparisons.front().first +
                     " holds a comparison, where the results of a run are needed");
  }
  return inputs;
}

int status_after(const std::vector<std::string>& problems, int judged, Log& log) {
  for (const std::string& problem : problems) log.alert(problem);
  return problems.empty() ? judged : exit_status::bad_input;
}

}  // namespace

int report_command(const Options& options) {
  Inputs inputs = read_inputs(options);
  const Outputs outputs(options, !inputs.comparisons.empty());
  const Gate gate(options);
  Log log(options);
  // The status is that of the run or comparison as a whole, so that the step that merges shards can be the
  // gate.
  if (!inputs.comparisons.empty()) {
    MergedComparison merged = merge_comparisons(std::move(inputs.comparisons));
    const int judged = gate.judge(merged.report, {}, log);
    outputs.finish(Outputs::of(merged.report), log);
    return status_after(merged.problems, judged, log);
  }
  Merged merged = merge_results(std::move(inputs.runs));
  const int judged = gate.judge(merged.results, log);
  outputs.finish(Outputs::of(merged.results), log);
  return status_after(merged.problems, judged, log);
}

int limits_command(const Options& options) {
  const Merged merged = merge_results(read_inputs(options).runs);
  for (const std::string& input : options.inputs) {
    if (std::error_code ignored;
        options.log_file && std::filesystem::equivalent(*options.log_file, input, ignored))
      throw InputError("'" + *options.log_file + "' cannot be written: it is already an input");
  }
  if (!merged.problems.empty()) throw InputError(merged.problems.front());
  const std::vector<Limit> limits = suggest_limits(merged.results, options.headroom);
  if (limits.empty()) throw InputError("the results hold no score to make a limit from");
  write_file(options.log_file.value_or("-"), [&limits](std::ostream& out) { write_limits(out, limits); });
  return exit_status::ok;
}

}  // namespace benchrun::runner
