#include <boost/algorithm/string/replace.hpp>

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

std::string csv_cell(std::string_view text) {
  const std::string cell = boost::replace_all_copy(valid_utf8(text), "\"", "\"\"");
  return text.empty() ? "" : (needs_apostrophe(text) ? "\"'" : "\"") + cell + '"';
}

std::string csv_cell(double value) { return exact_text(value); }
std::string csv_cell(const std::optional<Change>& step) { return step ? exact_text(step->fraction) : ""; }
std::string csv_cell(std::integral auto count) { return std::to_string(count); }

std::string csv_cell(const std::vector<Warning>& warnings) {
  return csv_cell(fmt::format("{}", fmt::join(each_of(warnings, &Warning::id), " ")));
}

// Every row starts with the identity of a run, and has a column for each parameter of any row.
class CsvTable {
 public:
  template <class... Values>
  void add(const RunId& id, const std::string& label, const Values&... values) {
    for (const auto& [name, value] : id.params) parameters_.insert(name);
    rows_.push_back({id,
                     {csv_cell(metric_name(id, label)), csv_cell(name_of(id.mode)), csv_cell(id.threads),
                      csv_cell(values)...}});
  }

  // The parameters come between the two lists of headings. Cells that have no heading are left out.
  void write(std::ostream& out, char separator, const std::string& before, const std::string& after) const {
    std::vector<std::string> headings = split("Benchmark,Mode,Threads," + before, ',');
    const std::ptrdiff_t first_parameter = std::ssize(headings);
    for (const std::string& name : parameters_) headings.push_back("Param: " + name);
    std::ranges::remove_copy(split(after, ','), std::back_inserter(headings), "");
    const auto write_line = [&](const std::vector<std::string>& cells) {
      for (std::size_t i = 0; i < headings.size(); ++i)
        out << cells.at(i) << (i + 1 < headings.size() ? separator : '\r');
      out << '\n';
    };
    write_line(each_of(headings, [](const std::string& heading) { return csv_cell(heading); }));
    for (auto [id, cells] : rows_) {
      auto place = cells.begin() + first_parameter;
      for (const std::string& name : parameters_) {
        const std::string* value = parameter_of(id, name);
        place = cells.insert(place, value == nullptr    ? ""
                                    : is_number(*value) ? *value
                                                        : csv_cell(*value)) +
                1;
      }
      write_line(cells);
    }
  }

 private:
  std::set<std::string> parameters_;
  std::vector<std::pair<RunId, std::vector<std::string>>> rows_;
};

void write_history(std::ostream& out, const History& history, char separator) {
  CsvTable table;
  for (const HistorySeries& series : history.series) {
    for (const HistoryValue& value : series.values) {
      const Commit& commit = history.points[value.point].commit;
      const auto [low, high] = value.change.confidence;
      table.add(series.id, series.metric, commit.hash, commit.subject, value.verdict, value.change.fraction,
                low, high, value.score, series.unit, value.step);
    }
  }
  table.write(out, separator,
              "Commit,Subject,Verdict,Change,Change Low (99%),Change High (99%),Score,Unit,Step", "");
}

}  // namespace

void write_csv(std::ostream& out, std::span<const Result> results, char separator) {
  CsvTable table;
  for (const Result& result : results) {
    const auto add = [&](const std::string& label, const Metric& metric, const Ratio& ratio) {
      table.add(result.id, label, metric.count, metric.score, metric.error, metric.unit, metric.fork_error,
                result.label, status_text(result), result.warnings, ratio.value, ratio.confidence[0],
                ratio.confidence[1], ratio.baseline ? to_text(*ratio.baseline) : "", ratio.note);
    };
    add("", result.primary, result.ratio.value_or(Ratio()));
    for (const auto& [label, metric] : result.secondary) add(label, metric, {});
  }
  // JMH's columns keep their places; ours follow.
  std::string ours = "Fork Error (99%),Label,Status,Warnings";
  if (has_ratios(results)) ours += ",Ratio,Ratio Low (99%),Ratio High (99%),Baseline,Ratio Note";
  table.write(out, separator, "Samples,Score,Score Error (99.9%),Unit", ours);
}

void write_csv(std::ostream& out, const ComparisonDocument& report, char separator) {
  if (report.history) return write_history(out, *report.history, separator);
  CsvTable table;
  const auto add = [&table](std::string_view verdict, const Comparison& row) {
    table.add(row.id, row.metric, verdict, row.change, row.change_confidence[0], row.change_confidence[1],
              row.base_score, row.new_score, row.unit, row.threshold, row.pairs.size(),
              row.base_id ? to_text(*row.base_id) : "", row.failed_side, row.note, row.warnings);
  };
  for (Comparison row : report.comparisons) {
    row.warnings.insert(row.warnings.end(), report.warnings.begin(), report.warnings.end());
    add(name_of(row.verdict), row);
  }
  for (const RunId& id : report.added) add("added", {.id = id, .threshold = not_a_number});
  for (const RunId& id : report.removed) add("removed", {.id = id, .threshold = not_a_number});
  for (const bool are_run : {true, false}) {
    for (const std::string& text : changed_function_texts(report, are_run))
      add(are_run ? "changed" : "changed, not run", {.threshold = not_a_number, .note = text});
  }
  const auto add_finding = [&add](std::string_view kind, const RangeChange& found) {
    Comparison row{
        .id = found.id, .metric = found.metric, .change = found.change.fraction, .threshold = not_a_number};
    row.change_confidence = found.change.confidence;
    row.note = found.from.hash + ".." + found.to.hash;
    add(kind, row);
  };
  const Bisection search = report.bisection.value_or(Bisection());
  for (const RangeChange& found : search.culprits) add_finding("culprit", found);
  for (const RangeChange& found : search.gradual) add_finding("gradual", found);
  table.write(out, separator, "Verdict,Change,Change Low (99%),Change High (99%),Base Score,New Score,Unit",
              "Threshold,Pairs,Base,Failed Side,Note,Warnings");
}

}  // namespace benchrun::runner
