#include "exec/command_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>

#include "analysis/limits.hpp"
#include "analysis/pair_warnings.hpp"
#include "analysis/side_checks.hpp"
#include "analysis/verdict.hpp"
#include "analysis/warning_ids.hpp"
#include "exec/command_verdict.hpp"
#include "model/command_facts.hpp"
#include "plan/plan.hpp"
#include "plan/slicing.hpp"
#include "stats/looks.hpp"
#include "stats/random.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

namespace fs = std::filesystem;

constexpr double extension = 3;
constexpr std::size_t default_min_pairs = 10;
constexpr std::size_t fewest_pairs_for_change = 4;
// What happens in one run of ten shows in 99 of 100 samples of this size.
constexpr std::size_t pairs_for_early_same = 44;

stats::Looks looks_for(double alpha, std::size_t min_pairs) { return {alpha, min_pairs, 2}; }

// In two revisions, a command that names nothing of theirs probably runs an installed copy.
bool ignores_the_trees(const CommandRecord& base, const CommandRecord& candidate) {
  const PlannedCommand& command = *candidate.command;
  const auto lies_in_tree = [&command](const std::string& word) {
    std::error_code ignored;
    return !word.starts_with('/') && fs::exists(fs::path(command.folder) / word, ignored);
  };
  return !command.tree.build_dir.empty() && base.program == candidate.program &&
         base.command->words == command.words &&
         std::none_of(command.words.begin() + 1, command.words.end(), lies_in_tree);
}

bool runs_its_own_program(const CommandRecord& record) {
  const PlannedCommand& command = *record.command;
  return record.program.starts_with(command.folder + "/") ||
         record.program.starts_with(command.tree.build_dir + "/");
}

std::optional<Warning> warning_of_foreign_program(const CommandRecord& base, const CommandRecord& candidate) {
  if (ignores_the_trees(base, candidate)) {
    return Warning{warning_id::same_files,
                   fmt::format("both sides ran {}\nIt is no part of either revision. Name a file that the "
                               "project holds or builds, by a relative path.",
                               candidate.program)};
  }
  const bool is_base_own = runs_its_own_program(base);
  if (candidate.command->tree.build_dir.empty() || is_base_own == runs_its_own_program(candidate))
    return std::nullopt;
  return Warning{"installed-program",
                 fmt::format("the {} side ran {}, which is no part of it\nThat revision does not build the "
                             "program. With a relative path, its row would fail instead.",
                             side_names[is_base_own ? 1 : 0], (is_base_own ? candidate : base).program)};
}

// A count that failed must not pass for one that nobody asked for.
std::optional<Comparison> row_of_failed_count(const std::array<CommandRecord, 2>& sides, double threshold) {
  std::array<Result, 2> outcomes;
  for (const std::size_t side : {0, 1}) {
    if (const auto& count = sides[side].instructions) outcomes[side] = outcome_as_result(*count);
  }
  Comparison row{
      .id = sides[1].command->id, .metric = icount_label, .unit = icount_unit, .threshold = threshold};
  if (sides[0].command->id != row.id) row.base_id = sides[0].command->id;
  return mark_unmeasured(row, outcomes[0], outcomes[1]) ? std::optional(row) : std::nullopt;
}

}  // namespace

CommandComparison::CommandComparison(Host& host, const CompareRequest& request, std::vector<Limit> limits,
                                     const std::array<CommandTree, 2>& trees)
    : host_(host),
      request_(request),
      planned_(plan_command_pairs(request, trees)),
      labels_{""},
      threshold_(request.trials.settings.threshold.value_or(default_threshold)),
      min_pairs_(request.comparison.min_pairs.value_or(default_min_pairs)) {
  check_commands(host, request.commands);
  const SettingChoices& settings = request.trials.settings;
  if (settings.iterations) {
    const ComparisonChoices& choices = request.comparison;
    if (*settings.iterations < 3 || choices.min_pairs ||
        ((choices.total_budget || choices.budget) && request.selection.runs.empty()))
      throw InputError(
          "-i gives the number of pairs: at least 3, and in the place of --min-pairs and a budget");
    min_pairs_ = *settings.iterations;
  }
  for (const std::string& metric : request.comparison.metrics) {
    if (std::ranges::count(labels_, metric) == 0) labels_.push_back(metric);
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
  alpha_ = table_alpha / static_cast<double>(selected.size() * labels_.size());
  for (std::size_t i = 0; i < selected.size(); ++i) {
    if (in_shard(request.selection.shard, i, selected.size()))
      matches_.push_back(
          {.sides = {{{.command = &selected[i]->front()}, {.command = &selected[i]->back()}}}});
  }
}

// Of two pairs in a row, each side leads one.
void CommandComparison::run_pair(Match& match) {
  const std::size_t number = match.pairs();
  const std::size_t first =
      (stats::derive_seed(host_.invocation()->seed, "order", static_cast<std::int64_t>(number / 2)) +
       number) %
      2;
  runner_->measure(match.sides[first]);
  runner_->measure(match.sides[1 - first]);
}

bool CommandComparison::is_settled(const Match& match, double alpha, double budget_ns) const {
  const Result base = result_of(match.sides[0], context_);
  const Result candidate = result_of(match.sides[1], context_);
  const bool may_be_same = match.pairs() >= pairs_for_early_same || match.spent_ns > budget_ns / 2;
  return std::ranges::all_of(labels_, [&](const std::string& label) {
    std::optional<Comparison> row = row_of_runs(base, candidate, label, threshold_);
    if (row) leave_out_other_work(*row, match.sides[0], match.sides[1]);
    return !row || (judge_runs(*row, alpha) && (row->verdict != Verdict::same || may_be_same));
  });
}

bool CommandComparison::deserves_more_time(const Match& match) const {
  return std::ranges::any_of(rows_of(match), [](const Comparison& row) {
    return row.verdict == Verdict::unresolved && std::abs(row.change) > row.threshold / 2;
  });
}

void CommandComparison::run_pairs(Match& match, double budget_ns, Log& log,
                                  const std::function<void()>& after_pair) {
  const ComparisonChoices& choices = request_.comparison;
  const bool has_fixed_count = request_.trials.settings.iterations.has_value();
  // Asked once, so that a row cannot stop at the moment when noise favours a verdict.
  bool may_extend = !choices.budget && !choices.total_budget && !has_fixed_count;
  const std::size_t owed_pairs =
      choices.total_budget && !choices.min_pairs && !has_fixed_count ? 1 : min_pairs_;
  const double start_ns = steady_now_ns();
  double shown_ns = -std::numeric_limits<double>::infinity();
  while (!match.has_failed() && !match.settled_alpha && match.pairs() < most_runs_of_a_command) {
    const double next_ns = match.spent_ns / static_cast<double>(std::max<std::size_t>(1, match.pairs()));
    if (match.pairs() >= owed_pairs && (has_fixed_count || match.spent_ns + next_ns / 2 >= budget_ns)) {
      if (!std::exchange(may_extend, false) || !deserves_more_time(match)) break;
      budget_ns *= extension;
      continue;
    }
    if (match.spent_ns - shown_ns > 0.25e9) {
      shown_ns = match.spent_ns;
      const double all_ns = std::max(budget_ns, next_ns * static_cast<double>(owed_pairs));
      log.show_progress(match.spent_ns / all_ns, (all_ns - match.spent_ns) / 1e9,
                        to_text(match.sides[1].command->id));
    }
    run_pair(match);
    match.spent_ns = steady_now_ns() - start_ns;
    const std::optional<double> look = looks_for(alpha_, min_pairs_).early(match.pairs());
    if (look && !has_fixed_count && !match.has_failed() && is_settled(match, *look, budget_ns))
      match.settled_alpha = look;
    after_pair();
  }
  // A failed base excuses the new side from a verdict, but not from working, nor from its limits.
  CommandRecord& candidate = match.sides[1];
  while (!candidate.failure && candidate.samples.size() < (limits_.empty() ? 1 : min_pairs_))
    runner_->measure(candidate);
}

void CommandComparison::measure(Log& log, const std::function<void()>& after_pair) {
  const ComparisonChoices& choices = request_.comparison;
  const CommandChoices& commands = request_.commands;
  log.line(headline(*host_.invocation()), Log::Tone::faint);
  log.line(fmt::format("# Base: {}; new: {}", commands.base.value_or(request_.base),
                       commands.candidate.value_or(request_.candidate)),
           Log::Tone::faint);
  runner_.emplace(host_, commands, log);
  const double start_ns = steady_now_ns();
  for (std::size_t i = 0; i < matches_.size(); ++i) {
    Match& match = matches_[i];
    double budget_ns = choices.budget ? static_cast<double>(choices.budget->ns) : default_budget_ns;
    if (choices.total_budget) {
      const double left_ns = static_cast<double>(choices.total_budget->ns) - (steady_now_ns() - start_ns);
      const double share_ns = left_ns / static_cast<double>(matches_.size() - i);
      budget_ns = choices.budget ? std::min(budget_ns, share_ns) : share_ns;
    }
    const std::array group{&match.sides[0], &match.sides[1]};
    const double begun_ns = steady_now_ns();
    runner_->begin(group);
    context_ = runner_->context();
    const double warmup_ns =
        commands.setup.empty() && !context_.has_warmup_by_choice ? steady_now_ns() - begun_ns : 0;
    run_pairs(match, budget_ns - warmup_ns, log, after_pair);
    runner_->end(group);
    // Where the user has named the base, a typing error must not pass for a base that is broken.
    if (const auto& failure = match.sides[0].failure; failure && commands.base && match.sides[0].is_missing)
      throw InputError("--base-command: " + failure->message);

    const Comparison row = rows_of(match).front();
    log.line(fmt::format("[{}/{}] {}: {}{} after {} pairs in {}", i + 1, matches_.size(), to_text(row.id),
                         name_of(row.verdict),
                         std::isnan(row.change) ? "" : fmt::format(" ({:+.2f}%)", 100 * row.change),
                         match.pairs(), duration_text(match.spent_ns / 1e9)));
    if (request_.checks.fail_on_error && match.sides[1].failure) return;
  }
  finished_ = true;
}

void CommandComparison::add_remarks(Comparison& row, const Match& match,
                                    const std::array<Result, 2>& results) const {
  const auto& [base, candidate] = match.sides;
  for (const std::size_t side : {0, 1}) add_side_warnings(row, side_names[side], results[side].warnings);
  if (base.statuses != candidate.statuses) {
    row.warnings.push_back(
        {warning_id::statuses_differ,
         "the sides ended with different exit statuses\nThey may not have done the same work."});
  }
  if (const auto foreign = warning_of_foreign_program(base, candidate); foreign && !context_.has_shell)
    row.warnings.push_back(*foreign);
  if (context_.has_shell)
    add_note(row, fmt::format("each side includes {} for the shell",
                              time_text(stats::Sample(context_.empty_ns).mean())));
  if (const auto counts = row_of_runs(results[0], results[1], icount_label, threshold_);
      counts && std::ranges::count(labels_, icount_label) == 0) {
    const PairReading& pair = counts->pairs.front();
    add_note(row, fmt::format("instructions: {} → {} ({:+.2f}%)", count_text(pair.base_score),
                              count_text(pair.new_score), 100 * std::expm1(pair.total_log_ratio)));
  }
}

std::vector<Comparison> CommandComparison::rows_of(const Match& match) const {
  const std::array results{result_of(match.sides[0], context_), result_of(match.sides[1], context_)};
  const bool ran_out = request_.comparison.total_budget && match.pairs() < min_pairs_;
  std::vector<Comparison> rows;
  for (const std::string& label : labels_) {
    std::optional<Comparison> found = row_of_runs(results[0], results[1], label, threshold_);
    if (!found && label == icount_label) {
      if (auto failed = row_of_failed_count(match.sides, threshold_)) rows.push_back(std::move(*failed));
    }
    if (!found) continue;
    Comparison& row = rows.emplace_back(std::move(*found));
    if (mark_unmeasured(row, results[0], results[1])) {
      row.base_score = results[0].primary.score;
      row.new_score = results[1].primary.score;
      break;
    }
    leave_out_other_work(row, match.sides[0], match.sides[1]);
    judge_runs(row, match.settled_alpha.value_or(looks_for(alpha_, min_pairs_).last()));
    if (ran_out && label != icount_label &&
        (!is_change(row.verdict) || match.pairs() < fewest_pairs_for_change)) {
      row.verdict = Verdict::unresolved;
      row.note = fmt::format("too little time: --total-budget ran out after {} of {} pairs", match.pairs(),
                             min_pairs_);
    } else if (row.verdict == Verdict::unresolved) {
      const double seconds = effort_to_settle(row) * match.spent_ns / 1e9;
      row.note =
          leaning(row) + (seconds < 3600 && label != icount_label
                              ? fmt::format("; --budget {:.0f}s would probably settle it", std::ceil(seconds))
                              : "; it is too noisy, or too near the threshold, for more time to settle it");
    }
    if ((match.sides[0].lacked_cpus || match.sides[1].lacked_cpus) && label.empty())
      doubt_for_busy_cpus(row, match.sides[0].lacked_cpus == match.sides[1].lacked_cpus);
    if (label.empty()) add_remarks(row, match, results);
  }
  return rows;
}

ComparisonDocument CommandComparison::document() const {
  ComparisonDocument document{.base_side = {.source = request_.base},
                              .new_side = {.source = request_.candidate},
                              .invocation = host_.invocation(),
                              .criteria = request_.checks.criteria()};
  std::vector<Result> compared;
  for (const Match& match : matches_) {
    if (match.pairs() == 0 && !match.has_failed()) continue;
    document.base_side.plugins.push_back(facts_of_command(match.sides[0].command->text));
    document.new_side.plugins.push_back(facts_of_command(match.sides[1].command->text));
    for (Comparison& row : rows_of(match)) document.comparisons.push_back(std::move(row));
    if (!limits_.empty()) compared.push_back(result_of(match.sides[1], context_));
  }
  sort_worst_first(document.comparisons);
  if (finished_) {
    for (const std::string& metric : metrics_without_row(document.comparisons, request_.comparison.metrics))
      document.warnings.push_back(unmatched_metric_warning(metric));
  } else {
    document.warnings.push_back(unfinished_warning());
  }
  apply_limits(limits_, std::move(compared), document);
  return document;
}

}  // namespace benchrun::runner
