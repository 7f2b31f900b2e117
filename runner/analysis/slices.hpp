#pragma once

#include "analysis/scores.hpp"
#include "verdict/judge.hpp"

// From the slices of one pair of forks to the log ratios that the pair contributes.
namespace benchrun::runner {

inline void add_thread(ThreadReading& sum, const ThreadReading& slice) {
  sum.calls += slice.calls;
  sum.ns += slice.ns;
  sum.spans += slice.spans;
  sum.wall_ns += slice.wall_ns;
  sum.cpu_ns += slice.cpu_ns;
  sum.blocked = sum.blocked || slice.blocked;
  sum.param_lookups += slice.param_lookups;
  for (std::size_t i = 0; i < std::min(sum.counters.size(), slice.counters.size()); ++i)
    sum.counters[i].value += slice.counters[i].value;
}

inline void add_probe(std::vector<ProbeValue>& sums, const ProbeValue& slice, double slices_so_far) {
  const auto sum = std::ranges::find(sums, slice.label, &ProbeValue::label);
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

// A fork's measurement as if all its slices had been one iteration.
inline ForkMeasurement with_slices_joined(const ForkMeasurement& fork) {
  ForkMeasurement joined{.summary = fork.summary};
  double count = 0;
  for (const WindowReading& slice : fork.windows) {
    if (!slice.warmup && ++count == 1) joined.windows.push_back(slice);
    if (slice.warmup || count == 1) continue;
    WindowReading& sum = joined.windows.front();
    for (std::size_t i = 0; i < sum.threads.size(); ++i) add_thread(sum.threads[i], slice.threads[i]);
    for (const ProbeValue& probe : slice.probes) add_probe(sum.probes, probe, count);
    sum.baseline_ns = std::fmin(sum.baseline_ns, slice.baseline_ns);
  }
  return joined;
}

struct LabelledReading {
  std::string unit;
  Better better = Better::lower;
  PairReading reading;
};

class SlicedPair {
 public:
  // Slices after the first `short_slices` are long. `on_one_cpu` says that only other work can have taken the
  // CPU from the forks.
  SlicedPair(const Run& base, const Run& candidate, const std::array<ForkMeasurement, 2>& forks,
             bool base_went_first, std::size_t short_slices = std::numeric_limits<std::size_t>::max(),
             bool on_one_cpu = false)
      : base_went_first_(base_went_first) {
    for (const std::size_t side : {0, 1}) {
      const Run& run = side == 0 ? base : candidate;
      short_[side] = long_[side] = {&run, {.summary = forks[side].summary}};
      double life_ns = 0;
      for (const WindowReading& slice : forks[side].windows) {
        life_ns += slice.threads.front().running_ns();
        if (slice.warmup) continue;
        const bool is_short = short_[side].slices.windows.size() < short_slices;
        WindowReading& kept = (is_short ? short_ : long_)[side].slices.windows.emplace_back(slice);
        if (on_one_cpu && !run.benchmark->manual_time) remove_lost_time(kept);
      }
      shorter_life_ns_ = std::min(shorter_life_ns_, life_ns);
      for (Part* part : {&short_[side], &long_[side]}) part->joined = with_slices_joined(part->slices);
    }
  }

  // `label` is empty for the score, or names a member or a secondary metric. Nothing if a side lacks it.
  std::optional<LabelledReading> read(const std::string& label) const {
    const std::optional<Ratios> early = ratios_of(short_, base_went_first_, label);
    if (!early) return std::nullopt;
    PairReading reading{early->base_total, early->new_total.value, stats::Sample(early->of_slices).median(),
                        early->of_totals};
    if (const auto late = is_long() ? ratios_of(long_, base_went_first_, label) : std::nullopt) {
      reading.long_base_score = late->base_total;
      reading.long_log_ratio = late->of_totals;
      reading.long_error = standard_error_of(late->of_slices);
    }
    return LabelledReading{early->new_total.unit, early->new_total.better, reading};
  }

  bool is_long() const { return !long_[1].slices.windows.empty(); }
  const ForkMeasurement& long_part_of_new_side() const { return long_[1].joined; }
  // How long each fork ran at least, warmup included.
  double shorter_life_ns() const { return shorter_life_ns_; }

  struct Part {
    const Run* run = nullptr;
    ForkMeasurement slices;
    ForkMeasurement joined;
  };

 private:
  using Part = SlicedPair::Part;

  // The value is NaN where the fork lacks the metric. A total is given for one operation.
  static SecondaryValue value_of(const Part& fork, const WindowReading& window, const std::string& label) {
    const TrialSpec& trial = fork.run->trial;
    const std::vector<MemberInfo>& members = fork.run->benchmark->members;
    const auto member = std::ranges::find(members, label, &MemberInfo::name);
    if (label.empty() || member != members.end()) {
      const double score =
          label.empty() ? window_score(trial, window) : window_score(trial, window, member - members.begin());
      return {label, score_unit(trial), Pooling::mean, score,
              trial.id.mode == Mode::thrpt ? Better::higher : Better::lower};
    }
    for (SecondaryValue& value : secondary_values(trial, window, fork.slices.summary->metrics)) {
      if (value.label != label) continue;
      if (value.pooling != Pooling::sum) return value;
      return {label, value.unit + "/op", Pooling::mean, value.value / window_operations(trial, window),
              value.better};
    }
    return {.value = not_a_number};
  }

  // What one part of a pair shows of one metric.
  struct Ratios {
    SecondaryValue new_total;
    double base_total = not_a_number;  // in the same unit
    double of_totals = not_a_number;
    std::vector<double> of_slices;
  };

  static std::optional<Ratios> ratios_of(const std::array<Part, 2>& parts, bool base_went_first,
                                         const std::string& label) {
    Ratios ratios{value_of(parts[1], parts[1].joined.windows.at(0), label)};
    const auto amount_in = [&](const Part& part, const WindowReading& window) {
      const SecondaryValue found = value_of(part, window, label);
      return in_unit(found.value, found.unit, ratios.new_total.unit);
    };
    ratios.base_total = amount_in(parts[0], parts[0].joined.windows.at(0));
    if (std::isnan(ratios.new_total.value) || std::isnan(ratios.base_total)) return std::nullopt;

    const double sign = ratios.new_total.better == Better::higher ? -1 : 1;
    const auto log_costs = [&](const Part& part) {
      return each_of(part.slices.windows,
                     [&](const auto& slice) { return sign * log_cost(amount_in(part, slice)); });
    };
    const std::vector<double> base_costs = log_costs(parts[0]);
    const std::vector<double> new_costs = log_costs(parts[1]);

    // Each slice is held against the other side's slices just before and just after it. The machine's speed
    // then cancels, even where it flips between two levels, and so does the order.
    for (std::size_t i = 0; i < std::min(base_costs.size(), new_costs.size()); ++i) {
      ratios.of_slices.push_back(new_costs[i] - base_costs[i]);
      if (i > 0 && base_went_first) ratios.of_slices.push_back(new_costs[i - 1] - base_costs[i]);
      if (i > 0 && !base_went_first) ratios.of_slices.push_back(new_costs[i] - base_costs[i - 1]);
    }
    std::erase_if(ratios.of_slices, [](double ratio) { return std::isnan(ratio); });
    ratios.of_totals = sign * (log_cost(ratios.new_total.value) - log_cost(ratios.base_total));
    // A count that some slices lack has no typical slice.
    const auto has_none = [](const std::vector<double>& costs) {
      return std::ranges::any_of(costs, [](double cost) { return std::abs(cost) >= -log_cost(0); });
    };
    if (ratios.of_slices.empty() || has_none(base_costs) || has_none(new_costs))
      ratios.of_slices = {ratios.of_totals};
    return ratios;
  }

  // From the quartiles, so that the few slices that hold a stall do not pass for noise.
  static double standard_error_of(const std::vector<double>& slice_ratios) {
    const stats::Sample sample(slice_ratios);
    const double deviation = (sample.percentile(75) - sample.percentile(25)) / 1.349;
    return deviation / std::sqrt(static_cast<double>(sample.count() + 1) / 2);
  }

  // The time that a slice waited for the CPU is taken out, or totals would show little but the other work.
  static void remove_lost_time(WindowReading& slice) {
    for (ThreadReading& thread : slice.threads) {
      const auto wall_ns = static_cast<double>(thread.wall_ns);
      const bool is_all_timed = thread.ns >= 0.9 * wall_ns && thread.ns <= wall_ns;
      if (is_all_timed && wall_ns > 0) thread.ns *= thread.running_ns() / wall_ns;
    }
  }

  std::array<Part, 2> short_;
  std::array<Part, 2> long_;
  bool base_went_first_;
  double shorter_life_ns_ = std::numeric_limits<double>::infinity();
};

}  // namespace benchrun::runner
