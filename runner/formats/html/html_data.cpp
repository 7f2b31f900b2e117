// The data of the page's charts.
#include <boost/algorithm/string/replace.hpp>

#include "analysis/scores.hpp"
#include "analysis/unpaired.hpp"
#include "formats/json/record.hpp"
#include "formats/write/writers.hpp"

namespace benchrun::runner {
namespace {

// A line of its own for each, so that a large page needs little memory.
void write_entry(std::ostream& out, const char* key, const Json& value) {
  out << "{\"" << key << "\":" << boost::replace_all_copy(value.dump(), "<", "\\u003c") << "}\n";
}

Json pairs_of(const NamedValues& values) {
  Json pairs = Json::array();
  for (const auto& [name, value] : values) pairs.push_back(Json::array({printable(name), printable(value)}));
  return pairs;
}

// An end without a bound becomes one that no axis reaches.
Json interval_of(const std::array<double, 2>& ends) {
  if (std::isnan(ends[0]) || std::isnan(ends[1])) return nullptr;
  const auto bounded = [](double end) { return std::isinf(end) ? std::copysign(1e308, end) : end; };
  return Json::array({bounded(ends[0]), bounded(ends[1])});
}

Json item_of(const RunId& id, const std::string& metric, const std::string& unit,
             const std::vector<Warning>& warnings) {
  std::vector<std::string> ids, findings;
  for (const auto& [kind, message] : warnings) {
    if (std::ranges::count(ids, printable(kind)) == 0) ids.push_back(printable(kind));
    findings.push_back(printable(kind + ": " + first_line_of(message)));
  }
  const RunId family = in_family(id);
  return {{"subject", printable(subject_of(id, metric))},
          {"name", printable(metric_name(id, metric))},
          {"params", pairs_of(id.params)},
          {"family", printable(family.name)},
          {"variables", pairs_of(family.params)},
          {"mode", name_of(id.mode)},
          {"threads", id.threads},
          {"unit", printable(unit)},
          {"warnings", ids},
          {"findings", findings}};
}

// "Vector.sum" belongs to Vector, and Google Benchmark's "BM_copy/64" to BM_copy. A command has no suite.
std::string suite_of(const Result& result, const std::string& name) {
  if (result.plugin && is_command(*result.plugin)) return "";
  const std::string stem = name.substr(0, name.find_first_of("/<"));
  if (stem.find(' ') != std::string::npos) return "";
  const std::size_t dot = stem.rfind('.');
  return printable(dot != std::string::npos ? stem.substr(0, dot) : stem == name ? "" : stem);
}

Json item_of(const Result& result, Style style) {
  const Metric& metric = result.primary;
  Json item = item_of(result.id, "", metric.unit, result.warnings);
  item["suite"] = suite_of(result, result.id.name);
  item["note"] = printable(result.label);
  item["better"] =
      metric.better == Better::higher || better_in(metric.unit) == Better::higher ? "higher" : "lower";
  item["score"] = metric.score;
  item["text"] = ScoreCells(metric.unit, style).score(metric.score).text;
  item["error"] = metric.error;
  item["forkError"] = metric.fork_error;
  item["status"] = result.failure ? "failed" : result.skip_reason ? "skipped" : "";
  item["warmups"] = result.warmup_scores;
  item["forks"] = iteration_scores(metric);  // histograms are far too large for a page
  if (result.id.mode == Mode::sample) {
    item["samples"] = metric.count;
    item["ranks"] = percentile_ranks;
    item["percentiles"] = metric.percentiles;
  }
  if (result.ratio && result.ratio->baseline) {
    const Ratio& ratio = *result.ratio;
    item["ratio"] = {{"suite", suite_of(result, ratio.baseline->name)},
                     {"baseline", printable(to_text(*ratio.baseline))},
                     {"text", ratio_in_words(result)},
                     {"change", ratio.value - 1},
                     {"interval", interval_of({ratio.confidence[0] - 1, ratio.confidence[1] - 1})},
                     {"note", printable(ratio.note)}};
  }
  return item;
}

Json item_of(const Comparison& row, Style style) {
  Json item = item_of(row.id, row.metric, row.unit, row.warnings);
  if (row.base_id && *row.base_id != row.id) item["base"] = item_of(*row.base_id, row.metric, row.unit, {});
  item["verdict"] = name_of(row.verdict);
  item["change"] = row.change;
  item["text"] = outcome_text(row, style);
  item["interval"] = interval_of(row.change_confidence);
  item["threshold"] = row.threshold;
  item["pairs"] = Json::array();
  for (const PairReading& pair : row.pairs)
    item["pairs"].push_back(std::array{std::expm1(pair.median_log_ratio), std::expm1(pair.total_log_ratio)});
  return item;
}

Json point_of(const HistoryPoint& point) {
  const std::string label = printable(point.label);
  const bool is_commit = !point.commit.hash.empty();
  // A stored run's label starts with its time: "2026-01-31T12:00:00Z".
  const bool has_time = !is_commit && label.size() >= 20 && label[10] == 'T' && label[19] == 'Z';
  return {{"label", label},
          {"short", printable(is_commit  ? point.commit.hash.substr(0, 8)
                              : has_time ? label.substr(5, 5) + " " + label.substr(11, 5)
                                         : point.label.substr(0, 16))},
          {"place", printable(place_of(point))}};
}

Json series_of(const HistorySeries& series, Style style) {
  const auto text_for = [&](const Change& change) {
    const auto [fraction, interval] = change_cells(change.fraction, change.confidence, series.unit, style);
    return fraction.text + (interval.text.empty() ? "" : " " + interval.text);
  };
  Json item = item_of(series.id, series.metric, series.unit, {});
  const HistoryValue& last = series.values.back();
  item["total"] = std::isnan(last.change.fraction) ? "" : text_for(last.change) + " in all";
  if (last.verdict == name_of(Verdict::unaffected)) item["total"] = last.verdict;  // its 0% was not measured
  for (const HistoryValue& value : series.values) {
    Json each{
        {"point", value.point},
        {"change", value.change.fraction},
        {"interval", &value == &series.values.front() ? Json() : interval_of(value.change.confidence)},
        {"text", ScoreCells(series.unit, style).score(value.score).text + ", " + text_for(value.change)}};
    if (value.open_step)
      each["step"] = {{"tone", "unresolved"}, {"text", "unresolved: " + text_for(*value.open_step)}};
    if (value.step)
      each["step"] = {{"tone", value.step->fraction > 0 ? "slower" : "faster"},
                      {"text", text_for(*value.step)}};
    item["values"].push_back(std::move(each));
  }
  return item;
}

// From which size on a number is shown in which unit: [from, divisor, name], so that axes agree with the
// table.
Json steps_of(const std::string& unit, Style style) {
  Json steps = Json::array();
  for (int exponent = -6; exponent <= 15; ++exponent) {
    const double from = std::pow(10.0, exponent);
    const ShownUnit shown = unit_to_suit(from, unit, style.keeps_time_unit || is_chosen_time_unit(unit));
    if (steps.empty() || steps.back()[2] != shown.name)
      steps.push_back(Json::array({from, shown.divisor, shown.name}));
  }
  return steps;
}

void write_history(std::ostream& out, const History& history, Style style) {
  write_entry(out, "history", {{"paired", history.paired}, {"threshold", default_threshold}});
  for (const HistoryPoint& point : history.points) write_entry(out, "points", point_of(point));
  for (const HistorySeries& series : history.series) write_entry(out, "series", series_of(series, style));
}

}  // namespace

std::string outcome_text(const Comparison& row, Style style) {
  const auto [change, interval] = change_cells(row.change, row.change_confidence, row.unit, style);
  const bool is_said = is_change(row.verdict) && is_large_change(1 + row.change);  // as in "7.4× slower"
  std::vector<std::string> parts{
      change.text, std::string(is_said ? "" : name_of(row.verdict)),
      row.failed_side.empty() ? interval.text : "(" + printable(row.failed_side) + ")"};
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, " "));
}

void write_chart_data(std::ostream& out, std::span<const Result> results, Style style) {
  const std::optional<History> history = history_of(results);
  write_entry(out, "kind", "run");
  std::set<std::string> units;
  for (const Result& result : results) {
    Json item = item_of(result, style);
    if (history) item["when"] = printable(time_and_tags(result));
    write_entry(out, "items", item);
    if (const std::string& unit = result.primary.unit; units.insert(unit).second)
      write_entry(out, "units", Json::array({printable(unit), steps_of(unit, style)}));
  }
  if (history) write_history(out, *history, style);
}

void write_chart_data(std::ostream& out, const ComparisonDocument& report, Style style) {
  write_entry(out, "kind", report.history ? "history" : "comparison");
  if (const std::optional<History>& history = report.history) {
    std::map<std::string, std::vector<Warning>> warnings;  // of the last comparison
    for (const Comparison& row : report.comparisons) warnings[subject_of(row)] = row.warnings;
    for (const auto& [id, metric, unit, values] : history->series) {
      for (std::size_t i = 1; i < values.size(); ++i)
        write_entry(out, "items", item_of(id, metric, unit, {}));
      write_entry(out, "items", item_of(id, metric, unit, warnings[subject_of(id, metric)]));
    }
    write_history(out, *history, style);
  } else {
    for (const Comparison& row : report.comparisons) {
      if (!is_only_counted(row)) write_entry(out, "items", item_of(row, style));
    }
  }
  // Runs that have no row, but may have notes.
  for (const RunId& id : report.added) write_entry(out, "added", item_of(id, "", "", {}));
  for (const Result& result : report.added_results)
    write_entry(out, "added", item_of(result.id, "", "", result.warnings));
  for (const RunId& id : report.removed) write_entry(out, "removed", item_of(id, "", "", {}));
}

}  // namespace benchrun::runner
