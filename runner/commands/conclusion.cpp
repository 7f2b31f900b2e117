#include "commands/conclusion.hpp"

#include "analysis/exit_status.hpp"
#include "explain/explain.hpp"

namespace benchrun::runner {

std::vector<Limit> limits_for(const CheckChoices& checks) {
  return checks.limits_file ? read_limits(*checks.limits_file) : std::vector<Limit>();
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

void Explaining::add_to(ComparisonDocument& document, Host& host, const BuildComparison& comparison,
                        Outputs* outputs, Log& log) const {
  if (!choices_.explain.value_or(false) || explain::explaining_order(document.comparisons).empty()) return;
  if (outputs != nullptr) outputs->save([&document] { return document; }, log, true);
  const std::chrono::duration<double, std::nano> spent = std::chrono::steady_clock::now() - start_;
  const double budget_ns = choices_.total_budget
                               ? static_cast<double>(choices_.total_budget->ns) - spent.count()
                               : std::numeric_limits<double>::infinity();
  explain::explain_rows(
      host, comparison.matches(),
      {choices_.explain_rows, budget_ns, {choices_.base.sources, choices_.candidate.sources}}, log, document);
}

int conclude(const ResultDocument& document, const Outputs& outputs, Log& log, int stopped) {
  // Work that was stopped before anything finished must not replace older results with none.
  if (stopped != exit_status::ok && !has_rows(document)) return stopped;
  const ExitStatus status = exit_status_of(document);
  for (const std::string& reason : status.reasons) log.alert(reason);
  outputs.finish(document, log);
  return stopped != exit_status::ok ? stopped : status.code;
}

}  // namespace benchrun::runner
