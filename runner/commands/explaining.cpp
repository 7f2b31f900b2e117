#include "commands/explaining.hpp"

#include <filesystem>
#include <limits>

#include "explain/explain.hpp"

namespace benchrun::runner {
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

}  // namespace benchrun::runner
