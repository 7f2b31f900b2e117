#include "commands/explaining.hpp"

#include <filesystem>
#include <limits>

#include "explain/explain.hpp"

namespace benchrun::runner {
namespace {

explain::SourceFolders current_folder() {
  std::error_code error;
  const std::string folder = std::filesystem::current_path(error);
  return error ? explain::SourceFolders() : explain::SourceFolders{.roots = {folder}};
}

}  // namespace

Explaining::Explaining(const ComparisonChoices& choices)
    : Explaining(choices, {current_folder(), current_folder()}) {}

Explaining::Explaining(const ComparisonChoices& choices, std::array<explain::SourceFolders, 2> sources)
    : choices_(choices), sources_(std::move(sources)) {}

void Explaining::add_to(ComparisonDocument& document, Host& host, const BuildComparison& comparison,
                        Outputs* outputs, Log& log) const {
  if (!choices_.explain.value_or(false) || explain::explaining_order(document.comparisons).empty()) return;
  if (outputs != nullptr) outputs->save([&document] { return document; }, log, true);
  const std::chrono::duration<double, std::nano> spent = std::chrono::steady_clock::now() - start_;
  const double budget_ns = choices_.total_budget
                               ? static_cast<double>(choices_.total_budget->ns) - spent.count()
                               : std::numeric_limits<double>::infinity();
  explain::explain_rows(host, comparison.matches(), {choices_.explain_rows, budget_ns, sources_}, log,
                        document.comparisons);
}

}  // namespace benchrun::runner
