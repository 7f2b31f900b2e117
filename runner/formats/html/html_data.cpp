#include "formats/html/html_data.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <ostream>

#include "analysis/summary.hpp"
#include "base/text_values.hpp"
#include "formats/table/parts.hpp"
#include "formats/write/json_output.hpp"

namespace benchrun::runner {
namespace {

using Json = OrderedJson;

Json item_of(const RunId& id, const std::string& label, const std::string& unit,
             const std::vector<Warning>& warnings) {
  Json findings = Json::array();
  for (const auto& [kind, message] : warnings)
    findings.push_back(printable(kind + ": " + message.substr(0, message.find('\n'))));
  Json params = Json::array();
  for (const auto& [name, value] : id.params)
    params.push_back(Json::array({printable(name), printable(value)}));
  return {{"name", printable(metric_name(id, label))},
          {"params", std::move(params)},
          {"mode", name_of(id.mode)},
          {"threads", id.threads},
          {"unit", printable(unit)},
          {"warnings", std::move(findings)}};
}

// Histograms are far too large for a page, and a trace needs only their means.
std::vector<std::vector<double>> iteration_scores(const Metric& metric) {
  std::vector<std::vector<double>> forks = metric.raw;
  for (const auto& fork : metric.histograms) {
    std::vector<double>& scores = forks.emplace_back();
    for (const Bins& bins : fork) {
      const std::vector<double> mean = fork_means({.histograms = {{bins}}});
      scores.push_back(mean.empty() ? not_a_number : mean.front());
    }
  }
  return forks;
}

Json item_of(const Result& result) {
  const Metric& metric = result.primary;
  Json item = item_of(result.id, "", metric.unit, result.warnings);
  item["score"] = metric.score;
  item["error"] = metric.error;
  item["forkError"] = metric.fork_error;
  item["status"] = result.failure ? "failed" : result.skip_reason ? "skipped" : "";
  item["warmups"] = result.warmup_scores;
  item["forks"] = iteration_scores(metric);
  if (result.id.mode == Mode::sample) {
    item["samples"] = metric.count;
    for (std::size_t i = 0; i < percentile_ranks.size(); ++i) {
      item["percentiles"].push_back(Json::array({percentile_ranks[i], metric.percentiles[i]}));
    }
  }
  return item;
}

Json item_of(const Comparison& row) {
  Json item = item_of(row.id, row.metric, row.unit, row.warnings);
  item["verdict"] = name_of(row.verdict);
  item["change"] = row.change;
  item["interval"] = Json::array({json_real(row.change_confidence[0]), json_real(row.change_confidence[1])});
  item["threshold"] = row.threshold;
  item["pairs"] = Json::array();
  for (const PairReading& pair : row.pairs) {
    item["pairs"].push_back(Json::array({pair.median_log_ratio, pair.total_log_ratio}));
  }
  return item;
}

template <typename Rows>
void write_items(std::ostream& out, std::string_view kind, const Rows& rows) {
  out << R"({"kind":")" << kind << R"(","items":[)";
  const char* between = "\n";
  for (const auto& row : rows) {
    out << std::exchange(between, ",\n") << boost::replace_all_copy(item_of(row).dump(), "<", "\\u003c");
  }
  out << "]}";
}

}  // namespace

void write_chart_data(std::ostream& out, std::span<const Result> results) {
  write_items(out, "run", results);
}

void write_chart_data(std::ostream& out, const ComparisonDocument& report) {
  write_items(out, "comparison", report.comparisons);
}

}  // namespace benchrun::runner
