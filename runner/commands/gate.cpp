// The commands gate and build.
#include "analysis/exit_status.hpp"
#include "build/build_cache.hpp"
#include "commands/commands.hpp"
#include "commands/conclusion.hpp"
#include "commands/revisions.hpp"
#include "console/outputs.hpp"
#include "git/base_commit.hpp"
#include "os/signals.hpp"

namespace benchrun::runner {

int execute(const GateRequest& request) {
  Revisions revisions(request.revisions);
  const Checkout& checkout = revisions.checkout();
  const Commit head = checkout.commit(request.revision.value_or("HEAD"));
  const BaseCommit base_commit = request.against ? BaseCommit{checkout.commit(*request.against), "--against"}
                                                 : find_base(checkout, head);

  Log& log = revisions.log();
  log.line(fmt::format("# Base: {} ({})", to_text(base_commit.commit), base_commit.reason), Log::Tone::faint);
  if (!request.against && base_commit.commit.hash == head.hash)
    log.line("# That is HEAD, so only uncommitted changes count; --against HEAD~ tests the last commit");

  // The working tree goes first: it is the likelier to fail, and may be edited while the base builds.
  const Side candidate = revisions.build(request.revision ? std::optional(head) : std::nullopt);
  if (!candidate.revision.why_none.empty()) throw InputError(candidate.revision.why_none);
  const Side base = revisions.build(base_commit.commit);
  if (base.revision.suites.empty() && !request.revisions.compare.commands.has_commands())
    log.line("# The base has no benchmarks yet, so all are new");

  ComparisonDocument document;
  const int stopped = until_stopped([&] { revisions.compare(base, candidate, document, true); }, log);
  return revisions.finish(document, stopped);
}

int execute(const BuildRequest& request) {
  const InterruptWatch interrupts;
  Log log(request.output);
  std::error_code ignored;
  const std::string name = fs::canonical(request.build.project, ignored).filename();
  std::string lines;
  for (const std::string& path : build_benchmarks(job_for(request.build, name, log))) lines += path + "\n";
  log.hide_progress();
  print(lines);
  return exit_status::ok;
}

int execute(const ClearCacheRequest& request) {
  const double megabytes = static_cast<double>(clear_cache(request.build_dir)) / 1e6;
  print(fmt::format("Removed {:.1f} MB of builds\n", megabytes));
  return exit_status::ok;
}

}  // namespace benchrun::runner
