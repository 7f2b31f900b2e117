#include "search/history.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "analysis/warning_ids.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace benchrun::runner {
namespace {

template <class AllSeries>
auto* series_of(AllSeries& all, const Comparison& row) {
  const auto found = std::ranges::find_if(
      all, [&row](const HistorySeries& each) { return each.id == row.id && each.metric == row.metric; });
  return found == all.end() ? nullptr : &*found;
}

double half_width(const Change& change) {
  return (std::log1p(change.confidence[1]) - std::log1p(change.confidence[0])) / 2;
}

}  // namespace

void replace_rows(std::vector<Comparison>& rows, const std::vector<Comparison>& again) {
  for (Comparison replacement : again) {
    for (Comparison& row : rows) {
      if (row.id != replacement.id || row.metric != replacement.metric) continue;
      replacement.limits = row.limits;
      std::ranges::copy_if(row.warnings, std::back_inserter(replacement.warnings), is_about_limits);
      row = replacement;
    }
  }
}

std::vector<std::size_t> even_selection(std::size_t count, std::size_t most) {
  const std::size_t gaps = std::min(count, most) - 1;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i <= gaps; ++i) places.push_back((i * (count - 1) + gaps / 2) / gaps);
  return places;
}

void add_values(History& history, std::size_t reference, std::size_t point,
                const std::vector<Comparison>& rows) {
  for (const Comparison& row : rows) {
    HistorySeries* series = series_of(history.series, row);
    if (series == nullptr) {
      const HistoryValue start{.point = reference, .change = {0, {0, 0}}, .verdict = "reference"};
      series = &history.series.emplace_back(HistorySeries{row.id, row.metric, row.unit, {start}});
    }
    if (std::isnan(series->values.front().score)) series->values.front().score = row.base_score;
    // The machine's speed drifts between comparisons, and only the ratio within one is free of that.
    const bool is_unaffected = row.verdict == Verdict::unaffected;
    const double ratio = is_unaffected ? 1 : row.new_score / row.base_score;
    const double score =
        is_unaffected || row.base_score > 0 ? series->values.front().score * ratio : row.new_score;
    const Change change = is_unaffected ? Change{0, {0, 0}} : Change{row.change, row.change_confidence};
    series->values.push_back({point, score, change, std::string(name_of(row.verdict))});
  }
  std::stable_sort(
      history.series.begin(), history.series.end(),
      [](const HistorySeries& a, const HistorySeries& b) { return naturally_before(a.id.name, b.id.name); });
}

std::vector<Comparison> possible_steps(const History& history, const std::vector<Comparison>& rows) {
  std::vector<Comparison> possible;
  for (const Comparison& row : rows) {
    const std::vector<HistoryValue>& values = series_of(history.series, row)->values;
    const Change& before = values[values.size() - 2].change;
    const Change& now = values.back().change;
    const double difference = std::abs(std::log1p(now.fraction) - std::log1p(before.fraction));
    const double error = std::hypot(half_width(before), half_width(now));
    if (difference + error > row.threshold && (difference > row.threshold / 2 || error > row.threshold))
      possible.push_back(row);
  }
  return possible;
}

void add_steps(History& history, const std::vector<Comparison>& rows) {
  for (const Comparison& row : rows) {
    HistoryValue& value = series_of(history.series, row)->values.back();
    const Change change{row.change, row.change_confidence};
    if (row.verdict == Verdict::slower || row.verdict == Verdict::faster) value.step = change;
    if (row.verdict == Verdict::unresolved) value.open_step = change;
  }
}

void note_later_base(Comparison& row, const Commit& base) {
  row.note += (row.note.empty() ? "" : "; ") + ("held against " + to_text(base) + ", the first to have it");
}

std::string HistoryRun::add(std::size_t place, const Commit& commit) {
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

ComparisonDocument HistoryRun::document() const {
  ComparisonDocument document = last_;
  document.history = history_;
  return document;
}

// The last rows, as far as nothing since then reaches them.
std::vector<Comparison> HistoryRun::rows_to_carry(std::size_t place) const {
  if (!tools_.can_watch || last_.comparisons.empty()) return {};
  std::set<std::string> unaffected;
  for (const Comparison& row : tools_.compare(previous_, place, last_.comparisons, 0)) {
    if (row.verdict == Verdict::unaffected) unaffected.insert(row_key_of(row));
  }
  std::vector<Comparison> rows = last_.comparisons;
  std::erase_if(rows, [&](const Comparison& row) { return !unaffected.contains(row_key_of(row)); });
  for (Comparison& row : rows) std::erase_if(row.warnings, is_about_limits);
  return rows;
}

void HistoryRun::measure(std::size_t place) {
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
    std::vector<Comparison> rows = reference->rows;
    std::erase_if(rows, [&fresh](const Comparison& row) { return std::erase(fresh, row.id) == 0; });
    if (rows.empty()) continue;
    std::vector<Comparison> own = carried;
    std::erase_if(own, [&rows](const Comparison& row) {
      return std::ranges::count(rows, row.id, &Comparison::id) == 0;
    });
    std::erase_if(rows, [&keys](const Comparison& row) { return keys.contains(key_of(row.id)); });
    for (Comparison& row : rows.empty() ? rows : rows = tools_.compare(reference->place, place, rows, 1)) {
      note_later_base(row, history_.points[reference->point].commit);
      own.push_back(std::move(row));
    }
    for (Comparison& row : follow(*reference, place, std::move(own), carried))
      last_.comparisons.push_back(std::move(row));
  }
  sort_worst_first(last_.comparisons);
  if (!fresh.empty()) references_.push_back({place, history_.points.size() - 1});
  for (const RunId& id : fresh) references_.back().rows.push_back({.id = id});
}

std::vector<Comparison> HistoryRun::follow(const Reference& reference, std::size_t place,
                                           std::vector<Comparison> rows,
                                           const std::vector<Comparison>& carried) {
  std::set<std::string> keys;
  for (const Comparison& row : carried) keys.insert(row_key_of(row));
  std::vector<Comparison> reached = rows;
  std::erase_if(reached, [&keys](const Comparison& row) { return keys.contains(row_key_of(row)); });
  reached = settled(reference.place, place, std::move(reached));
  for (Comparison& row : rows) {
    const auto found = std::ranges::find(reached, row_key_of(row), row_key_of);
    if (found != reached.end()) row = *found;
  }
  add_values(history_, reference.point, history_.points.size() - 1, rows);
  // Two intervals against the reference are too wide to tell a step, so it is measured directly.
  if (previous_ == reference.place) {
    add_steps(history_, reached);
  } else if (const std::vector<Comparison> possible = possible_steps(history_, reached); !possible.empty()) {
    add_steps(history_, settled(previous_, place, tools_.compare(previous_, place, possible, 1)));
  }
  return rows;
}

// Gives unresolved rows more time, once.
std::vector<Comparison> HistoryRun::settled(std::size_t from, std::size_t to,
                                            std::vector<Comparison> rows) const {
  std::vector<Comparison> open = rows;
  std::erase_if(open, [](const Comparison& row) { return row.verdict != Verdict::unresolved; });
  if (!open.empty()) replace_rows(rows, tools_.compare(from, to, open, 4));
  return rows;
}

}  // namespace benchrun::runner
