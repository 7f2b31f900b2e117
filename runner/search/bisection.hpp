#pragma once

#include "search/history.hpp"

namespace benchrun::runner {

// Commits are given by their place in the range.
struct BisectionTools {
  // Says that only these two, and one between them, are needed next.
  std::function<void(std::size_t from, std::size_t to)> narrow;
  CompareRows compare;
  bool can_watch = false;
  std::function<bool(std::size_t commit)> builds;
};

// Traces the regressions between the ends of a range to their commits.
class Bisector {
 public:
  Bisector(CommitRange range, BisectionTools tools) : way_(std::move(range)), tools_(std::move(tools)) {}

  // `ends` compares the first commit with the last. Its rows get the verdicts that more time gives them.
  // It gains rows for the `added` runs, each held against the first commit that has it. Throws what the tools
  // throw.
  void run(std::vector<Comparison>& ends, const std::vector<RunId>& added = {}) {
    const std::size_t last = way_.commits.size() - 1;
    waiting_.push_back(
        {0, last, those(ends, [](const Comparison& row) { return is_slower(row) || may_be_slower(row); })});
    ends = settled(0, last, ends);
    waiting_.clear();
    sort_worst_first(ends);
    trace({0, last, ends});

    Range fresh{0, last};
    for (const RunId& id : added) fresh.rows.push_back({.id = id});
    search_added(fresh, ends);
    sort_worst_first(ends);
  }

  // After an exception, the ranges that were left are `unresolved`.
  Bisection findings() const {
    Bisection findings{.unresolved = unresolved_};
    add_steps_to(findings);
    for (const Range& range : waiting_) {
      for (const Comparison& row : range.rows)
        findings.unresolved.push_back(change_of(range.from, range.to, row));
    }
    for (const Step& whole : regressions_) {
      if (waiting_.empty()) add_rest_to(findings, whole);
    }
    for (const std::size_t commit : skipped_) findings.skipped.push_back(way_.commits[commit]);
    // A row that starts to fail has no figure, and comes first.
    std::ranges::stable_sort(findings.culprits, {}, [](const RangeChange& culprit) {
      return std::isnan(culprit.change.fraction) ? -HUGE_VAL : -culprit.change.fraction;
    });
    return findings;
  }

 private:
  using Rows = std::vector<Comparison>;
  struct Range {
    std::size_t from;
    std::size_t to;
    Rows rows;  // as measured over this range
  };

  // A change of one row from one commit to a later one.
  struct Step {
    std::size_t from;
    std::size_t to;
    Comparison row;
  };

  static bool is_slower(const Comparison& row) { return row.verdict == Verdict::slower; }

  static bool is_faster(const Comparison& row) { return row.verdict == Verdict::faster; }

  // As by a timeout.
  static bool starts_to_fail(const Comparison& row) {
    return row.verdict == Verdict::failed && row.failed_side == "new";
  }

  // An interval that is unknown excludes nothing.
  static bool may_be_slower(const Comparison& row) {
    return row.verdict == Verdict::unresolved && !(row.change_confidence[1] <= row.threshold);
  }

  // A change that is certain, and near the threshold, is followed too: the confirmation decides. So is a
  // speed-up, which may undo a culprit and hide another.
  static bool is_worth_following(const Comparison& row) {
    return is_change(row.verdict) || (may_be_slower(row) && row.change_confidence[0] > 0);
  }

  // In logarithms; 0 where it is not known.
  static double error_of(const Comparison& row) {
    const double error = (std::log1p(row.change_confidence[1]) - std::log1p(row.change_confidence[0])) / 2;
    return std::isfinite(error) ? error : 0;
  }

  static bool was_measured(const Comparison& row) {
    return row.verdict != Verdict::failed && row.verdict != Verdict::skipped;
  }

  static double largest_change(const std::vector<Comparison>& rows) {
    double largest = 0;
    for (const Comparison& row : rows) largest = std::max(largest, row.change);
    return largest;
  }

  // The largest budget goes only to rows that lean towards a regression.
  Rows settled(std::size_t from, std::size_t to, Rows rows) const {
    for (const int effort : {4, 16}) {
      const Rows open = those(rows, [effort](const Comparison& row) {
        return may_be_slower(row) && (effort == 4 || row.change > row.threshold / 2);
      });
      if (open.empty()) break;
      replace_rows(rows, tools_.compare(from, to, open, effort));
    }
    return rows;
  }

  std::optional<Rows> measure(std::size_t from, std::size_t to, const Rows& rows) const {
    const Rows measured = settled(from, to, tools_.compare(from, to, rows, 1));
    if (measured.size() != rows.size() || !std::ranges::all_of(measured, was_measured)) return std::nullopt;
    return measured;
  }

  // Where nothing in one half reaches a row, the other half has all of its change.
  std::optional<std::array<Range, 2>> split_at(const Range& range, std::size_t commit) const {
    std::array halves{Range{range.from, commit}, Range{commit, range.to}};
    Rows open = range.rows;
    for (std::size_t i = 0; i < halves.size() && tools_.can_watch && !open.empty(); ++i) {
      const Rows watched = tools_.compare(halves[i].from, halves[i].to, open, 0);
      if (watched.size() != open.size()) return std::nullopt;
      const Rows unaffected = those(watched, is_unaffected);
      for (const Comparison& row : unaffected) {
        halves[i].rows.push_back(row);
        halves[1 - i].rows.push_back(*counterpart(open, row));
      }
      open = without(open, unaffected);
    }
    for (std::size_t i = 0; i < halves.size() && !open.empty(); ++i) {
      const auto measured = measure(halves[i].from, halves[i].to, open);
      if (!measured) return std::nullopt;
      halves[i].rows.insert(halves[i].rows.end(), measured->begin(), measured->end());
    }
    return halves;
  }

  // Those nearest to the middle first. The start of a branch comes before all, or the step back to it could
  // hide a culprit, and leave the blame to the merge.
  std::vector<std::size_t> commits_to_try(const Range& range) const {
    std::vector<std::size_t> places;
    if (way_.leaves_branch && range.from == 0 && range.to > 1) places.push_back(1);
    const std::size_t middle = (range.from + range.to) / 2;
    for (std::size_t turn = 0; turn <= range.to - range.from; ++turn) {
      const std::size_t commit = turn % 2 == 0 ? middle - turn / 2 : middle + turn / 2 + 1;
      if (commit > range.from && commit < range.to) places.push_back(commit);
    }
    return places;
  }

  std::optional<std::array<Range, 2>> split(const Range& range) {
    for (const std::size_t commit : commits_to_try(range)) {
      if (skipped_.contains(commit)) continue;
      tools_.narrow(range.from, range.to);
      if (auto halves = split_at(range, commit)) return halves;
      skipped_.insert(commit);
    }
    return std::nullopt;
  }

  void trace(const Range& whole) {
    for (const Comparison& row : whole.rows) {
      if (may_be_slower(row)) unresolved_.push_back(change_of(whole.from, whole.to, row));
      if (is_slower(row)) regressions_.push_back({whole.from, whole.to, row});
    }
    const Range failing{whole.from, whole.to, those(whole.rows, starts_to_fail)};
    waiting_.push_back(failing);
    if (const Rows slower = those(whole.rows, is_slower); !slower.empty())
      search({whole.from, whole.to, slower});
    search_failure(failing);
    waiting_.pop_back();
  }

  void search(const Range& range) {
    waiting_.push_back(range);
    const auto halves = split(range);
    if (!halves) confirm(range);
    waiting_.pop_back();
    if (halves) search_halves(range, *halves);
  }

  void search_halves(const Range& range, std::array<Range, 2> halves) {
    for (const Comparison& row : range.rows) {
      bool is_accounted_for = false;
      for (const Range& half : halves) {
        const Comparison& part = *counterpart(half.rows, row);
        is_accounted_for = is_accounted_for || is_slower(part) || may_be_slower(part);
        if (may_be_slower(part) && !is_worth_following(part))
          unresolved_.push_back(change_of(half.from, half.to, part));
      }
      if (!is_accounted_for && !is_faster(row)) spread_.insert(row_key_of(row));
    }
    for (Range& half : halves) half.rows = those(half.rows, is_worth_following);
    if (largest_change(halves[1].rows) > largest_change(halves[0].rows)) std::swap(halves[0], halves[1]);
    auto& [first, second] = halves;

    std::map<std::string, std::pair<std::size_t, double>> before;
    for (const Comparison& row : first.rows)
      before[row_key_of(row)] = {spread_.count(row_key_of(row)), explained(row)};
    waiting_.push_back(second);
    if (!first.rows.empty()) search(first);
    waiting_.pop_back();

    // Creep would have every commit built. A half that just goes on at the other's pace is not searched.
    std::erase_if(second.rows, [&, &first = first, &second = second](const Comparison& row) {
      const Comparison* other = counterpart(first.rows, row);
      const std::string key = row_key_of(row);
      if (other == nullptr || spread_.count(key) == before[key].first) return false;
      const double creep = std::log1p(other->change) - (explained(row) - before[key].second);
      const double expected =
          creep * static_cast<double>(second.to - second.from) / static_cast<double>(first.to - first.from);
      return std::log1p(row.change_confidence[0]) < expected + row.threshold &&
             std::log1p(row.change_confidence[1]) > expected - row.threshold && expected > row.threshold / 2;
    });
    if (!second.rows.empty()) search(second);
  }

  // With measurements of its own, since those that led here were picked for looking slow.
  void confirm(const Range& range) {
    tools_.narrow(range.from, range.to);
    const auto confirmed = measure(range.from, range.to, range.rows);
    for (const Comparison& row : confirmed.value_or(range.rows)) {
      if (confirmed && is_change(row.verdict)) {
        steps_.push_back({range.from, range.to, row});
      } else if (confirmed ? may_be_slower(row) : !is_faster(row)) {
        unresolved_.push_back(change_of(range.from, range.to, row));
      } else {
        spread_.insert(row_key_of(row));
      }
    }
  }

  // The rows run at `from`, and fail at `to`.
  void search_failure(const Range& range) {
    if (range.rows.empty()) return;
    for (const std::size_t commit : commits_to_try(range)) {
      tools_.narrow(range.from, range.to);
      const Rows rows = tools_.compare(range.from, commit, range.rows, 1);
      const Rows failing = those(rows, starts_to_fail);
      const Rows running = those(rows, was_measured);
      if (failing.size() + running.size() == range.rows.size()) {
        search_failure({range.from, commit, failing});
        return search_failure({commit, range.to, running});
      }
      skipped_.insert(commit);
    }
    // A failure that was mended later is not the one at the end. Ever further commits are asked.
    Rows lasting = range.rows;
    const std::size_t last = way_.commits.size() - 1;
    for (std::size_t later = range.to + 1; later < last && !lasting.empty(); later += later - range.to) {
      tools_.narrow(range.from, range.to);
      const Rows mended = those(tools_.compare(range.from, later, lasting, 1), was_measured);
      lasting = without(lasting, mended);
      search_failure({later, last, mended});
    }
    for (const Comparison& row : lasting)
      steps_.push_back({range.from, range.to, {.id = row.id, .metric = row.metric}});
  }

  // `from` lacks the rows, and `to` has them.
  void search_added(const Range& range, Rows& ends) {
    const std::size_t last = way_.commits.size() - 1;
    if (range.rows.empty() || range.from + 1 == last) return;
    // A commit that does not build may have the rows or not.
    const std::vector<std::size_t> places = commits_to_try(range);
    const auto found = std::ranges::find_if(places, [&](std::size_t commit) {
      tools_.narrow(range.from, last);
      if (!skipped_.contains(commit) && !tools_.builds(commit)) skipped_.insert(commit);
      return !skipped_.contains(commit);
    });
    if (found == places.end()) {
      if (range.to == last) return;
      const Range whole{range.to, last, settled(range.to, last, range.rows)};
      for (Comparison row : whole.rows) {
        note_later_base(row, way_.commits[range.to]);
        ends.push_back(std::move(row));
      }
      return trace(whole);
    }
    const std::size_t middle = *found;
    const Rows present = tools_.compare(middle, last, range.rows, 1);
    search_added({range.from, middle, present}, ends);
    search_added({middle, range.to, without(range.rows, present)}, ends);
  }

  RangeChange change_of(std::size_t from, std::size_t to, const Comparison& row) const {
    return {way_.commits[from], way_.commits[to], row.id, row.metric, {row.change, row.change_confidence}};
  }

  // The logarithm of what the row's steps add up to, as far as the commit `last`.
  double explained(const Comparison& row, std::size_t last = SIZE_MAX) const {
    double sum = 0;
    for (const Step& step : steps_)
      sum += is_same_row(step.row, row) && step.to <= last ? std::log1p(step.row.change) : 0;
    return sum;
  }

  bool is_way_back(const Step& step) const { return way_.leaves_branch && step.to == 1; }

  // As a ratio or as a time, which differ if another step lies between them.
  bool are_of_one_size(const Step& loss, const Step& gain) const {
    const double lost =
        loss.row.change * std::exp(explained(loss.row, loss.from) - explained(gain.row, gain.to));
    const double gained = -std::log1p(gain.row.change);
    return std::min(std::abs(std::log1p(loss.row.change) - gained), std::abs(std::log1p(lost) - gained)) <
           loss.row.threshold + error_of(loss.row) + error_of(gain.row);
  }

  // A slowdown is no culprit if a speed-up of its size undoes it. Leaving a branch undoes what its merge
  // brings back. Where several fit, and git does not tell which, all stay culprits.
  std::set<std::size_t> undone_steps(const std::vector<Step>& steps) const {
    std::set<std::size_t> undone;
    for (const Step& gain : steps) {
      std::vector<std::size_t> fitting;
      std::vector<std::size_t> named;
      for (std::size_t i = 0; i < steps.size() && is_faster(gain.row); ++i) {
        const Step& loss = steps[i];
        if (!is_slower(loss.row) || !is_same_row(loss.row, gain.row) || undone.contains(i) ||
            !(loss.to < gain.to || is_way_back(gain)) || !are_of_one_size(loss, gain))
          continue;
        fitting.push_back(i);
        if (is_way_back(gain) ? loss.to == way_.merge
                              : way_.commits[gain.to].subject.starts_with(
                                    "Revert \"" + way_.commits[loss.to].subject + '"'))
          named.push_back(i);
      }
      if (named.size() == 1 || fitting.size() == 1) undone.insert(named.empty() ? fitting[0] : named[0]);
    }
    return undone;
  }

  void add_steps_to(Bisection& findings) const {
    std::vector<Step> steps = steps_;
    std::ranges::stable_sort(steps, {}, &Step::to);
    const std::set<std::size_t> undone = undone_steps(steps);
    for (const Step& step : steps) {
      RangeChange change = change_of(step.from, step.to, step.row);
      for (std::size_t i = step.from + 1; i < step.to; ++i) change.untested.push_back(way_.commits[i]);
      if (is_faster(step.row) || undone.contains(&step - steps.data())) {
        findings.other_steps.push_back(std::move(change));
      } else {
        (is_way_back(step) ? findings.unresolved : findings.culprits).push_back(std::move(change));
      }
    }
  }

  // What the steps leave of the difference between the ends.
  void add_rest_to(Bisection& findings, const Step& whole) const {
    const double sum = explained(whole.row);
    double error = 0;
    for (const Step& step : steps_)
      error = std::hypot(error, is_same_row(step.row, whole.row) ? error_of(step.row) : 0);
    RangeChange rest = change_of(whole.from, whole.to, whole.row);
    auto& [low, high] = rest.change.confidence;
    rest.change.fraction = std::expm1(std::log1p(rest.change.fraction) - sum);
    low = std::expm1(std::log1p(low) - sum - error);
    high = std::expm1(std::log1p(high) - sum + error);

    const auto has_row = [&rest](const auto& list) { return counterpart(list, rest) != nullptr; };
    if (high < -whole.row.threshold) findings.other_steps.push_back(rest);
    const bool has_cause = has_row(findings.culprits) || (sum != 0 && has_row(findings.unresolved));
    if (has_cause && low <= whole.row.threshold) return;
    if (spread_.contains(row_key_of(whole.row))) {
      findings.gradual.push_back(rest);
    } else if (!has_row(findings.unresolved)) {
      findings.unresolved.push_back(rest);
    }
  }

  CommitRange way_;
  BisectionTools tools_;
  std::vector<Step> regressions_;  // over all commits that have the row
  std::vector<Step> steps_;        // confirmed, with no commit within them that could be measured
  std::vector<Range> waiting_;
  std::set<std::size_t> skipped_;
  std::multiset<std::string> spread_;  // a row's key for each range where its change fell apart
  std::vector<RangeChange> unresolved_;
};

}  // namespace benchrun::runner
