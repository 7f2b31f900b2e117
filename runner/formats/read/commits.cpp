#include "formats/read/parts.hpp"

namespace benchrun::runner {
namespace {

constexpr std::int64_t most_commits = 1'000'000'000;

Commit read_commit(const Field& field) { return {field["commit"].text(), field["subject"].text()}; }

Change read_change(const Field& field) {
  return {field["change"].real(), read_interval(field["changeConfidence"])};
}

std::optional<Change> read_step(const Field& field) {
  return field ? std::optional(read_change(field)) : std::nullopt;
}

RangeChange read_range(const Field& field) {
  return {{field["since"].text(), ""}, read_commit(field), read_run_id(field),
          field["metric"].text(),      read_change(field), field["untested"].list(read_commit)};
}

HistoryPoint read_point(const Field& field) {
  const Commit commit = read_commit(field);
  return {to_text(commit), commit, static_cast<std::size_t>(field["commits"].whole(1, most_commits, 1)),
          field["fault"].text()};
}

}  // namespace

std::optional<Bisection> read_bisection(const Field& root) {
  if (!root["culprits"]) return std::nullopt;
  return Bisection{root["culprits"].list(read_range), root["gradual"].list(read_range),
                   root["unresolvedRanges"].list(read_range), root["skippedCommits"].list(read_commit),
                   static_cast<std::size_t>(root["builds"].whole(0, most_commits))};
}

std::optional<History> read_history(const Field& field) {
  if (!field) return std::nullopt;
  History history{.points = field["points"].list(read_point)};
  if (history.points.empty()) field.refuse("has no points");
  const auto read_value = [last = static_cast<std::int64_t>(history.points.size()) - 1](const Field& value) {
    return HistoryValue{static_cast<std::size_t>(value["point"].whole(0, last)),
                        value["score"].real(),
                        read_change(value),
                        value["verdict"].text(),
                        read_step(value["step"]),
                        read_step(value["unresolvedStep"])};
  };
  history.series = field["series"].list([&read_value](const Field& each) {
    HistorySeries series{read_run_id(each), each["metric"].text(), each["scoreUnit"].text(),
                         each["values"].list(read_value)};
    if (series.values.empty()) each.refuse("has no values");
    return series;
  });
  return history;
}

}  // namespace benchrun::runner
