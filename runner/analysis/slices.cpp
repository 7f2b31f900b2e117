#include "analysis/slices.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/scores.hpp"
#include "analysis/units.hpp"
#include "analysis/verdict.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

void add_thread(ThreadReading& sum, const ThreadReading& slice) {
  sum.calls += slice.calls;
  sum.ns += slice.ns;
  sum.spans += slice.spans;
  sum.wall_ns += slice.wall_ns;
  sum.cpu_ns += slice.cpu_ns;
  sum.blocked = sum.blocked || slice.blocked;
  sum.param_lookups += slice.param_lookups;
  for (std::size_t i = 0; i < std::min(sum.counters.size(), slice.counters.size()); ++i) {
    sum.counters[i].value += slice.counters[i].value;
  }
}

void add_probe(std::vector<ProbeValue>& sums, const ProbeValue& slice, double slices_so_far) {
  const auto sum = std::find_if(sums.begin(), sums.end(),
                                [&](const ProbeValue& known) { return known.label == slice.label; });
  if (sum == sums.end()) {
    sums.push_back(slice);
  } else if (slice.kind == ProbeKind::max) {
    sum->amount = std::max(sum->amount, slice.amount);
  } else if (slice.kind == ProbeKind::mean) {
    sum->amount += (slice.amount - sum->amount) / slices_so_far;
  } else {
    sum->amount += slice.amount;
  }
}

struct Value {
  double amount = not_a_number;
  std::string unit;
  Better better = Better::lower;
};

Value value_of(const SlicedFork& fork, const WindowReading& window, const std::string& label) {
  const TrialSpec& trial = fork.run.trial;
  const std::string unit = score_unit(trial);
  const Better better = trial.id.mode == Mode::thrpt ? Better::higher : Better::lower;
  if (label.empty()) return {window_score(trial, window), unit, better};
  const std::vector<MemberInfo>& members = fork.run.benchmark->members;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (members[i].name == label) return {window_score(trial, window, i), unit, better};
  }
  for (const SecondaryValue& value : secondary_values(trial, window, fork.slices.summary->metrics)) {
    if (value.label != label) continue;
    if (value.pooling != Pooling::sum) return {value.value, value.unit, value.better};
    return {value.value / window_operations(trial, window), value.unit + "/op", value.better};
  }
  return {};
}

double amount_in(const std::string& unit, const Value& value) {
  return value.unit == unit ? value.amount
                            : convert_unit(value.amount, value.unit, unit).value_or(not_a_number);
}

}  // namespace

ForkMeasurement with_slices_joined(const ForkMeasurement& fork) {
  ForkMeasurement joined{.summary = fork.summary};
  double count = 0;
  for (const WindowReading& slice : fork.windows) {
    if (slice.warmup) continue;
    if (++count == 1) {
      joined.windows.push_back(slice);
      continue;
    }
    WindowReading& sum = joined.windows.front();
    for (std::size_t i = 0; i < sum.threads.size(); ++i) add_thread(sum.threads[i], slice.threads[i]);
    for (const ProbeValue& probe : slice.probes) add_probe(sum.probes, probe, count);
    sum.baseline_ns = std::fmin(sum.baseline_ns, slice.baseline_ns);
  }
  return joined;
}

std::optional<LabelledReading> read_pair(const SlicedFork& base, const SlicedFork& candidate,
                                         bool base_went_first, const std::string& label) {
  const Value new_total = value_of(candidate, candidate.joined.windows.at(0), label);
  const std::string& unit = new_total.unit;
  const double base_total = amount_in(unit, value_of(base, base.joined.windows.at(0), label));
  if (std::isnan(new_total.amount) || std::isnan(base_total)) return std::nullopt;

  const double direction = new_total.better == Better::higher ? -1 : 1;
  const auto log_costs = [&](const SlicedFork& fork) {
    std::vector<double> costs;
    for (const WindowReading& slice : fork.slices.windows) {
      if (!slice.warmup) costs.push_back(direction * log_cost(amount_in(unit, value_of(fork, slice, label))));
    }
    return costs;
  };
  const std::vector<double> base_costs = log_costs(base);
  const std::vector<double> new_costs = log_costs(candidate);

  // Each slice is held against the other side's slices just before and just after it. The machine's speed
  // then cancels, even where it flips between two levels, and so does the order.
  std::vector<double> ratios;
  for (std::size_t i = 0; i < std::min(base_costs.size(), new_costs.size()); ++i) {
    ratios.push_back(new_costs[i] - base_costs[i]);
    if (i > 0)
      ratios.push_back(base_went_first ? new_costs[i - 1] - base_costs[i] : new_costs[i] - base_costs[i - 1]);
  }
  std::erase_if(ratios, [](double ratio) { return std::isnan(ratio); });
  const double total_ratio = direction * (log_cost(new_total.amount) - log_cost(base_total));
  const double median_ratio = ratios.empty() ? total_ratio : stats::Sample(ratios).median();
  return LabelledReading{unit, {base_total, new_total.amount, median_ratio, total_ratio}};
}

}  // namespace benchrun::runner
