#pragma once

#include "analysis/warnings.hpp"
#include "base/error.hpp"

namespace benchrun::runner {

// A paired comparison of these rows with `effort` times the budget. Commits are given by their place in the
// range. Gives the rows that both have, and none if a commit does not build. No effort only finds those that
// are `unaffected`.
using CompareRows = std::function<std::vector<Comparison>(std::size_t from, std::size_t to,
                                                          const std::vector<Comparison>& rows, int effort)>;

struct HistoryTools {
  // Of every row. The `carried` runs, by key, are not measured. Throws InputError, also if a commit does not
  // build.
  std::function<ComparisonDocument(std::size_t from, std::size_t to, const std::set<std::string>& carried,
                                   bool needs_scores)>
      compare_all;
  CompareRows compare;
  // Builds a commit, and says that of the others only these are still needed. Throws InputError.
  std::function<void(std::size_t commit, const std::set<std::size_t>& needed)> build;
  bool can_watch = false;
};

// Either may be a comparison, a series or a change.
bool is_same_row(const auto& a, const auto& b) { return a.id == b.id && a.metric == b.metric; }

// Null if the list has nothing for that row.
auto* counterpart(auto& list, const auto& row) {
  const auto found = std::ranges::find_if(list, [&row](const auto& each) { return is_same_row(each, row); });
  return found == list.end() ? nullptr : &*found;
}

std::vector<Comparison> those(std::vector<Comparison> rows, const auto& is_wanted) {
  std::erase_if(rows, [&](const Comparison& row) { return !is_wanted(row); });
  return rows;
}

inline std::vector<Comparison> without(const std::vector<Comparison>& rows,
                                       const std::vector<Comparison>& others) {
  return those(rows, [&others](const Comparison& row) { return counterpart(others, row) == nullptr; });
}

inline bool is_unaffected(const Comparison& row) { return row.verdict == Verdict::unaffected; }

// Says on a row that is not held against the first commit which one it is held against.
inline void note_later_base(Comparison& row, const Commit& base) {
  row.note += (row.note.empty() ? "" : "; ") + ("held against " + to_text(base) + ", the first to have it");
}

// Puts rows that were measured again in the place of their first results. What limits found stays.
inline void replace_rows(std::vector<Comparison>& rows, const std::vector<Comparison>& again) {
  for (Comparison replacement : again) {
    for (Comparison& row : rows) {
      if (!is_same_row(row, replacement)) continue;
      replacement.limits = row.limits;
      std::ranges::copy_if(row.warnings, std::back_inserter(replacement.warnings), is_about_limits);
      row = replacement;
    }
  }
}

// The places of `most` of `count` commits, evenly spaced, with both ends.
inline std::vector<std::size_t> even_selection(std::size_t count, std::size_t most) {
  const std::size_t gaps = std::min(count, most) - 1;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i <= gaps; ++i) places.push_back((i * (count - 1) + gaps / 2) / gaps);
  return places;
}

// Adds each row, a comparison with the reference, to its series.
inline void add_values(History& history, std::size_t reference, std::size_t point,
                       const std::vector<Comparison>& rows) {
  for (const Comparison& row : rows) {
    HistorySeries* series = counterpart(history.series, row);
    if (series == nullptr) {
      const HistoryValue start{.point = reference, .change = {0, {0, 0}}, .verdict = "reference"};
      series = &history.series.emplace_back(HistorySeries{row.id, row.metric, row.unit, {start}});
    }
    if (std::isnan(series->values.front().score)) series->values.front().score = row.base_score;
    // The machine's speed drifts between comparisons, and only the ratio within one is free of that.
    const double ratio = is_unaffected(row) ? 1 : row.new_score / row.base_score;
    const double score =
        is_unaffected(row) || row.base_score > 0 ? series->values.front().score * ratio : row.new_score;
    const Change change = is_unaffected(row) ? Change{0, {0, 0}} : Change{row.change, row.change_confidence};
    series->values.push_back({point, score, change, std::string(name_of(row.verdict))});
  }
  std::stable_sort(
      history.series.begin(), history.series.end(),
      [](const HistorySeries& a, const HistorySeries& b) { return naturally_before(a.id.name, b.id.name); });
}

inline double half_width(const Change& change) {
  return (std::log1p(change.confidence[1]) - std::log1p(change.confidence[0])) / 2;
}

// Of the rows that were added last, those whose change since the point before is not clearly within the
// threshold.
inline std::vector<Comparison> possible_steps(const History& history, const std::vector<Comparison>& rows) {
  return those(rows, [&history](const Comparison& row) {
    const std::vector<HistoryValue>& values = counterpart(history.series, row)->values;
    const Change& before = values[values.size() - 2].change;
    const Change& now = values.back().change;
    const double difference = std::abs(std::log1p(now.fraction) - std::log1p(before.fraction));
    const double error = std::hypot(half_width(before), half_width(now));
    return difference + error > row.threshold && (difference > row.threshold / 2 || error > row.threshold);
  });
}

// Marks the last value of each row by its comparison with the point before.
inline void add_steps(History& history, const std::vector<Comparison>& rows) {
  for (const Comparison& row : rows) {
    HistoryValue& value = counterpart(history.series, row)->values.back();
    const Change change{row.change, row.change_confidence};
    if (is_change(row.verdict)) value.step = change;
    if (row.verdict == Verdict::unresolved) value.open_step = change;
  }
}

// Holds each row against the first commit that has it.
class HistoryRun {
 public:
  explicit HistoryRun(HistoryTools tools) : tools_(std::move(tools)) {}

  // Oldest first. Returns the whole error if the commit had to be passed over.
  std::string add(std::size_t place, const Commit& commit) {
    history_.points.push_back({to_text(commit), commit, references_.empty() ? 1 : place - previous_});
    try {
      std::set<std::size_t> needed{previous_};
      for (const Reference& reference : references_) needed.insert(reference.place);
      tools_.build(place, needed);
      references_.empty() ? references_.push_back({place, history_.points.size() - 1}) : measure(place);
      previous_ = place;
      return {};
    } catch (const InputError& error) {
      std::string& fault = history_.points.back().fault = error.what();
      fault.resize(std::min(fault.find('\n'), fault.size()));
      if (fault.ends_with(':')) fault.pop_back();
      return error.what();
    }
  }

  // The comparison of the last commit, and the way there.
  ComparisonDocument document() const {
    ComparisonDocument document = last_;
    document.history = history_;
    return document;
  }

 private:
  struct Reference {
    std::size_t place;
    std::size_t point;
    std::vector<Comparison> rows;  // that were added with it; empty for the first
  };

  void measure(std::size_t place) {
    const std::vector<Comparison> carried = rows_to_carry(place);
    std::set<std::string> keys;
    for (const Comparison& row : carried) keys.insert(key_of(row.id));
    last_ = tools_.compare_all(references_.front().place, place, keys, history_.series.empty());
    // Carried rows were not watched against the reference.
    if (!carried.empty()) last_.changed.reset();
    replace_rows(last_.comparisons, carried);
    last_.comparisons = follow(references_.front(), place, last_.comparisons, carried);

    std::vector<RunId> fresh = last_.added;
    for (auto reference = references_.begin() + 1; reference != references_.end(); ++reference) {
      auto rows =
          those(reference->rows, [&fresh](const Comparison& row) { return std::erase(fresh, row.id) != 0; });
      if (rows.empty()) continue;
      auto own = those(carried, [&rows](const Comparison& row) {
        return std::ranges::count(rows, row.id, &Comparison::id) != 0;
      });
      std::erase_if(rows, [&keys](const Comparison& row) { return keys.contains(key_of(row.id)); });
      if (!rows.empty()) rows = tools_.compare(reference->place, place, rows, 1);
      for (Comparison& row : rows) {
        note_later_base(row, history_.points[reference->point].commit);
        if (is_unaffected(row) && row.metric.empty())
          row.base_score = row.new_score =
              std::ranges::find(reference->rows, row.id, &Comparison::id)->base_score;
        own.push_back(std::move(row));
      }
      for (Comparison& row : follow(*reference, place, std::move(own), carried))
        last_.comparisons.push_back(std::move(row));
    }
    sort_worst_first(last_.comparisons);
    if (!fresh.empty()) references_.push_back({place, history_.points.size() - 1});
    for (const RunId& id : fresh) {
      const auto alone = std::ranges::find(last_.added_results, id, &Result::id);
      references_.back().rows.push_back(
          {.id = id, .base_score = alone != last_.added_results.end() ? alone->primary.score : not_a_number});
    }
  }

  // The last rows, as far as nothing since then reaches them.
  std::vector<Comparison> rows_to_carry(std::size_t place) const {
    if (!tools_.can_watch || last_.comparisons.empty()) return {};
    const auto unaffected = those(tools_.compare(previous_, place, last_.comparisons, 0), is_unaffected);
    auto rows = those(last_.comparisons,
                      [&](const Comparison& row) { return counterpart(unaffected, row) != nullptr; });
    for (Comparison& row : rows) std::erase_if(row.warnings, is_about_limits);
    return rows;
  }

  std::vector<Comparison> follow(const Reference& reference, std::size_t place, std::vector<Comparison> rows,
                                 const std::vector<Comparison>& carried) {
    const std::vector<Comparison> reached = settled(reference.place, place, without(rows, carried));
    for (const Comparison& row : reached) *counterpart(rows, row) = row;
    add_values(history_, reference.point, history_.points.size() - 1, rows);
    // Two intervals against the reference are too wide to tell a step, so it is measured directly.
    if (previous_ == reference.place) {
      add_steps(history_, reached);
    } else if (const std::vector<Comparison> possible = possible_steps(history_, reached);
               !possible.empty()) {
      add_steps(history_, settled(previous_, place, tools_.compare(previous_, place, possible, 1)));
    }
    return rows;
  }

  // Gives unresolved rows more time, once.
  std::vector<Comparison> settled(std::size_t from, std::size_t to, std::vector<Comparison> rows) const {
    const auto open = those(rows, [](const Comparison& row) { return row.verdict == Verdict::unresolved; });
    if (!open.empty()) replace_rows(rows, tools_.compare(from, to, open, 4));
    return rows;
  }

  HistoryTools tools_;
  History history_;
  std::vector<Reference> references_;
  std::size_t previous_ = 0;  // the last place that was measured
  ComparisonDocument last_;
};

}  // namespace benchrun::runner
