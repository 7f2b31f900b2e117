#include <boost/algorithm/string/replace.hpp>
#include <boost/range/algorithm_ext/push_back.hpp>

#include "base/text_values.hpp"
#include "formats/table/parts.hpp"
#include "formats/write/writers.hpp"

namespace benchrun::runner {
namespace {

bool is_number(std::string_view text) { return std::isfinite(as_number<double>(text).value_or(NAN)); }

// Quotes alone do not stop a spreadsheet from running a cell. A leading apostrophe is guarded too, so
// that removing one from every cell that has it gives the original back.
bool needs_apostrophe(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first != std::string::npos &&
         std::string_view("=+-@\t\r\n'").find(text[first]) != std::string::npos && !is_number(text);
}

struct CsvCell {
  CsvCell(double value) : written(exact_text(value)) {}
  CsvCell(std::size_t count) : written(std::to_string(count)) {}
  CsvCell(const char* text) : CsvCell(std::string(text)) {}
  CsvCell(const std::string& text) {
    const std::string cell = boost::replace_all_copy(valid_utf8(text), "\"", "\"\"");
    if (!text.empty()) written = (needs_apostrophe(text) ? "\"'" : "\"") + cell + '"';
  }

  std::string written;
};

using CsvCells = std::vector<CsvCell>;

// A row starts with the run's identity, and has its parameters between the other cells.
struct CsvRow {
  RunId id;
  std::string label;
  CsvCells before, after;
};

void write_csv_rows(std::ostream& out, char separator, const CsvRow& headings,
                    const std::vector<CsvRow>& rows) {
  std::set<std::string> parameters;
  for (const CsvRow& row : rows) {
    for (const auto& [name, value] : row.id.params) parameters.insert(name);
  }
  const auto write_line = [&](CsvCells cells, const CsvRow& row, const auto& cell_of_parameter) {
    boost::push_back(cells, row.before);
    std::ranges::transform(parameters, std::back_inserter(cells), cell_of_parameter);
    boost::push_back(cells, row.after);
    for (const CsvCell& cell : cells) out << cell.written << (&cell == &cells.back() ? '\r' : separator);
    out << '\n';
  };
  write_line({"Benchmark", "Mode", "Threads"}, headings,
             [](const std::string& name) { return "Param: " + name; });
  for (const CsvRow& row : rows) {
    const CsvCells identity{metric_name(row.id, row.label), std::string(name_of(row.id.mode)),
                            static_cast<std::size_t>(row.id.threads)};
    write_line(identity, row, [&row](const std::string& name) {
      const std::string* value = parameter_of(row.id, name);
      CsvCell cell = value != nullptr ? *value : "";
      if (value != nullptr && is_number(*value)) cell.written = *value;
      return cell;
    });
  }
}

std::string warning_ids(const std::vector<Warning>& warnings) {
  std::string ids;
  for (const Warning& warning : warnings) ids += (ids.empty() ? "" : " ") + warning.id;
  return ids;
}

CsvRow csv_row(const Comparison& row, const std::string& verdict) {
  const auto [low, high] = row.change_confidence;
  return {row.id,
          row.metric,
          {verdict, row.change, low, high, row.base_score, row.new_score, row.unit},
          {row.threshold, row.pairs.size(), row.base_id ? to_text(*row.base_id) : "", row.failed_side,
           row.note, warning_ids(row.warnings)}};
}

void write_history(std::ostream& out, const History& history, char separator) {
  std::vector<CsvRow> rows;
  for (const auto& [id, metric, unit, values] : history.series) {
    for (const HistoryValue& value : values) {
      const auto& [hash, subject] = history.points[value.point].commit;
      const auto [low, high] = value.change.confidence;
      const CsvCell step = value.step ? CsvCell(value.step->fraction) : "";
      rows.push_back(
          {id,
           metric,
           {hash, subject, value.verdict, value.change.fraction, low, high, value.score, unit, step}});
    }
  }
  const CsvCells headings{"Commit", "Subject", "Verdict", "Change", "Change Low (99%)", "Change High (99%)",
                          "Score",  "Unit",    "Step"};
  write_csv_rows(out, separator, {.before = headings}, rows);
}

}  // namespace

void write_csv(std::ostream& out, std::span<const Result> results, char separator) {
  // JMH's columns keep their places; ours follow.
  CsvRow headings{.before = {"Samples", "Score", "Score Error (99.9%)", "Unit"},
                  .after = {"Fork Error (99%)", "Label", "Status", "Warnings"}};
  if (has_ratios(results))
    headings.after.insert(headings.after.end(),
                          {"Ratio", "Ratio Low (99%)", "Ratio High (99%)", "Baseline", "Ratio Note"});
  std::vector<CsvRow> rows;
  for (const Result& result : results) {
    const auto add_row = [&](const std::string& label, const Metric& metric, const Ratio& ratio) {
      const auto [low, high] = ratio.confidence;
      CsvCells ours{metric.fork_error,
                    result.label,
                    status_text(result),
                    warning_ids(result.warnings),
                    ratio.value,
                    low,
                    high,
                    ratio.baseline ? to_text(*ratio.baseline) : "",
                    ratio.note};
      ours.resize(headings.after.size(), "");
      rows.push_back({result.id, label, {metric.count, metric.score, metric.error, metric.unit}, ours});
    };
    add_row("", result.primary, result.ratio.value_or(Ratio()));
    for (const auto& [label, metric] : result.secondary) add_row(label, metric, {});
  }
  write_csv_rows(out, separator, headings, rows);
}

void write_csv(std::ostream& out, const ComparisonDocument& report, char separator) {
  if (report.history) return write_history(out, *report.history, separator);
  std::vector<CsvRow> rows;
  for (Comparison row : report.comparisons) {
    boost::push_back(row.warnings, report.warnings);
    rows.push_back(csv_row(row, std::string(name_of(row.verdict))));
  }
  const auto add_finding = [&rows](const char* kind, const RangeChange& found, const std::string& note) {
    Comparison row{.id = found.id, .metric = found.metric, .threshold = not_a_number, .note = note};
    row.change = found.change.fraction;
    row.change_confidence = found.change.confidence;
    rows.push_back(csv_row(row, kind));
  };
  for (const RunId& id : report.added) add_finding("added", {.id = id}, "");
  for (const RunId& id : report.removed) add_finding("removed", {.id = id}, "");
  for (const std::string& text : changed_function_texts(report, true)) add_finding("changed", {}, text);
  for (const std::string& text : changed_function_texts(report, false))
    add_finding("changed, not run", {}, text);
  const Bisection search = report.bisection.value_or(Bisection());
  for (const auto& found : search.culprits)
    add_finding("culprit", found, found.from.hash + ".." + found.to.hash);
  for (const auto& found : search.gradual)
    add_finding("gradual", found, found.from.hash + ".." + found.to.hash);
  const CsvRow headings{.before = {"Verdict", "Change", "Change Low (99%)", "Change High (99%)", "Base Score",
                                   "New Score", "Unit"},
                        .after = {"Threshold", "Pairs", "Base", "Failed Side", "Note", "Warnings"}};
  write_csv_rows(out, separator, headings, rows);
}

}  // namespace benchrun::runner
