#include "measure/command_comparison.hpp"

#include "analysis/checks.hpp"
#include "binary/elf_file.hpp"

namespace benchrun::runner {

static std::string texts_in_program(const std::string& path) {
  const binary::ElfFile file(path);
  const binary::Section* texts = file.find_section(".rodata");
  return std::string(texts == nullptr ? "" : file.bytes_of(*texts));
}

// A program's own text shows how it takes the names of benchmarks.
static std::vector<std::string> arguments_that_choose(const std::vector<std::string>& words,
                                                      const std::string& text) {
  const auto holds = [&text](const std::string& part) { return text.find(part) != std::string::npos; };
  const std::string any = fmt::format("*{}*", fmt::join(words, "*,*"));
  if (holds("[doctest]")) return {"--test-case=" + any};
  if (holds("benchmark-resamples")) return {any};
  for (const std::string option : {"--benchmarks=", "--benchmark=", "--bench=", "--filter="}) {
    if (holds(option + '\0')) return {fmt::format("{}{}", option, fmt::join(words, ","))};
  }
  return holds(words[0] + '\0') ? words : std::vector<std::string>();
}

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
  named_ = select_names(names, request.selection.patterns, {});
  if (request.commands.are_guessed() || !request.commands.figures.empty())
    figure_patterns_ = unmatched_patterns(names, request.selection.patterns);
  const std::vector<bool> kept = select_names(
      names, {}, request.commands.are_guessed() ? request.selection.excludes : std::vector<std::string>());
  const std::vector<RunId>& only = request.selection.runs;
  std::vector<CommandPair*> selected;
  std::vector<RunId> ids;
  std::vector<Result> expected;
  for (std::size_t i = 0; i < planned_.size(); ++i) {
    const PlannedCommand& candidate = planned_[i][1];
    const auto is_its_row = [&candidate](const RunId& row) { return is_row_of(candidate.id, row); };
    if (!kept[i] || (!named_[i] && figure_patterns_.empty()) ||
        (!only.empty() && std::ranges::none_of(only, is_its_row)))
      continue;
    selected.push_back(&planned_[i]);
    ids.push_back(candidate.id);
    expected.push_back(expected_result(candidate, settings.unit.value_or(TimeUnit::ns)));
  }
  if (selected.empty())
    throw InputError("no command's name matches the patterns; a command with arguments goes in quotes");
  limits_ = limits_that_apply(std::move(limits), {.selected = expected, .declared_names = names});
  host.note_selection(describe_selection(ids));
  table_rows_ = selected.size() * (1 + choices_.metrics.size());
  const std::vector<bool> is_own = in_shard(request.selection.shard, ids);
  for (std::size_t i = 0; i < selected.size(); ++i) {
    if (is_own[i]) own_.push_back(selected[i]);
  }
}

// A long program is mostly able to run a part of its benchmarks.
void CommandComparison::narrow_to_patterns(Events& events) {
  static const Regex plain_word(R"(\A\w[\w ./-]*\z)");
  const std::vector<std::string>& words = request_.commands.words;
  if (words.empty() || !std::ranges::all_of(words, [](const auto& word) { return plain_word.is_in(word); }))
    return;
  std::set<const CommandPair*> lack_the_words;
  bool has_narrowed = false;
  for (CommandPair* pair : own_) {
    if (select_names({pair->back().id.name}, words, {}).front()) continue;
    const std::string text = texts_in_program(program_of(pair->back()));
    const auto holds = [&text](const std::string& part) { return text.find(part) != std::string::npos; };
    if (std::ranges::none_of(words, holds)) lack_the_words.insert(pair);
    if (!std::ranges::all_of(words, holds)) continue;
    const std::vector<std::string> more = arguments_that_choose(words, text);
    CommandPair narrowed = *pair;
    for (PlannedCommand& command : narrowed) {
      if (holds("benchmark-resamples"))
        std::erase_if(command.words, [](const auto& word) { return word.starts_with('['); });
      command.words.insert(command.words.end(), more.begin(), more.end());
    }
    if (more.empty() || runner_->try_out(narrowed[1]).value_or(Printed()).figures.empty()) continue;
    *pair = narrowed;
    has_narrowed = true;
    // Its benchmarks may go by other names than their figures.
    named_[pair - planned_.data()] = more != words;
    events.adapted(pair->back().id, Adaptation::narrowed, fmt::format("run with {}", fmt::join(more, " ")));
  }
  for (const CommandPair* pair : has_narrowed ? lack_the_words : std::set<const CommandPair*>()) {
    events.adapted(pair->back().id, Adaptation::narrowed, "not run, as it does not hold the pattern");
    std::erase(own_, pair);
  }
}

std::vector<CommandPair> CommandComparison::commands() const {
  std::vector<CommandPair> pairs;
  for (const CommandPair* pair : own_) pairs.push_back(*pair);
  return pairs;
}

void CommandComparison::measure(Events& events, const std::function<void()>& after_pair) {
  const CommandChoices& commands = request_.commands;
  events.comparison_begins(*host_.invocation(), commands.base.value_or(request_.base),
                           commands.candidate.value_or(request_.candidate));
  runner_.emplace(host_.tools_for(commands), events);
  narrow_to_patterns(events);
  layouts_.emplace(runner_->scratch(), host_.invocation()->seed);
  scheduler_.emplace(host_, events, choices_,
                     ComparisonSize{.matches = own_.size(),
                                    .table_rows = table_rows_,
                                    .has_fixed_count = request_.trials.settings.iterations.has_value()});
  if (choices_.only_affected) watch_ = std::make_unique<CommandWatch>(runner_->scratch(), choices_, events);
  // A failed base excuses the new side from a verdict, but not from working, nor from its limits.
  const std::size_t runs_without_base = limits_.empty() ? 1 : Looks(1, choices_.min_pairs).owed_size();
  for (CommandPair* pair : own_) {
    scheduler_->add(std::make_unique<CommandPairs>(
        *pair, *runner_, *layouts_, request_, runs_without_base, watch_.get(),
        named_[pair - planned_.data()] ? std::vector<std::string>() : figure_patterns_));
  }
  finished_ = scheduler_->run(request_.checks.fail_on_error, after_pair);
}

ComparisonDocument CommandComparison::document() const {
  ComparisonDocument document{.base_side = {.source = request_.base},
                              .new_side = {.source = request_.candidate},
                              .invocation = host_.invocation(),
                              .criteria = request_.checks.criteria(),
                              .declared = std::set<std::string>()};
  for (const CommandPair& pair : planned_) document.declared->insert(pair[1].id.name);
  for (const CommandPair* pair : own_) {
    document.base_side.plugins.push_back(facts_of_command(pair->front().text));
    document.new_side.plugins.push_back(facts_of_command(pair->back().text));
  }
  if (scheduler_) scheduler_->add_rows_to(document);
  if (watch_) document.changed = {watch_->reach.changed_functions(), watch_->unwatched};
  if (finished_) {
    for (const std::string& metric : metrics_without_row(document.comparisons, choices_.metrics))
      document.warnings.push_back(unmatched_metric_warning(metric));
    if (!figure_patterns_.empty() && document.comparisons.empty() && document.added.empty() &&
        !request_.selection.shard)
      add_warning(document.warnings, warning_id::figure_unmatched,
                  "no program or printed figure matches '{}'", fmt::join(figure_patterns_, "' or '"));
    for (std::size_t i = 0; i < request_.commands.figures.size() && !own_.empty(); ++i) {
      if (!runner_->context().patterns_met.contains(i))
        add_warning(document.warnings, warning_id::figure_unmatched,
                    "--figure matches nothing in the output: {}", request_.commands.figures[i]);
    }
  } else {
    document.warnings.push_back(unfinished_warning());
  }
  apply_limits(limits_, scheduler_ && !limits_.empty() ? scheduler_->new_results() : RunDocument(), document);
  warn_of_unmeasured_limits(limits_, document);
  // The time of a process is not `same` while what it has timed itself is not.
  for (const CommandPair* pair :
       document.declared->size() > planned_.size() ? own_ : std::vector<CommandPair*>()) {
    const auto differs = [&id = pair->back().id](const Comparison& row) {
      return row.verdict != Verdict::same && row.id != id && is_row_of(id, row.id);
    };
    if (std::ranges::none_of(document.comparisons, differs)) continue;
    std::erase_if(document.comparisons, [pair](const Comparison& row) {
      return row.id == pair->back().id && row.metric.empty() && row.verdict == Verdict::same &&
             row.limits.empty();
    });
  }
  if (!request_.selection.patterns.empty() || request_.selection.shard) document.declared.reset();
  return document;
}

}  // namespace benchrun::runner
