#pragma once

#include <queue>

#include "analysis/checks.hpp"
#include "analysis/unpaired.hpp"
#include "formats/table/parts.hpp"
#include "measure/host.hpp"
#include "plan/slicing.hpp"

namespace benchrun::runner {

// One run in a row of quick ones can lose this much to other work.
inline constexpr double least_first_run_gap_ns = 10e6;

inline void add_sample(Result& result, const CommandSample& sample, const CommandContext& context) {
  const starter::Usage& usage = sample.usage;
  const auto scale = static_cast<double>(nanoseconds_in(context.unit));
  const auto add = [&result](const std::string& label, const std::string& unit, auto amount,
                             double divisor = 1) {
    result.secondary[label].unit = unit;
    result.secondary[label].raw.push_back({static_cast<double>(amount) / divisor});
  };
  result.primary.raw.push_back({sample.wall_ns / scale});
  for (const ProbeValue& probe : sample.probes) add(probe.label, probe.unit, probe.amount);
  add(command_metric::user, result.primary.unit, usage.user_ns, scale);
  add(command_metric::system, result.primary.unit, usage.system_ns, scale);
  add(command_metric::peak_memory, "MiB", usage.peak_kib, 1024);
  if (!context.has_rusage) return;
  add("rusage.cpu.norm", "ns/op", usage.user_ns + usage.system_ns);
  add("rusage.user.norm", "ns/op", usage.user_ns);
  add("rusage.system.norm", "ns/op", usage.system_ns);
  add("rusage.faults.minor.norm", "#/op", usage.minor_faults);
  add("rusage.faults.major.norm", "#/op", usage.major_faults);
  add("rusage.switches.voluntary.norm", "#/op", usage.waits);
  add("rusage.switches.involuntary.norm", "#/op", usage.preemptions);
  add("rusage.peak.rss", "MiB", usage.peak_kib, 1024);
}

inline void warn_of_first_run(Result& result, const CommandRecord& record, const CommandContext& context,
                              std::vector<double> rest) {
  const bool was_warmup = !record.warmup_ns.empty() && !context.has_warmup_by_choice;
  const double first = was_warmup ? record.warmup_ns.front() : rest.front();
  if (!was_warmup) rest.erase(rest.begin());
  if (rest.size() < 2) return;
  const double usual = stats::Sample(rest).median();
  if (first < 2 * stats::Sample(rest).percentile(75) || first < usual + least_first_run_gap_ns) return;
  add_warning(
      result.warnings, "slow-first-run",
      "its first run took {}, and the others about {}\nIt probably fills a cache{} To measure every run "
      "cold, empty the cache with --prepare.",
      time_text(first), time_text(usual),
      was_warmup
          ? ". That run was a warmup, so the score is that of a full cache; -wi 1 says that you mean it."
          : ", and that run counts in the score; raise -wi to leave it out.");
}

inline void add_warnings(Result& result, const CommandRecord& record, const CommandContext& context) {
  const std::vector<double> times = each_of(record.samples, &CommandSample::wall_ns);
  warn_of_first_run(result, record, context, times);
  // Other work only ever adds to these few.
  const double empty_ns = stats::Sample(context.empty_ns).percentile(0);
  if (stats::Sample(times).median() < 2 * empty_ns) {
    add_warning(result.warnings, "too-short",
                "it is too short to tell from starting {}, which takes {}\n"
                "The score is mostly the cost of that. Give it more work, or write a benchmark.",
                context.has_shell ? "the shell" : "a process", time_text(empty_ns));
  }
  if (record.runs_with_strays > 0) {
    add_warning(result.warnings, "left-running",
                "it left processes running, which were ended\nTheir work after its exit is not in the score. "
                "Make it wait for them, or start a server with --setup.");
  }
}

// With no figures, for limits to be checked against.
inline Result expected_result(const PlannedCommand& command, TimeUnit unit) {
  return {.id = command.id, .primary = {.unit = fmt::format("{}/op", name_of(unit))}};
}

// Each run is a fork with one iteration.
inline Result result_of(const CommandRecord& record, const CommandContext& context) {
  Result result = expected_result(*record.command, context.unit);
  result.failure = record.failure;
  result.position = record.command->position;
  result.fork_operations.assign(record.samples.size(), 1);
  result.invocation = context.invocation;
  result.plugin = std::make_shared<const PluginFacts>(facts_of_command(record.command->text));
  for (const CommandSample& sample : record.samples) add_sample(result, sample, context);
  result.cpu_ns_per_op = stats::Sample(each_of(record.samples, &CommandSample::cpu_ns)).mean();
  if (context.has_shell && !context.empty_ns.empty() && !record.samples.empty()) {
    const auto as_run = [&](double ns) { return std::vector{in_unit(ns, "ns", result.primary.unit)}; };
    result.secondary[command_metric::shell] = {result.primary.unit, each_of(context.empty_ns, as_run)};
  }
  summarize_command(result, record.samples.empty() ? std::set<int>() : record.statuses);
  if (record.samples.empty()) return result;

  add_warnings(result, record, context);
  if (!record.counter_notes.empty())
    result.profiles.emplace_back("perfnorm", fmt::format("{}\n", fmt::join(record.counter_notes, "\n")));
  if (record.instructions) add_to_result(*record.instructions, result, context.listed_functions);
  return result;
}

// Measures commands in turns, and ranks them.
class CommandExecutor {
 public:
  // Plans. Throws InputError.
  CommandExecutor(Host& host, const ExecRequest& request, std::vector<Limit> limits)
      : host_(host), request_(request), commands_(plan_commands(request)) {
    check_commands(host.tools_for(request.commands));
    const SettingChoices& settings = request.trials.settings;
    least_runs_ = settings.iterations.value_or(settings.time ? fewest_runs_in_a_time : default_runs);
    least_ns_ = settings.time         ? static_cast<double>(settings.time->ns)
                : settings.iterations ? 0
                                      : default_budget_ns;

    const std::vector<RunId> ids = each_of(commands_, &PlannedCommand::id);
    const std::vector<bool> is_own = in_shard(request.selection.shard, ids);
    std::vector<Result> expected;
    for (const PlannedCommand& command : commands_) {
      expected.push_back(expected_result(command, settings.unit.value_or(TimeUnit::ns)));
      if (is_own[command.position]) records_.push_back({.command = &command});
    }
    const auto names = each_of(ids, [](const RunId& id) { return std::string_view(id.name); });
    limits_ = limits_that_apply(std::move(limits), {.selected = expected, .declared_names = names});
    host.note_selection(describe_selection(ids));
    if (settings.baseline) asked_ = choose_baselines(ids, *settings.baseline);
  }

  // Calls `after_run` whenever there is more to save. Throws Interrupted and InputError; what has finished is
  // kept.
  void measure(Events& events, const std::function<void()>& after_run) {
    const std::vector<std::vector<CommandRecord*>> all = groups();
    events.commands_begin(
        *host_.invocation(),
        {records_.size(), all.size(), request_.forks.order == ForkOrder::sequential, least_runs_, least_ns_});
    runner_.emplace(host_.tools_for(request_.commands), events);
    start_ns_ = host_.now_ns();
    for (const std::vector<CommandRecord*>& group : all) {
      runner_->begin(group);
      const bool goes_on = measure_group(group, events, after_run);
      runner_->end(group);
      if (!goes_on) return;
    }
    finished_ = true;
  }

  RunDocument results() const {
    RunDocument results;
    for (const CommandRecord& record : records_) {
      if (record.samples.empty() && !record.failure) continue;
      Result& result = results.emplace_back(result_of(record, runner_->context()));
      result.criteria = request_.checks.criteria();
      if (record.lacked_cpus) {
        add_warning(result.warnings, warning_id::noisy_host,
                    "other work kept its threads from running at the same time\n"
                    "Measure a command that uses several CPUs when enough are free.");
      }
      if (!finished_) result.warnings.push_back(unfinished_warning());
    }
    rank(results);
    apply_limits(limits_, results);
    return results;
  }

 private:
  static constexpr int default_runs = 10;
  static constexpr int fewest_runs_in_a_time = 3;

  // A setup with a parameter may change what the commands before it have used, so each has its own stretch.
  std::vector<std::vector<CommandRecord*>> groups() {
    std::vector<std::vector<CommandRecord*>> groups;
    std::map<std::tuple<std::string, NamedValues, std::string, NamedValues>, std::size_t> numbers;
    for (CommandRecord& record : records_) {
      const PlannedCommand& command = *record.command;
      const std::tuple scripts{command.setup.text, command.setup.variables, command.cleanup.text,
                               command.cleanup.variables};
      if (request_.forks.order == ForkOrder::sequential) numbers.clear();
      const std::size_t number = numbers.try_emplace(scripts, groups.size()).first->second;
      if (number == groups.size()) groups.emplace_back();
      groups[number].push_back(&record);
    }
    return groups;
  }

  double progress_of(const CommandRecord& record) const {
    if (record.failure || record.samples.size() == most_runs_of_a_command) return 1;
    const double by_runs = static_cast<double>(record.samples.size()) / static_cast<double>(least_runs_);
    return std::min({1.0, by_runs, least_ns_ > 0 ? record.spent_ns / least_ns_ : 1});
  }

  // The command that is furthest from its end runs next, so that all are spread over one stretch of time.
  bool measure_group(CommandGroup group, Events& events, const std::function<void()>& after_run) {
    stats::Random random(host_.invocation()->seed);
    using Waiting = std::tuple<double, std::uint64_t, CommandRecord*>;
    std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> open;
    for (CommandRecord* record : group) open.emplace(0, random.next(), record);
    const auto must_stop = [this](const CommandRecord* record) {
      return request_.checks.fail_on_error && record->failure;
    };
    if (std::ranges::any_of(group, must_stop)) return false;

    double shown_ns = 0;
    while (!open.empty()) {
      CommandRecord* const record = std::get<2>(open.top());
      open.pop();
      // Drawing keeps a terminal busy while the next command runs.
      if (const double now_ns = host_.now_ns(); now_ns - shown_ns > 0.25e9) {
        shown_ns = now_ns;
        report_progress(events, record->command->id);
      }
      runner_->measure(*record);
      if (must_stop(record)) return false;
      if (const double after = progress_of(*record); after < 1) open.emplace(after, random.next(), record);
      after_run();
    }
    return true;
  }

  void report_progress(Events& events, const RunId& next) const {
    std::vector<Task> tasks;
    for (const CommandRecord& record : records_) {
      const double total = record.spent_ns > 0 ? record.spent_ns / progress_of(record) / 1e9 : 0;
      tasks.push_back(
          {.nominal = least_ns_ / 1e9, .first_plan = total, .total = total, .spent = record.spent_ns / 1e9});
    }
    events.progress({(host_.now_ns() - start_ns_) / 1e9, time_left(tasks)}, next);
  }

  // Several commands are held against the fastest with the same values; the values of a single one against
  // each other. Shards cannot know the fastest, so there it is the first.
  void rank(RunDocument& results) const {
    std::map<NamedValues, int> sizes;
    for (const PlannedCommand& command : commands_) ++sizes[command.id.params];
    // Where the commands have no parameters in common, all rows make one field.
    const bool is_one_field = std::ranges::any_of(sizes, [](const auto& field) { return field.second == 1; });
    const auto field_of = [is_one_field](const RunId& id) {
      return is_one_field ? NamedValues() : id.params;
    };
    std::map<NamedValues, std::multimap<double, RunId>> fields;  // by score
    for (const PlannedCommand& command : commands_) {
      if (request_.selection.shard) fields[field_of(command.id)].emplace(0, command.id);
    }
    for (const Result& result : results) {
      if (!result.failure) fields[field_of(result.id)].emplace(result.primary.score, result.id);
    }
    for (Result& result : results) {
      const auto& field = fields[field_of(result.id)];
      if (!field.empty() && commands_.size() > 1) result.ratio = {.baseline = field.begin()->second};
      if (!asked_.empty()) result.ratio = asked_[result.position];
    }
    fill_ratios(results);

    std::map<std::string, const PlannedCommand*> by_key;
    for (const PlannedCommand& command : commands_) by_key[key_of(command.id)] = &command;
    for (Result& result : results) {
      if (!result.ratio || result.ratio->baseline.value_or(result.id) == result.id) continue;
      const PlannedCommand& own = commands_[result.position];
      const PlannedCommand& other = *by_key.at(key_of(*result.ratio->baseline));
      const bool took_turns = request_.forks.order == ForkOrder::interleaved && own.setup == other.setup &&
                              own.cleanup == other.cleanup;
      if (!took_turns && result.ratio->note.empty())
        result.ratio->note =
            "it did not take turns with its baseline, so the interval leaves out any drift of the machine";
    }
  }

  Host& host_;
  const ExecRequest& request_;
  std::vector<Limit> limits_;
  std::vector<PlannedCommand> commands_;     // of all shards
  std::vector<std::optional<Ratio>> asked_;  // for each of those, by --baseline
  std::vector<CommandRecord> records_;
  std::size_t least_runs_;
  double least_ns_;
  std::optional<CommandRunner> runner_;
  double start_ns_ = 0;
  bool finished_ = false;
};

}  // namespace benchrun::runner
