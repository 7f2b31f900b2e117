// The data of the page's charts.
#include <boost/algorithm/string/replace.hpp>

#include "analysis/summary.hpp"
#include "analysis/unpaired.hpp"
#include "base/text.hpp"
#include "base/text_values.hpp"
#include "formats/json/record.hpp"
#include "formats/table/parts.hpp"
#include "formats/write/writers.hpp"
#include "model/arguments.hpp"
#include "model/result.hpp"

namespace benchrun::runner {
namespace {

std::string text_of(const Json& json) { return boost::replace_all_copy(json.dump(), "<", "\\u003c"); }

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
  NamedValues findings;
  for (const auto& [kind, message] : warnings) findings.emplace_back(kind, first_line_of(message));
  const RunId family = in_family(id);
  return {{"subject", printable(subject_of(id, metric))},
          {"name", printable(metric_name(id, metric))},
          {"params", pairs_of(id.params)},
          {"family", printable(family.name)},
          {"variables", pairs_of(family.params)},
          {"mode", name_of(id.mode)},
          {"threads", id.threads},
          {"unit", printable(unit)},
          {"warnings", pairs_of(findings)}};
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
  item["score"] = metric.score;
  item["text"] = ScoreCells(metric.unit, style).score(metric.score).text;
  item["error"] = metric.error;
  item["forkError"] = metric.fork_error;
  item["status"] = result.failure ? "failed" : result.skip_reason ? "skipped" : "";
  item["warmups"] = result.warmup_scores;
  item["forks"] = iteration_scores(metric);  // histograms are far too large for a page
  if (result.id.mode == Mode::sample) {
    item["samples"] = metric.count;
    for (std::size_t i = 0; i < percentile_ranks.size(); ++i) {
      item["percentiles"].push_back(Json::array({percentile_ranks[i], metric.percentiles[i]}));
    }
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
  const auto [change, interval] = change_cells(row.change, row.change_confidence, row.unit, style);
  item["isMetric"] = !row.metric.empty();
  item["verdict"] = name_of(row.verdict);
  item["change"] = row.change;
  item["text"] = change.text;
  item["interval"] = interval_of(row.change_confidence);
  item["intervalText"] = interval.text;
  item["threshold"] = row.threshold;
  item["pairs"] = Json::array();
  for (const PairReading& pair : row.pairs) {
    item["pairs"].push_back(Json::array({pair.median_log_ratio, pair.total_log_ratio}));
  }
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
  item["total"] = std::isnan(series.values.back().change.fraction)
                      ? ""
                      : text_for(series.values.back().change) + " in all";
  for (const HistoryValue& value : series.values) {
    Json each{
        {"point", value.point},
        {"change", value.change.fraction},
        {"interval", &value == &series.values.front() ? Json() : interval_of(value.change.confidence)},
        {"text", ScoreCells(series.unit, style).score(value.score).text + ", " + text_for(value.change)}};
    if (value.step) {
      each["step"] = {{"tone", value.step->fraction > 0 ? "slower" : "faster"},
                      {"text", text_for(*value.step)}};
    } else if (value.open_step) {
      each["step"] = {{"tone", "unresolved"}, {"text", "unresolved: " + text_for(*value.open_step)}};
    }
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

// Writes one item at a time, so that a large page needs little memory.
class DataWriter {
 public:
  DataWriter(std::ostream& out, std::string_view kind) : out_(out) {
    out << R"({"kind":")" << kind << R"(","items":[)";
  }

  void add(const Json& item) { out_ << std::exchange(separator_, ",\n") << text_of(item); }

  void finish(const Json& units, const Json& others, const std::optional<History>& history, Style style) {
    out_ << "],\n\"units\":" << text_of(units) << ",\n\"others\":" << text_of(others);
    if (history) {
      Json points = Json::array();
      for (const HistoryPoint& point : history->points) points.push_back(point_of(point));
      out_ << fmt::format(R"(,"history":{{"paired":{},"threshold":{},"points":{},"series":[)",
                          history->paired, default_threshold, text_of(points));
      separator_ = "\n";
      for (const HistorySeries& series : history->series) add(series_of(series, style));
      out_ << "]}";
    }
    out_ << '}';
  }

 private:
  std::ostream& out_;
  const char* separator_ = "\n";
};

// Runs that have no row, but may have notes.
Json others_of(const ComparisonDocument& report) {
  Json others = Json::array();
  const auto add = [&others](const RunId& id, const char* kind, const std::vector<Warning>& warnings) {
    others.push_back(item_of(id, "", "", warnings));
    others.back()["kind"] = kind;
  };
  for (const RunId& id : report.added) add(id, "added", {});
  for (const Result& result : report.added_results) add(result.id, "added", result.warnings);
  for (const RunId& id : report.removed) add(id, "removed", {});
  return others;
}

}  // namespace

void write_chart_data(std::ostream& out, std::span<const Result> results,
                      const std::optional<History>& history, Style style) {
  DataWriter data(out, "run");
  std::set<std::string> units;
  for (const Result& result : results) {
    Json item = item_of(result, style);
    if (history) item["when"] = printable(time_and_tags(result));
    data.add(item);
    units.insert(result.primary.unit);
  }
  Json steps = Json::array();
  for (const std::string& unit : units)
    steps.push_back(Json::array({printable(unit), steps_of(unit, style)}));
  data.finish(steps, Json::array(), history, style);
}

void write_chart_data(std::ostream& out, const ComparisonDocument& report,
                      const std::optional<History>& history, Style style) {
  DataWriter data(out, history ? "history" : "comparison");
  if (history) {
    std::map<std::string, std::vector<Warning>> warnings;  // of the last comparison
    for (const Comparison& row : report.comparisons) warnings[subject_of(row)] = row.warnings;
    for (const HistorySeries& series : history->series) {
      const std::vector<Warning> none;
      const std::vector<Warning>& last = warnings[subject_of(series.id, series.metric)];
      for (const HistoryValue& value : series.values)
        data.add(
            item_of(series.id, series.metric, series.unit, &value == &series.values.back() ? last : none));
    }
  } else {
    for (const Comparison& row : report.comparisons) {
      if (!is_only_counted(row)) data.add(item_of(row, style));
    }
  }
  data.finish(Json::array(), others_of(report), history, style);
}

}  // namespace benchrun::runner
