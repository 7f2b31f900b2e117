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
void note_later_base(Comparison& row, const Commit& base);

// Puts rows that were measured again in the place of their first results. What limits found stays.
void replace_rows(std::vector<Comparison>& rows, const std::vector<Comparison>& again);

// The places of `most` of `count` commits, evenly spaced, with both ends.
std::vector<std::size_t> even_selection(std::size_t count, std::size_t most);

// Adds each row, a comparison with the reference, to its series.
void add_values(History& history, std::size_t reference, std::size_t point,
                const std::vector<Comparison>& rows);

// Of the rows that were added last, those whose change since the point before is not clearly within the
// threshold.
std::vector<Comparison> possible_steps(const History& history, const std::vector<Comparison>& rows);

// Marks the last value of each row by its comparison with the point before.
void add_steps(History& history, const std::vector<Comparison>& rows);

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
