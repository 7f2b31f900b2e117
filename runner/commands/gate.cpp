#include "commands/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/scores.hpp"
#include "base/error.hpp"
#include "commands/commands.hpp"
#include "formats/limits_file.hpp"
#include "os/signals.hpp"

namespace benchrun::runner {
namespace {

int worst_of(std::initializer_list<int> statuses) {
  for (const int status : {exit_status::bad_input, exit_status::failed, exit_status::regression}) {
    if (std::find(statuses.begin(), statuses.end(), status) != statuses.end()) return status;
  }
  return exit_status::ok;
}

// An exceeded limit has its own exit status.
bool any_warning(const std::vector<Warning>& warnings) {
  return std::any_of(warnings.begin(), warnings.end(),
                     [](const Warning& w) { return w.id != limit_exceeded; });
}

bool any_excess(const std::vector<Warning>& warnings) {
  return std::any_of(warnings.begin(), warnings.end(),
                     [](const Warning& w) { return w.id == limit_exceeded; });
}

int strictly(bool warned, const Options& options, Log& log) {
  if (!warned || !options.strict) return exit_status::ok;
  log.alert("there are warnings, and --strict makes them fail the run");
  return exit_status::failed;
}

}  // namespace

Gate::Gate(const Options& options) : options_(options) {
  if (options.limits_file) limits_ = read_limits(*options.limits_file);
}

void Gate::check_plan(const std::vector<Run>& runs, const std::vector<Listed>& all) {
  if (limits_.empty()) return;
  std::vector<Result> expected;
  expected.reserve(runs.size());
  for (const Run& run : runs)
    expected.push_back({.id = run.trial.id, .primary = {.unit = score_unit(run.trial)}});
  // One file serves a whole suite, so a limit may sit out a run that chooses only some benchmarks.
  limits_ = limits_that_apply(std::move(limits_), expected, names_of(all));
  partial_ = options_.shard.has_value();
}

std::vector<Warning> Gate::check_comparison_plan(const std::vector<Run>& compared,
                                                 std::span<const RunId> added,
                                                 const std::vector<Listed>& all) {
  mark_full_names(limits_, names_of(all));
  std::vector<Warning> unchecked = set_aside_uncompared(limits_, added);
  check_plan(compared, all);
  return unchecked;
}

// A report has the status of the run that it shows, even without that run's limits file.
int Gate::recorded_excess(bool any) const {
  return any && options_.command == Command::report ? exit_status::regression : exit_status::ok;
}

int Gate::apply_limits(std::span<Result> results, Log& log) const {
  const LimitFindings findings = check_limits(limits_, results, partial_);
  for (const std::string& problem : findings.problems) log.alert(problem);
  for (const std::string& excess : findings.exceeded) log.alert(excess);
  return !findings.problems.empty()  ? exit_status::bad_input
         : findings.exceeded.empty() ? exit_status::ok
                                     : exit_status::regression;
}

int Gate::judge(std::span<Result> results, Log& log) const {
  const int limited = apply_limits(results, log);
  const bool failed =
      std::any_of(results.begin(), results.end(), [](const Result& r) { return r.failure.has_value(); });
  const bool warned =
      std::any_of(results.begin(), results.end(), [](const Result& r) { return any_warning(r.warnings); });
  const bool exceeded =
      std::any_of(results.begin(), results.end(), [](const Result& r) { return any_excess(r.warnings); });
  return worst_of({limited, failed ? exit_status::failed : exit_status::ok, strictly(warned, options_, log),
                   recorded_excess(exceeded)});
}

int Gate::judge(ComparisonDocument& report, std::span<Result> new_side, Log& log) const {
  const int limited = apply_limits(new_side, log);
  std::map<std::string, const Result*> by_key;
  for (const Result& result : new_side) by_key[key_of(result.id)] = &result;

  const FailOn& fail_on = options_.compare.fail_on;
  bool failed = false;
  bool regressed = fail_on.removed && !report.removed.empty();
  bool warned = !report.warnings.empty();
  bool exceeded = false;
  for (const RunId& id : report.added) {
    const auto own = by_key.find(key_of(id));
    if (own == by_key.end() || !own->second->failure) continue;
    log.alert(fmt::format("{} is new, and failed: {}", to_text(id), own->second->failure->message));
    failed = true;
  }
  for (Comparison& row : report.comparisons) {
    if (const auto own = by_key.find(key_of(row.id)); own != by_key.end() && row.metric.empty()) {
      std::copy_if(own->second->warnings.begin(), own->second->warnings.end(),
                   std::back_inserter(row.warnings), is_about_limits);
    }
    // A broken base must not block its own fix.
    failed = failed || (row.verdict == Verdict::failed && row.failed_side != "base");
    regressed = regressed || (row.verdict == Verdict::slower && fail_on.slower) ||
                (row.verdict == Verdict::unresolved && fail_on.unresolved);
    warned = warned || any_warning(row.warnings);
    exceeded = exceeded || any_excess(row.warnings);
  }
  return worst_of({limited, failed ? exit_status::failed : exit_status::ok, strictly(warned, options_, log),
                   regressed ? exit_status::regression : exit_status::ok, recorded_excess(exceeded)});
}

int until_stopped(const std::function<void()>& work, Log& log) {
  try {
    work();
    return exit_status::ok;
  } catch (const Interrupted& interruption) {
    log.alert(fmt::format("stopped by {}; keeping what had finished", describe_signal(interruption.signal)));
    return exit_status::signalled + interruption.signal;
  } catch (const std::bad_alloc&) {
    log.alert("out of memory");
    return exit_status::bad_input;
  } catch (const std::exception& error) {
    log.alert(error.what());
    return exit_status::bad_input;
  }
}

}  // namespace benchrun::runner
