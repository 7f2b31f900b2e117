#include "commands/commands.hpp"

#include "analysis/checks.hpp"
#include "explain/explain.hpp"
#include "measure/command_comparison.hpp"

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

template <class AnyComparison>
void measure_into(ComparisonDocument& so_far, AnyComparison& comparison, Host& host,
                  const CompareRequest& request, const Sequel& sequel, Log& log) {
  constexpr bool has_forks = std::is_same_v<AnyComparison, BuildComparison>;
  // Of the time so far, unless memory is to decide the status.
  constexpr double share_for_memory = 0.08;
  constexpr double least_for_memory_ns = 1e9;
  const ComparisonChoices& choices = request.comparison;
  const std::array sources{choices.base.sources, choices.candidate.sources};
  const double start_ns = host.now_ns();
  std::optional<ComparisonDocument> measured;
  const auto completed = [&] {
    ComparisonDocument document = measured ? *measured : comparison.document();
    sequel.complete(document);
    return document;
  };
  const auto save = [&](bool is_urgent) {
    if (sequel.outputs != nullptr) sequel.outputs->save(completed, log, is_urgent);
  };
  try {
    comparison.measure(log.events(), [&save] { save(false); });
    ComparisonDocument& document = measured.emplace(comparison.document());
    if constexpr (has_forks) {
      const double budget_ns =
          document.criteria.fail_on.memory
              ? unlimited
              : std::max(least_for_memory_ns, share_for_memory * (host.now_ns() - start_ns));
      if (sequel.adds_memory && choices.compares_memory)
        explain::compare_memory(host, comparison.matches(), sources, budget_ns, document);
    }
    if (sequel.explains && choices.explain == true &&
        !explain::explaining_order(document.comparisons).empty()) {
      save(true);
      const double total_ns =
          choices.total_budget ? static_cast<double>(choices.total_budget->ns) : unlimited;
      const explain::ExplainRequest asked{choices.explain_rows, total_ns - (host.now_ns() - start_ns),
                                          sources};
      if constexpr (has_forks) {
        explain::explain_rows(host, comparison.matches(), asked, log, document);
      } else {
        explain::explain_rows(host, request.commands, comparison.commands(), asked, log, document);
      }
    }
  } catch (...) {
    so_far = completed();
    throw;
  }
  so_far = completed();
}

template void measure_into(ComparisonDocument&, BuildComparison&, Host&, const CompareRequest&, const Sequel&,
                           Log&);
template void measure_into(ComparisonDocument&, CommandComparison&, Host&, const CompareRequest&,
                           const Sequel&, Log&);

int conclude(const ResultDocument& document, const Outputs& outputs, Log& log, int stopped) {
  // Work that was stopped before anything finished must not replace older results with none.
  if (stopped != exit_status::ok && !has_rows(document)) return stopped;
  const ExitStatus status = exit_status_of(document);
  for (const std::string& reason : status.reasons) log.alert(reason);
  outputs.finish(document, log);
  return stopped != exit_status::ok ? stopped : status.code;
}

}  // namespace benchrun::runner
