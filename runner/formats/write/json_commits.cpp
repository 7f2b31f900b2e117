#include "formats/write/json_commits.hpp"

namespace benchrun::runner {
namespace {

using Json = OrderedJson;

template <class Item>
Json list_of(const std::vector<Item>& items, Json (*json_of)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Json of_commit(const Commit& commit) { return {{"commit", commit.hash}, {"subject", commit.subject}}; }

Json of_change(const Change& change) {
  return {
      {"change", json_real(change.fraction)},
      {"changeConfidence", Json::array({json_real(change.confidence[0]), json_real(change.confidence[1])})}};
}

Json of_row(const RunId& id, const std::string& metric) {
  Json json{{"benchmark", id.name},
            {"params", Json::object()},
            {"mode", name_of(id.mode)},
            {"threads", id.threads}};
  for (const auto& [name, value] : id.params) json["params"][name] = value;
  if (!metric.empty()) json["metric"] = metric;
  return json;
}

Json of_range(const RangeChange& found) {
  Json json = of_commit(found.to);
  json["since"] = found.from.hash;
  json.update(of_row(found.id, found.metric));
  json.update(of_change(found.change));
  if (!found.untested.empty()) json["untested"] = list_of(found.untested, of_commit);
  return json;
}

Json of_point(const HistoryPoint& point) {
  Json json = of_commit(point.commit);
  json["commits"] = point.commits;
  if (!point.fault.empty()) json["fault"] = point.fault;
  return json;
}

Json of_value(const HistoryValue& value) {
  Json json{{"point", value.point}, {"score", json_real(value.score)}, {"verdict", value.verdict}};
  json.update(of_change(value.change));
  if (value.step) json["step"] = of_change(*value.step);
  if (value.open_step) json["unresolvedStep"] = of_change(*value.open_step);
  return json;
}

Json of_series(const HistorySeries& series) {
  Json json = of_row(series.id, series.metric);
  json["scoreUnit"] = series.unit;
  json["values"] = list_of(series.values, of_value);
  return json;
}

}  // namespace

void add_keys(Json& document, const Bisection& bisection, bool is_finished) {
  if (is_finished) document["outcome"] = bisection.outcome();
  document["culprits"] = list_of(bisection.culprits, of_range);
  document["gradual"] = list_of(bisection.gradual, of_range);
  document["unresolvedRanges"] = list_of(bisection.unresolved, of_range);
  document["skippedCommits"] = list_of(bisection.skipped, of_commit);
  document["builds"] = bisection.builds;
}

void add_keys(Json& document, const History& history) {
  document["history"] = {{"points", list_of(history.points, of_point)},
                         {"series", list_of(history.series, of_series)}};
}

}  // namespace benchrun::runner
