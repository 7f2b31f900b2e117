#include "analysis/limits.hpp"

#include "analysis/exit_status.hpp"
#include "analysis/warning_ids.hpp"
#include "base/error.hpp"
#include "commands/commands.hpp"
#include "commands/stored_results.hpp"
#include "console/outputs.hpp"
#include "formats/limits_file.hpp"
#include "os/output_file.hpp"

namespace benchrun::runner {

int execute(const LimitsRequest& request) {
  const RunDocument results = as_run(request.files.front(), read_and_merge(request.files));
  const std::string path = request.output_file.value_or("-");
  require_unused(path, request.files);
  if (!results.empty() && has_warning(results.front().warnings, warning_id::shard_problem))
    throw InputError(exit_status_of(results).reasons.front());
  const std::vector<Limit> limits = suggest_limits(results, request.headroom);
  if (limits.empty()) throw InputError("the results hold no score to make a limit from");
  write_file(path, [&limits](std::ostream& out) { write_limits(out, limits); });
  return exit_status::ok;
}

}  // namespace benchrun::runner
