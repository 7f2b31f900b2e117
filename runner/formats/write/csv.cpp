#include <boost/algorithm/string/replace.hpp>

#include "base/text.hpp"
#include "base/text_values.hpp"
#include "formats/table/parts.hpp"
#include "formats/write/writers.hpp"

namespace benchrun::runner {
namespace {

bool is_number(std::string_view text) {
  return std::isfinite(as_number<double>(text).value_or(not_a_number));
}

// Quotes alone do not stop a spreadsheet from running a cell. A leading apostrophe is guarded too, so
// that removing one from every cell that has it gives the original back.
bool needs_apostrophe(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first != std::string::npos &&
         std::string_view("=+-@\t\r\n'").find(text[first]) != std::string::npos && !is_number(text);
}

class CsvWriter {
 public:
  CsvWriter(std::ostream& out, char separator) : out_(out), separator_(separator) {}

  void include(const RunId& id) {
    for (const auto& parameter : id.params) parameters_.insert(parameter.first);
  }

  CsvWriter& text(std::string_view value) {
    if (value.empty()) return bare("");
    const std::string cell = boost::replace_all_copy(valid_utf8(value), "\"", "\"\"");
    return bare((needs_apostrophe(value) ? "\"'" : "\"") + cell + '"');
  }

  CsvWriter& real(double value) { return bare(exact_text(value)); }
  CsvWriter& count(std::uint64_t value) { return bare(std::to_string(value)); }

  CsvWriter& identity(const RunId& id, const std::string& label) {
    return text(metric_name(id, label)).text(name_of(id.mode)).count(id.threads);
  }

  CsvWriter& parameters(const RunId& id) {
    for (const auto& name : parameters_) {
      const std::string* found = parameter_of(id, name);
      const std::string_view value = found != nullptr ? *found : std::string_view();
      is_number(value) ? bare(value) : text(value);
    }
    return *this;
  }

  CsvWriter& warnings(const std::vector<Warning>& list) {
    std::string ids;
    for (const Warning& warning : list) ids += (ids.empty() ? "" : " ") + warning.id;
    return text(ids);
  }

  void header(std::initializer_list<const char*> before, const std::vector<const char*>& after) {
    text("Benchmark").text("Mode").text("Threads");
    for (const char* heading : before) text(heading);
    for (const auto& name : parameters_) text("Param: " + name);
    for (const char* heading : after) text(heading);
    end_row();
  }

  void end_row() {
    out_ << "\r\n";
    in_row_ = false;
  }

 private:
  CsvWriter& bare(std::string_view cell) {
    if (std::exchange(in_row_, true)) out_ << separator_;
    out_ << cell;
    return *this;
  }

  std::ostream& out_;
  char separator_;
  std::set<std::string> parameters_;
  bool in_row_ = false;
};

void write_comparison_row(CsvWriter& csv, const Comparison& row, std::string_view verdict) {
  csv.identity(row.id, row.metric).text(verdict).real(row.change);
  csv.real(row.change_confidence[0]).real(row.change_confidence[1]);
  csv.real(row.base_score).real(row.new_score).text(row.unit).parameters(row.id);
  csv.real(row.threshold).count(row.pairs.size()).text(row.base_id ? to_text(*row.base_id) : "");
  csv.text(row.failed_side).text(row.note).warnings(row.warnings).end_row();
}

void write_ratio(CsvWriter& csv, const Ratio& ratio) {
  csv.real(ratio.value).real(ratio.confidence[0]).real(ratio.confidence[1]);
  csv.text(ratio.baseline ? to_text(*ratio.baseline) : "").text(ratio.note);
}

void write_history(CsvWriter& csv, const History& history) {
  for (const HistorySeries& series : history.series) csv.include(series.id);
  csv.header({"Commit", "Subject", "Verdict", "Change", "Change Low (99%)", "Change High (99%)", "Score",
              "Unit", "Step"},
             {});
  for (const HistorySeries& series : history.series) {
    for (const HistoryValue& value : series.values) {
      const Commit& commit = history.points[value.point].commit;
      csv.identity(series.id, series.metric).text(commit.hash).text(commit.subject).text(value.verdict);
      csv.real(value.change.fraction).real(value.change.confidence[0]).real(value.change.confidence[1]);
      csv.real(value.score).text(series.unit);
      (value.step ? csv.real(value.step->fraction) : csv.text("")).parameters(series.id).end_row();
    }
  }
}

}  // namespace

void write_csv(std::ostream& out, std::span<const Result> results, char separator) {
  CsvWriter csv(out, separator);
  for (const Result& result : results) csv.include(result.id);
  // JMH's columns keep their places; ours follow.
  std::vector<const char*> ours{"Fork Error (99%)", "Label", "Status", "Warnings"};
  const bool with_ratios = has_ratios(results);
  if (with_ratios)
    ours.insert(ours.end(), {"Ratio", "Ratio Low (99%)", "Ratio High (99%)", "Baseline", "Ratio Note"});
  csv.header({"Samples", "Score", "Score Error (99.9%)", "Unit"}, ours);
  for (const Result& result : results) {
    const auto write_row = [&](const std::string& label, const Metric& metric) {
      csv.identity(result.id, label).count(metric.count).real(metric.score).real(metric.error);
      csv.text(metric.unit).parameters(result.id).real(metric.fork_error);
      csv.text(result.label).text(status_text(result)).warnings(result.warnings);
      if (with_ratios) write_ratio(csv, label.empty() ? result.ratio.value_or(Ratio()) : Ratio());
      csv.end_row();
    };
    write_row("", result.primary);
    for (const auto& [label, metric] : result.secondary) write_row(label, metric);
  }
}

void write_csv(std::ostream& out, const ComparisonDocument& report, char separator) {
  CsvWriter csv(out, separator);
  if (report.history) return write_history(csv, *report.history);
  for (const Comparison& row : report.comparisons) csv.include(row.id);
  for (const RunId& id : report.added) csv.include(id);
  for (const RunId& id : report.removed) csv.include(id);
  csv.header(
      {"Verdict", "Change", "Change Low (99%)", "Change High (99%)", "Base Score", "New Score", "Unit"},
      {"Threshold", "Pairs", "Base", "Failed Side", "Note", "Warnings"});
  for (Comparison row : report.comparisons) {
    row.warnings.insert(row.warnings.end(), report.warnings.begin(), report.warnings.end());
    write_comparison_row(csv, row, name_of(row.verdict));
  }
  for (const RunId& id : report.added)
    write_comparison_row(csv, {.id = id, .threshold = not_a_number}, "added");
  for (const RunId& id : report.removed)
    write_comparison_row(csv, {.id = id, .threshold = not_a_number}, "removed");
  for (const bool are_run : {true, false}) {
    for (const std::string& text : changed_function_texts(report, are_run))
      write_comparison_row(csv, {.threshold = not_a_number, .note = text},
                           are_run ? "changed" : "changed, not run");
  }
  if (!report.bisection) return;
  const auto write_finding = [&csv](const RangeChange& found, std::string_view kind) {
    const Comparison row{.id = found.id,
                         .metric = found.metric,
                         .change = found.change.fraction,
                         .change_confidence = found.change.confidence,
                         .threshold = not_a_number,
                         .note = found.from.hash + ".." + found.to.hash};
    write_comparison_row(csv, row, kind);
  };
  for (const RangeChange& found : report.bisection->culprits) write_finding(found, "culprit");
  for (const RangeChange& found : report.bisection->gradual) write_finding(found, "gradual");
}

}  // namespace benchrun::runner
