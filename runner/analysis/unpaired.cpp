#include "analysis/unpaired.hpp"

#include "analysis/scores.hpp"
#include "model/pattern.hpp"
#include "verdict/judge.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t fewest_forks = 3;
constexpr double ratio_alpha = 0.01;
// Allowed for what differs between processes, which the repetitions in one of them cannot show.
constexpr double process_allowance = 0.10;

bool is_one_process(const Result& result) { return has_warning(result.warnings, warning_id::one_process); }

// A file that does not say how many operations a fork made gives the means to work it out.
double operations_in(const Result& result, std::size_t fork) {
  if (fork < result.fork_operations.size()) return result.fork_operations[fork];
  const Metric& primary = result.primary;
  const auto per_call = static_cast<double>(result.ops_per_invocation);
  double operations = 0;
  if (fork < primary.histograms.size()) {
    for (const Bins& bins : primary.histograms[fork])
      operations += per_call * static_cast<double>(stats::Sample(bins).count());
    return operations;
  }
  if (fork >= primary.raw.size()) return not_a_number;
  const std::string& time = result.measurement.time;
  double length = not_a_number;
  const char* unit = std::from_chars(time.data(), time.data() + time.size(), length).ptr;
  const double seconds = in_unit(length, trimmed(unit), "s");
  for (const double score : primary.raw[fork])
    operations += result.id.threads *
                  (result.id.mode == Mode::ss ? per_call : seconds / time_per_op(result, score, "s"));
  return operations;
}

// With one value for each fork, where that is not the mean of its iterations. A total, or the rate of a cost,
// grows with the speed of the build, so it is compared for one operation.
Metric comparable(const Result& result, const std::string& label) {
  if (label.empty()) return result.primary;
  if (!result.secondary.contains(label)) return {.unit = "MiB"};
  const Metric& stored = result.secondary.at(label);
  if (is_one_process(result) || (!stored.is_total && better_in(stored.unit) == Better::lower)) return stored;
  Metric metric = stored;
  weigh_rate(result, metric);
  for (std::size_t fork = 0; fork < stored.raw.size(); ++fork) {
    metric.raw[fork] = {stored.is_total ? stats::Sample(stored.raw[fork]).sum() / operations_in(result, fork)
                                        : score_in_fork(result, stored, fork)};
  }
  if (!stored.is_total) {
    if (stored.better == Better::higher) return metric;
    metric.unit.resize(std::min(metric.unit.find('/'), metric.unit.size()));
    const double scale = in_unit(1, stored.unit, metric.unit + "/s") / result.id.threads;
    std::vector<double> scores = fork_means(result.primary);
    scores.resize(metric.raw.size(), not_a_number);
    for (std::size_t fork = 0; fork < scores.size(); ++fork)
      metric.raw[fork][0] *= scale * time_per_op(result, scores[fork], "s");
  }
  metric.unit += "/op";
  summarize(metric);
  return metric;
}

// Of its forks, or of the repetitions in its one process. Values below `least` count as that.
std::vector<double> independent_log_costs(const Result& result, const Metric& metric, double scale,
                                          double direction, double least) {
  const bool has_forks = !is_one_process(result);
  std::vector<double> costs = has_forks            ? independent_means(metric)
                              : metric.raw.empty() ? std::vector{metric.score}
                                                   : metric.raw.front();
  std::erase_if(costs, [](double cost) { return std::isnan(cost); });
  if (has_forks && costs.empty() && !std::isnan(metric.score)) costs.push_back(metric.score);
  for (double& cost : costs) cost = direction * log_cost(std::max(cost * scale, least));
  if (has_forks || !metric.raw.empty()) return costs;

  // Where only aggregates were saved, any values with their mean and deviation give the same interval.
  const double deviation = metric.error / error_per_deviation(result.measurement.count) / metric.score;
  if (!std::isfinite(deviation)) return costs;
  const int count = std::min(result.measurement.count, 1000);
  const double step = deviation / std::sqrt(count * (count + 1) / 12.0);
  costs.resize(count, double{costs.front()});
  for (int i = 0; i < count; ++i) costs[i] += step * (i - (count - 1) / 2.0);
  return costs;
}

// The error rate at which an interval over these results' forks really misses `alpha` of the time.
double alpha_for_forks_of(const Result& one, const Result& other, double alpha) {
  return one.precision || other.precision ? stats::alpha_after_stopping(alpha) : alpha;
}

// Equal for rows whose forks took turns.
std::string occasion_of(const Result& result) {
  const InvocationFacts* facts = result.invocation.get();
  if (facts == nullptr) return {};
  return fmt::format("{} {} {} {}", facts->time, facts->seed, facts->host.name,
                     facts->shard ? facts->shard->index : 0);
}

// How to get so many forks, from the tool that measured the result.
std::string option_for(const Result& result, double count, bool of_setups) {
  const char* for_runs = result.fork_operations.empty() ? "--runs" : "-i";
  return fmt::format("{} {:.0f}", of_setups ? "--setups" : is_of_command(result) ? for_runs : "-f", count);
}

bool has_score(const Result& each) { return each.primary.score > 0 && std::isfinite(each.primary.score); }

// Google Benchmark names no processor, but lists its caches; old versions take a kibibyte for 1,000 bytes.
bool are_other_cpus(const HostFacts& one, const HostFacts& other) {
  if (!one.architecture.empty() && !other.architecture.empty() && one.architecture != other.architecture)
    return true;
  if (!one.cpu.empty() && !other.cpu.empty()) return one.cpu != other.cpu;
  const auto is_alike = [](const CacheFacts& a, const CacheFacts& b) {
    return !(std::abs(std::log(static_cast<double>(a.bytes) / static_cast<double>(b.bytes))) > 0.05);
  };
  return !one.caches.empty() && !other.caches.empty() &&
         !std::ranges::equal(one.caches, other.caches, is_alike);
}

Ratio ratio_between(const Result& result, const Result& baseline) {
  Ratio ratio{.baseline = baseline.id};
  const std::optional<double> scale = convert_unit(1, baseline.primary.unit, result.primary.unit);
  if (!has_score(result)) return ratio;
  if (!has_score(baseline)) return {.baseline = baseline.id, .note = "its baseline has no score"};
  if (!scale) return {.baseline = baseline.id, .note = "its baseline's unit does not convert"};
  if (result.invocation && baseline.invocation &&
      are_other_cpus(result.invocation->host, baseline.invocation->host))
    return {.baseline = baseline.id, .note = "its baseline is from another kind of CPU"};
  const double direction = result.id.mode == Mode::thrpt ? -1 : 1;
  ratio.value = std::pow(result.primary.score / (baseline.primary.score * *scale), direction);
  if (result.id == baseline.id) return ratio;

  const auto before = each_of(independent_means(baseline.primary),
                              [&](double x) { return direction * std::log(x * *scale); });
  const auto after =
      each_of(independent_means(result.primary), [&](double x) { return direction * std::log(x); });
  const Result& scarcer = before.size() < after.size() ? baseline : result;
  if (const std::size_t forks = std::min(before.size(), after.size()); forks < fewest_forks) {
    const bool lacks_setups = fork_means(scarcer.primary).size() >= fewest_forks;
    const std::string noun = is_of_command(scarcer) ? "run" : "fork";
    const std::string source = forks == 2 ? " from two " + noun + "s" : " from one " + noun;
    ratio.note = fmt::format("no interval{}, so the difference may be chance; it takes {}",
                             lacks_setups ? "" : source, option_for(scarcer, fewest_forks, lacks_setups));
    return ratio;
  }
  const stats::Interval interval =
      change_of_mean(before, after, alpha_for_forks_of(result, baseline, ratio_alpha));
  // A mean of rates is not the inverse of the mean time. This covers both.
  const double centre = std::log(ratio.value);
  const double margin = std::max(interval.high - centre, centre - interval.low);
  if (!std::isfinite(margin))
    return {.baseline = baseline.id,
            .value = ratio.value,
            .note = "no interval, since a fork has no score above zero"};
  ratio.confidence = {ratio.value / std::exp(margin), ratio.value * std::exp(margin)};
  if (occasion_of(result) != occasion_of(baseline))
    ratio.note = "its baseline is from another shard or file, and the interval leaves out what differs there";
  return ratio;
}

// How many of its threads could run at once. A command shows them only by its CPU time, give or take a tenth.
double threads_at_once(const Result& result, const Result& other) {
  const auto busy = [](const Result& each) {
    return each.cpu_ns_per_op / time_per_op(each, each.primary.score, "ns") / 1.1;
  };
  const double threads =
      std::fmax(result.id.threads, is_of_command(result) ? std::fmax(busy(result), busy(other)) : 0);
  const HostFacts& host = result.invocation->host;
  return std::min<double>({threads, 1.0 * host.cpus, host.cpu_quota.value_or(host.cpus)});
}

// What a live comparison rules out by running both sides itself, and the files show to be otherwise.
const char* obstacle_to(const Comparison& row, const Result& base, const Result& candidate) {
  if (has_warning(base.warnings, warning_id::statuses_differ) ||
      has_warning(candidate.warnings, warning_id::statuses_differ))
    return "some runs of a side failed, and others did not";
  // Memory is the same on any machine. Counts of instructions are not, as libraries choose code by the CPU.
  const bool is_memory = convert_unit(1, row.unit, "B") || row.metric == "alloc.count.norm";
  if (!base.invocation || !candidate.invocation || is_memory) return nullptr;
  if (are_other_cpus(base.invocation->host, candidate.invocation->host))
    return "the files are from different kinds of CPU";
  const double before = threads_at_once(base, candidate);
  const double after = threads_at_once(candidate, base);
  return before != after && before * after > 0 && is_timed(row) ? "its threads had more CPUs on one side"
                                                                : nullptr;
}

// The logarithm of the factor by which other work may have slowed a side that says it was disturbed.
double doubt_of(const Result& result) {
  const double lost = std::log(time_per_op(result, result.primary.score, "ns") / result.cpu_ns_per_op);
  return has_warning(result.warnings, warning_id::noisy_host) && std::isfinite(lost) ? std::max(0.0, lost)
                                                                                     : 0;
}

// Where the sides end differently, one that ends with another status than 0 has not done the same work.
// Nor has one that was not found or was killed, which shells report as 126 to 192.
Result outcome_of(const Result& result, const Result& other) {
  static const Regex never_ran(R"(^exit status 1(2[6-9]|[3-8]\d|9[0-2])\b)");
  Result outcome{.failure = result.failure, .skip_reason = result.skip_reason};
  if (!result.failure && is_of_command(result) && !result.label.empty() &&
      ((result.label != other.label && !other.failure) || never_ran.is_in(result.label)))
    outcome.failure = Failure{result.label, "measurement"};
  return outcome;
}

// No change from zero has a finite size, so it must show in the other side's own interval.
bool is_lost_in_zero(const Metric& zero, const Metric& other, double alpha) {
  return zero.score == 0 && other.score > 0 && stats::mean_interval(independent_means(other), alpha).low <= 0;
}

void withhold_verdict(Comparison& row, const std::string& reason) {
  row.verdict = Verdict::unresolved;
  row.change_confidence = {not_a_number, not_a_number};
  row.note = "no verdict: " + reason;
}

void judge_forks(Comparison& row, const Result& base, const Result& candidate, const Metric& before,
                 const Metric& after, double alpha) {
  const double direction = after.better == Better::higher ? -1 : 1;
  // JMH spreads the few bytes that it allocates itself over the operations.
  const double least = row.metric.starts_with("gc.alloc.rate") ? in_unit(0.01, "B", after.unit) : -HUGE_VAL;
  const std::vector<double> base_costs =
      independent_log_costs(base, before, in_unit(1, before.unit, after.unit), direction, least);
  const std::vector<double> new_costs = independent_log_costs(candidate, after, 1, direction, least);
  stats::Interval interval =
      change_of_mean(base_costs, new_costs, alpha_for_forks_of(base, candidate, alpha));
  const bool has_repetitions = is_one_process(base) || is_one_process(candidate);
  const double allowance = has_repetitions ? std::log1p(process_allowance) : 0;
  const double base_doubt = is_timed(row) ? doubt_of(base) : 0;
  const double new_doubt = is_timed(row) ? doubt_of(candidate) : 0;
  interval.low -= allowance + new_doubt;
  interval.high += allowance + base_doubt;
  const Judgement judgement = judge(interval, row.threshold);
  record_judgement(row, judgement);
  if (has_repetitions) row.basis = "repetitions";

  const bool has_copies = !before.fork_setups.empty() || !after.fork_setups.empty();
  if (const std::size_t forks = std::min(base_costs.size(), new_costs.size()); forks < fewest_forks) {
    const char* kind = has_repetitions            ? "repetitions or forks"
                       : has_copies               ? "setups"
                       : is_of_command(candidate) ? "runs"
                                                  : "forks";
    withhold_verdict(
        row, fmt::format("each side needs at least {} {}, and one has {}", fewest_forks, kind, forks));
  } else if (has_repetitions) {
    row.note = fmt::format("repetitions in one process are not forks, so the interval is widened by {:.0f}%",
                           100 * process_allowance);
    if (row.unit == "#")
      add_note(row, "the file does not say whether more is better, and it is taken as worse");
  } else if (is_lost_in_zero(before, after, alpha) || is_lost_in_zero(after, before, alpha)) {
    withhold_verdict(row, "one side is 0, and the other not clearly more");
  } else if (base_doubt + new_doubt > row.threshold) {
    row.note = "other work held its CPU, and the interval allows for that";
  } else if (row.verdict == Verdict::unresolved) {
    const double needed = std::ceil(effort_to_settle(judgement, row.threshold) * static_cast<double>(forks));
    row.note = leaning(row) +
               (needed <= 1000 ? "; about " + option_for(candidate, needed, has_copies) + " would settle it"
                : is_of_command(candidate) ? "; compare the commands to settle it"
                                           : "; compare the plugins to settle it");
  }
}

}  // namespace

Comparison compare_results(const Result& base, const Result& candidate, const std::string& label,
                           double threshold, double alpha) {
  const Metric before = comparable(base, label);
  const Metric after = comparable(candidate, label);
  Comparison row{.id = candidate.id,
                 .metric = label,
                 .unit = label.empty() || candidate.secondary.contains(label) ? after.unit : before.unit,
                 .new_score = after.score,
                 .threshold = threshold,
                 .basis = "forks"};
  if (base.id != candidate.id) row.base_id = base.id;
  row.base_score = in_unit(before.score, before.unit, row.unit);
  if (mark_unmeasured(row, outcome_of(base, candidate), outcome_of(candidate, base))) {
    // A failed base blocks nothing, so it must not be the excuse for a regression.
    const double growth = std::pow(row.new_score / row.base_score, after.better == Better::higher ? -1 : 1);
    if (row.failed_side == "base" &&
        (growth > 1 + threshold || has_warning(base.warnings, warning_id::statuses_differ))) {
      row.failed_side.clear();
      withhold_verdict(row, row.note + ", but has times that new may be worse than");
    }
    return row;
  }
  if (label.empty()) {
    row.warnings = differences_between(base, candidate, true);
    add_side_warnings(row, "base", base.warnings);
    add_side_warnings(row, "new", candidate.warnings);
  }
  if (label == command_metric::peak_memory && std::isnan(before.score + after.score)) {
    withhold_verdict(row,
                     "a file lacks this command's own peak; before 1.21, hyperfine gives the highest so far");
  } else if (base.secondary.contains(label) != candidate.secondary.contains(label)) {
    withhold_verdict(row, "only one side has this metric");
  } else if (!convert_unit(1, before.unit, after.unit)) {
    withhold_verdict(row, fmt::format("{} cannot be converted to {}", before.unit, after.unit));
  } else if (is_of_command(base) && (label == command_metric::user || label == command_metric::system) &&
             (before.raw.size() < base.primary.raw.size() ||
              after.raw.size() < candidate.primary.raw.size())) {
    withhold_verdict(row, "a file of hyperfine 1 keeps only the mean of this metric");
  } else if (label == icount_label && is_exact_count(independent_means(before)) &&
             is_exact_count(independent_means(after))) {
    judge_counts(row, independent_means(before), independent_means(after), alpha);
  } else {
    judge_forks(row, base, candidate, before, after, alpha);
  }
  if (const char* obstacle = obstacle_to(row, base, candidate)) {
    withhold_verdict(row, obstacle);
    if (row.basis == "exact") row.basis = "forks";
  }
  if (label.empty() && is_of_command(base) && !base.label.empty() && base.label == candidate.label)
    add_note(row, "both sides had " + base.label);
  return row;
}

void fill_ratios(std::span<Result> results) {
  std::map<std::string, std::map<std::string, const Result*>> rows;  // by identity, then by occasion
  for (const Result& result : results) rows[key_of(result.id)].emplace(occasion_of(result), &result);
  for (Result& result : results) {
    if (!result.ratio || !result.ratio->baseline || result.ratio->pairs > 0) continue;
    // A stored interval stays as it was saved.
    if (!std::isnan(result.ratio->confidence[0])) continue;
    const auto found = rows.find(key_of(*result.ratio->baseline));
    if (found != rows.end()) {
      const auto beside = found->second.find(occasion_of(result));
      Ratio ratio =
          ratio_between(result, *(beside != found->second.end() ? *beside : *found->second.rbegin()).second);
      ratio.not_paired = result.ratio->not_paired;
      if (!ratio.not_paired.empty() && !std::isnan(ratio.value))
        ratio.note =
            "from separate forks, as " + ratio.not_paired + (ratio.note.empty() ? "" : "; ") + ratio.note;
      result.ratio = ratio;
    } else if (std::isnan(result.ratio->value)) {
      result.ratio->note =
          result.invocation && result.invocation->shard
              ? "its baseline is in another shard; benchrun report of all shards gives the ratio"
              : "its baseline was not measured";
    }
  }
}

std::string time_and_tags(const Result& result) {
  if (!result.invocation) return {};
  std::string text = result.invocation->time;
  for (const auto& [name, value] : result.invocation->tags)
    text += (text.empty() ? "" : " ") + name + "=" + value;
  return text;
}

std::optional<History> history_of(std::span<const Result> results) {
  std::map<std::string, std::map<std::string, const Result*>> runs;  // by identity, then by time
  for (const Result& result : results) {
    if (result.invocation && result.primary.score > 0 && !result.failure && !result.skip_reason)
      runs[key_of(result.id) + result.primary.unit].emplace(time_and_tags(result), &result);
  }
  std::erase_if(runs, [](const auto& run) { return run.second.size() < 2; });
  if (runs.empty()) return std::nullopt;

  History history{.paired = false};
  std::set<std::string> labels;
  for (const auto& [key, times] : runs) {
    for (const auto& [label, result] : times) labels.insert(label);
  }
  history.points = each_of(labels, [](const std::string& label) { return HistoryPoint{label}; });
  const auto change_between = [](const Result& earlier, const Result& later) {
    const Comparison row = compare_results(earlier, later, "", default_threshold, ratio_alpha);
    return Change{row.change, row.change_confidence};
  };
  for (const auto& [key, times] : runs) {
    const Result& first = *times.begin()->second;
    HistorySeries& series = history.series.emplace_back(HistorySeries{first.id, "", first.primary.unit, {}});
    const Result* before = &first;
    for (const auto& [label, result] : times) {
      const std::size_t point =
          std::ranges::lower_bound(history.points, label, {}, &HistoryPoint::label) - history.points.begin();
      HistoryValue value{point, result->primary.score, change_between(first, *result)};
      if (std::isnan(value.change.fraction)) continue;
      const Change step = change_between(*before, *result);
      if (step.confidence[0] > default_threshold || step.confidence[1] < -default_threshold)
        value.step = step;
      series.values.push_back(std::move(value));
      before = result;
    }
  }
  std::ranges::stable_sort(history.series, is_listed_before, &HistorySeries::id);
  return history;
}

}  // namespace benchrun::runner
