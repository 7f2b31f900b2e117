#include "measure/command_comparison.hpp"

#include <algorithm>

#include "analysis/limits.hpp"
#include "analysis/row_warnings.hpp"
#include "analysis/warning_ids.hpp"
#include "base/error.hpp"
#include "measure/command_results.hpp"
#include "model/command_facts.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {

CommandComparison::CommandComparison(Host& host, const CompareRequest& request, std::vector<Limit> limits,
                                     const std::array<CommandTree, 2>& trees)
    : host_(host),
      request_(request),
      planned_(plan_command_pairs(request, trees)),
      choices_(request.comparison) {
  check_commands(host.tools_for(request.commands));
  const SettingChoices& settings = request.trials.settings;
  if (settings.iterations) {
    if (*settings.iterations < 3 || choices_.min_pairs ||
        ((choices_.total_budget || choices_.budget) && request.selection.runs.empty()))
      throw InputError(
          "-i gives the number of pairs: at least 3, and in the place of --min-pairs and a budget");
    choices_.min_pairs = *settings.iterations;
  }

  std::vector<std::string_view> names;
  for (const CommandPair& pair : planned_) names.emplace_back(pair[1].id.name);
  const std::vector<bool> named = select_names(names, request.selection.patterns, {});
  const std::vector<RunId>& only = request.selection.runs;
  std::vector<const CommandPair*> selected;
  std::vector<RunId> ids;
  std::vector<Result> expected;
  for (std::size_t i = 0; i < planned_.size(); ++i) {
    const PlannedCommand& candidate = planned_[i][1];
    if (!named[i] || (!only.empty() && std::ranges::count(only, candidate.id) == 0)) continue;
    selected.push_back(&planned_[i]);
    ids.push_back(candidate.id);
    expected.push_back(expected_result(candidate, settings.unit.value_or(TimeUnit::ns)));
  }
  if (selected.empty())
    throw InputError("no command's name matches the patterns; a command with arguments goes in quotes");
  limits_ = limits_that_apply(std::move(limits), {.selected = expected, .declared_names = names});
  host.note_selection(describe_selection(ids));
  table_rows_ = selected.size() * (1 + choices_.metrics.size());
  for (std::size_t i = 0; i < selected.size(); ++i) {
    if (in_shard(request.selection.shard, i, selected.size())) own_.push_back(selected[i]);
  }
}

void CommandComparison::measure(Events& events, const std::function<void()>& after_pair) {
  const CommandChoices& commands = request_.commands;
  events.comparison_begins(*host_.invocation(), commands.base.value_or(request_.base),
                           commands.candidate.value_or(request_.candidate));
  runner_.emplace(host_.tools_for(commands), events);
  layouts_.emplace(runner_->scratch(), host_.invocation()->seed);
  scheduler_.emplace(host_, events, choices_,
                     ComparisonSize{.matches = own_.size(),
                                    .table_rows = table_rows_,
                                    .has_fixed_count = request_.trials.settings.iterations.has_value()});
  if (choices_.only_affected)
    watch_.reset(
        new CommandWatch{{runner_->scratch(), {choices_.base.sources, choices_.candidate.sources}}, events});
  // A failed base excuses the new side from a verdict, but not from working, nor from its limits.
  const std::size_t runs_without_base = limits_.empty() ? 1 : Looks(1, choices_.min_pairs).owed_size();
  for (const CommandPair* pair : own_)
    scheduler_->add(std::make_unique<CommandPairs>(*pair, *runner_, *layouts_, request_, runs_without_base,
                                                   watch_.get()));
  finished_ = scheduler_->run(request_.checks.fail_on_error, after_pair);
}

ComparisonDocument CommandComparison::document() const {
  ComparisonDocument document{.base_side = {.source = request_.base},
                              .new_side = {.source = request_.candidate},
                              .invocation = host_.invocation(),
                              .criteria = request_.checks.criteria()};
  for (const CommandPair* pair : own_) {
    document.base_side.plugins.push_back(facts_of_command(pair->front().text));
    document.new_side.plugins.push_back(facts_of_command(pair->back().text));
  }
  if (scheduler_) scheduler_->add_rows_to(document);
  if (watch_) document.changed = {watch_->reach.changed_functions(), watch_->unwatched};
  if (finished_) {
    for (const std::string& metric : metrics_without_row(document.comparisons, choices_.metrics))
      document.warnings.push_back(unmatched_metric_warning(metric));
  } else {
    document.warnings.push_back(unfinished_warning());
  }
  apply_limits(limits_, scheduler_ && !limits_.empty() ? scheduler_->new_results() : RunDocument(), document);
  warn_of_unmeasured_limits(limits_, document);
  return document;
}

}  // namespace benchrun::runner
