#pragma once

#include "measure/host.hpp"
#include "measure/paired_comparison.hpp"

namespace benchrun::runner {

// What the scheduler needs to know of a comparison.
struct ComparisonSize {
  std::size_t matches = 0;
  std::size_t table_rows = 0;  // of all shards
  double reserved_ns = 0;      // of a total budget, for what follows the pairs
  std::vector<int> job_cpus;   // with more than one, pairs run side by side on them
  bool has_fixed_count = false;
  bool is_ranked = false;  // the first matches are the likeliest to show a change
};

// Spends the time of a comparison on its matches, whether their pairs are forks or commands.
class ComparisonScheduler {
 public:
  ComparisonScheduler(Host& host, Events& events, const ComparisonChoices& choices, ComparisonSize size)
      : host_(host),
        events_(events),
        job_cpus_(std::move(size.job_cpus)),
        total_budget_ns_(total_budget_of(choices, size)),
        is_ranked_(size.is_ranked),
        rules_(rules_of(
            choices, size,
            total_budget_ns_ * static_cast<double>(job_count()) / static_cast<double>(size.matches))),
        cpu_(host.cpus) {}

  const ComparisonRules& rules() const { return rules_; }
  SharedCpu& cpu() { return cpu_; }

  void add(std::unique_ptr<PairSource> source) {
    entries_.push_back({PairedComparison(std::move(source), rules_)});
  }

  // False if `fail_on_error` stopped it. Throws Interrupted, or InputError if nothing can be started; what
  // has finished is kept.
  bool run(bool fail_on_error, const std::function<void()>& after_pair) {
    if (entries_.empty()) return true;
    fail_on_error_ = fail_on_error;
    after_pair_ = after_pair;
    start_ns_ = host_.now_ns();
    events_.matches_begin(entries_.size(), job_count());
    // Matches are finished a few at a time, drawn at random, so that the first show how long the rest will
    // take.
    const std::size_t wave_size = std::max({std::size_t{8}, 2 * job_count(), entries_.size() / 25});
    stats::Random random(host_.invocation()->seed);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      entries_[i].wave = 1 + i / wave_size;
      if (!is_ranked_) std::swap(entries_[i].wave, entries_[random.below(i + 1)].wave);
    }
    for (std::size_t index = 0; index < entries_.size(); ++index) enqueue(index);
    while (!stopped_ && !(alone_.empty() && side_by_side_.empty())) {
      if (is_turn_of_one_alone()) {
        take_turn(alone_, cpu_);
      } else {
        run_side_by_side();
      }
    }
    cpu_.spread();
    return !stopped_;
  }

  // Adds the rows, worst first, and what there is to say of the time that they lacked.
  void add_rows_to(ComparisonDocument& document) const {
    const std::vector<Comparison> measured = rows();
    document.comparisons.insert(document.comparisons.begin(), measured.begin(), measured.end());
    for (const Entry& entry : entries_) entry.comparison.source().add_unpaired_to(document);
    if (total_budget_ns_ == unlimited || ended_ < entries_.size()) return;
    std::vector<Task> tasks;
    for (const Entry& entry : entries_) {
      Task& task = tasks.emplace_back(entry.comparison.task());
      const double missing_ns = entry.comparison.missing_ns();
      task.total += missing_ns / 1e9;
      task.is_past_plan = missing_ns == 0;
    }
    if (std::ranges::all_of(tasks, &Task::is_past_plan)) return;
    const bool is_known = std::ranges::all_of(tasks, [](const Task& task) { return task.first_plan > 0; });
    // A fifth more, since what is advised had better be enough.
    const double seconds = 1.2 * (total_budget_ns_ / 1e9 + time_left(tasks, job_count()));
    document.warnings.push_back(
        {warning_id::little_time,
         fmt::format("--total-budget ran out; to check every row takes {} {:.0f}s\n"
                     "Raise it, choose fewer benchmarks, or split them among machines with --shard.",
                     is_known ? "about" : "at least", std::ceil(seconds))});
  }

  std::vector<Comparison> rows() const {
    std::vector<Comparison> all;
    for (const Entry& entry : entries_) {
      for (Comparison& row : entry.comparison.rows()) all.push_back(std::move(row));
    }
    sort_worst_first(all);
    return all;
  }

  std::vector<Result> new_results() const {
    std::vector<Result> results;
    for (const Entry& entry : entries_) {
      Result result = entry.comparison.new_result();
      if (result.primary.count > 0 || result.failure || result.skip_reason)
        results.push_back(std::move(result));
    }
    return results;
  }

 private:
  static constexpr std::size_t default_layouts = 256;
  // How many times as much a match may cost, if it leans slower, and still come first.
  static constexpr double weight_of_leaning = 8;
  // Less patience would give up on a quick benchmark whenever the machine hiccups.
  static constexpr double least_patience_ns = 50e6;
  // Each time that the jobs make way for a match that runs alone, they wait for each other.
  static constexpr double shortest_time_side_by_side_ns = 1e9;
  static constexpr double time_between_estimates_ns = 0.1e9;

  static double total_budget_of(const ComparisonChoices& choices, const ComparisonSize& size) {
    if (!choices.total_budget) return unlimited;
    const double total_ns = choices.effort * static_cast<double>(choices.total_budget->ns);
    return total_ns - std::min(size.reserved_ns, total_ns / 2);
  }

  static ComparisonRules rules_of(const ComparisonChoices& choices, const ComparisonSize& size,
                                  double share_of_total_ns) {
    const double own_ns =
        choices.effort * (choices.budget ? static_cast<double>(choices.budget->ns) : default_budget_ns);
    const double budget_ns = choices.budget || !choices.total_budget ? own_ns : unlimited;
    // With less than a block, no code moves, and these are the numbers of copies.
    const std::size_t blocks = choices.layouts.value_or(default_layouts) / layouts_per_block;
    return {.table_rows = size.table_rows * choices.tables,
            .min_pairs = choices.min_pairs,
            .has_fixed_count = size.has_fixed_count,
            .most_layouts = blocks > 0 ? blocks * layouts_per_block : default_layouts,
            .budget_ns = budget_ns,
            .may_extend = !choices.budget && !choices.total_budget,
            .share_ns = std::min(budget_ns, share_of_total_ns),
            .is_cut_by_total = share_of_total_ns < own_ns};
  }

  // The least has the next turn.
  struct Turn {
    std::size_t rank;  // 0 for a first glance
    double cost_ns;
    std::size_t layout;  // of a match that shares its setup
    std::size_t index;

    bool operator<(const Turn& other) const {
      return std::tie(rank, cost_ns, layout, index) <
             std::tie(other.rank, other.cost_ns, other.layout, other.index);
    }
  };

  struct Entry {
    PairedComparison comparison;
    std::size_t wave = 0;
    bool had_glance = false;
    std::size_t further_rows = 0;
    std::optional<double> cost_in_group_ns;
  };

  // Of the matches that share a setup.
  struct Group {
    double first_cost_ns = 0;
    double all_ns = 0;
  };

  std::size_t job_count() const { return std::max<std::size_t>(1, job_cpus_.size()); }
  double elapsed_ns() const { return host_.now_ns() - start_ns_; }

  // First glances find the cheap matches and those that lean slower. Once they have taken a quarter of the
  // total, costly ones are given up, and the rest share another quarter.
  double patience_ns() const {
    const double each_ns =
        total_budget_ns_ * static_cast<double>(job_count()) / static_cast<double>(entries_.size());
    return std::max({total_budget_ns_ / 4 - elapsed_ns(), each_ns / 4, least_patience_ns});
  }

  // Matches that share a setup go through each layout together, but only as many as can be finished in time.
  double cost_in_group_ns(Entry& entry) {
    if (entry.cost_in_group_ns) return *entry.cost_in_group_ns;
    const PairedComparison& match = entry.comparison;
    Group& group = groups_.try_emplace(match.source().needs().shared_setup, Group{match.ns_to_next_look()})
                       .first->second;
    group.all_ns += (match.spent_ns() + match.ns_to_next_look()) / static_cast<double>(job_count());
    const double batch = match.leans_slower() ? 0 : std::floor(group.all_ns / (0.7 * total_budget_ns_));
    return entry.cost_in_group_ns.emplace(group.first_cost_ns + batch * total_budget_ns_);
  }

  Turn turn_of(std::size_t index) {
    Entry& entry = entries_[index];
    const PairedComparison& match = entry.comparison;
    const PairNeeds needs = match.source().needs();
    const bool shares = needs.shared_setup != 0;
    const std::size_t layout = shares ? match.next_layout() : 0;
    if (!entry.had_glance && !needs.one_stretch) return {0, 0, 0, index};
    if (total_budget_ns_ == unlimited) {
      // Those that run alone come last, so that the jobs stop only once.
      if (shares) return {1, static_cast<double>(needs.shared_setup), layout, index};
      if (needs.one_stretch) return {1, 0, 0, index};
      return {1 + entry.wave + (match.runs_alone() ? entries_.size() : 0), match.spent_ns(), 0, index};
    }
    if (!match.is_at_risk()) return {2, shares ? 0 : match.spent_ns(), layout, index};
    if (!match.source().expected_ns(PairLife::usual)) return {1, total_budget_ns_, 0, index};
    if (shares) return {1, cost_in_group_ns(entry), layout, index};
    // The quickest to be checked comes first, and so keeps its turn until it is.
    const double cost_ns = match.ns_to_next_look() + (match.owes_pairs() ? 0 : match.spent_ns());
    const double weight = is_ranked_ ? static_cast<double>(index + 1) : 1;
    return {1, match.leans_slower() ? cost_ns / weight_of_leaning : cost_ns * weight, 0, index};
  }

  void enqueue(std::size_t index) {
    const bool alone = job_count() == 1 || entries_[index].comparison.runs_alone();
    (alone ? alone_ : side_by_side_).insert(turn_of(index));
  }

  bool is_turn_of_one_alone() const {
    return !alone_.empty() && (side_by_side_.empty() || *alone_.begin() < *side_by_side_.begin());
  }

  void run_side_by_side() {
    cpu_.spread();
    if (!jobs_) jobs_.emplace(job_cpus_, host_.cpus);
    const double earliest_end_ns = elapsed_ns() + shortest_time_side_by_side_ns;
    const auto makes_way = [&] {
      return is_turn_of_one_alone() && (elapsed_ns() >= earliest_end_ns || alone_.begin()->layout != 0);
    };
    jobs_->run_on_each([&](SharedCpu& cpu) {
      try {
        while (!stopped_ && !side_by_side_.empty() && !makes_way()) take_turn(side_by_side_, cpu);
      } catch (...) {
        stopped_ = true;
        throw;
      }
    });
  }

  void take_turn(std::set<Turn>& queue, SharedCpu& cpu) {
    const std::size_t index = queue.extract(queue.begin()).value().index;
    Entry& entry = entries_[index];
    PairedComparison& match = entry.comparison;
    const bool is_glance = !entry.had_glance && !match.source().needs().one_stretch;
    bool goes_on = !is_glance || elapsed_ns() < total_budget_ns_ / 2;
    running_.insert(&match);
    while (goes_on && !stopped_ && match.wants_more() && !is_out_of_total(match)) {
      if (running_.size() > 1) {
        for (PairedComparison* beside : running_) beside->note_other_jobs();
      }
      report_progress(match.source().id());
      goes_on = match.run_pair(cpu, is_glance ? patience_ns() : unlimited, [this] {
        return host_.now_ns();
      }) && keeps_turn(entry, cpu);
      const std::size_t further_rows = match.source().needs().further_rows;
      rules_.table_rows += further_rows - std::exchange(entry.further_rows, further_rows);
      after_pair_();
    }
    running_.erase(&match);
    entry.had_glance = true;
    const bool is_cut = match.wants_more() && is_out_of_total(match);
    const bool ends = is_cut || !match.wants_more();
    if ((!is_cut && match.start_confirmation_if_due(ends)) || !ends) return enqueue(index);
    match.end(is_cut);
    rules_.table_rows -= std::ranges::count(match.source().rows(), Verdict::unaffected, &Comparison::verdict);
    match.report_end(events_, ++ended_, entries_.size());
    stopped_ = stopped_ || (fail_on_error_ && match.new_result().failure);
  }

  bool is_out_of_total(const PairedComparison& match) const {
    if (total_budget_ns_ == unlimited || (rules_.min_pairs && match.owes_pairs())) return false;
    if (elapsed_ns() + match.next_pair_ns() >= total_budget_ns_) return true;
    // One that cannot be taken up again leaves the others their share.
    const double share_ns =
        (total_budget_ns_ - elapsed_ns() + match.spent_ns()) / static_cast<double>(entries_.size() - ended_);
    return match.source().needs().one_stretch && !match.owes_pairs() && match.spent_ns() >= share_ns;
  }

  // A first glance is a pilot, and with a total budget also a pair, if that is cheap. Later turns are blocks.
  bool keeps_turn(Entry& entry, const SharedCpu& cpu) const {
    const PairedComparison& match = entry.comparison;
    const PairNeeds needs = match.source().needs();
    if (needs.one_stretch) return true;
    if (cpu.is_of_job() && match.runs_alone()) return false;
    if (entry.had_glance) return match.is_within_block() && needs.shared_setup == 0;
    if (!match.source().expected_ns(PairLife::usual)) return true;
    return total_budget_ns_ != unlimited && !match.has_pairs() && match.next_pair_ns() < patience_ns();
  }

  void report_progress(const RunId& next) {
    const double now_ns = elapsed_ns();
    if (now_ns >= next_estimate_ns_) {
      std::vector<Task> tasks;
      tasks.reserve(entries_.size());
      for (const Entry& entry : entries_) tasks.push_back(entry.comparison.task());
      const double left = time_left(tasks, job_count());
      const double most_left = rules_.min_pairs ? unlimited : std::max(0.0, total_budget_ns_ - now_ns) / 1e9;
      const auto is_unknown = [](const Task& task) { return task.first_plan == 0 && !task.is_past_plan; };
      estimate_ = {now_ns / 1e9, std::min(left, most_left),
                   left < most_left && std::ranges::any_of(tasks, is_unknown)};
      // The cost of an estimate grows with the matches, so it comes the more seldom.
      next_estimate_ns_ =
          now_ns + std::max(time_between_estimates_ns, 5e5 * static_cast<double>(tasks.size()));
      events_.progress(estimate_, next);
    }
  }

  Host& host_;
  Events& events_;
  std::vector<int> job_cpus_;
  double total_budget_ns_;
  bool is_ranked_;
  ComparisonRules rules_;
  SharedCpu cpu_;
  std::deque<Entry> entries_;
  std::map<std::size_t, Group> groups_;

  std::set<Turn> side_by_side_;
  std::set<Turn> alone_;
  std::set<PairedComparison*> running_;
  std::optional<Jobs> jobs_;
  std::function<void()> after_pair_;
  bool fail_on_error_ = false;
  bool stopped_ = false;
  std::size_t ended_ = 0;

  double start_ns_ = 0;
  double next_estimate_ns_ = 0;
  Progress estimate_;
};

}  // namespace benchrun::runner
