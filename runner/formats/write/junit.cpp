#include "analysis/checks.hpp"
#include "formats/write/writers.hpp"

// A test case for each row, which fails where that row alone would make the command fail.
namespace benchrun::runner {
namespace {

std::string xml(std::string_view text) { return markup_text(printable(text)); }

std::string ratio_finding(const Result& result) {
  if (!result.ratio) return "";
  const auto& [baseline, value, ends, note, pairs, not_paired] = *result.ratio;
  if (baseline == result.id) return "; baseline";
  std::string text;
  if (baseline && !std::isnan(value)) {
    text = "; ratio " + digits_text(value);
    if (!std::isnan(ends[0])) text += fmt::format(" [{}, {}]", digits_text(ends[0]), digits_text(ends[1]));
    text += fmt::format(" to {}: {}", to_text(*baseline), ratio_in_words(result));
  }
  return note.empty() ? text : text + "; " + note;
}

class TestSuite {
 public:
  void add(const std::string& name, const std::string& finding, const ExitStatus& status, bool is_skipped,
           const std::vector<Warning>& warnings = {}) {
    ++tests_;
    cases_ << "    <testcase classname=\"benchrun\" name=\"" << xml(name) << "\">\n";
    std::string message = finding;
    for (const std::string& reason : status.reasons) message += (message.empty() ? "" : "; ") + reason;
    const bool is_failure = status.code == exit_status::regression;
    if (status.code != exit_status::ok) {
      ++(is_failure ? failures_ : errors_);
      cases_ << fmt::format("      <{0} message=\"{1}\">{1}</{0}>\n", is_failure ? "failure" : "error",
                            xml(message));
    } else if (is_skipped) {
      ++skipped_;
      cases_ << "      <skipped message=\"" << xml(message) << "\"/>\n";
    }
    cases_ << "      <system-out>" << xml(message);
    for (const Warning& warning : warnings)
      cases_ << '\n' << xml(warning.id + ": " + first_line_of(warning.message));
    cases_ << "</system-out>\n    </testcase>\n";
  }

  void add(Result result, const Criteria& criteria, const char* prefix = "") {
    result.criteria = criteria;
    result.limits.clear();  // whether one matches anything is a question about all rows
    const std::string status = status_text(result);
    add(to_text(result.id),
        prefix + (status.empty() ? score_text(result.primary.score) + " " + result.primary.unit : status) +
            ratio_finding(result),
        exit_status_of(RunDocument{result}), result.skip_reason.has_value(), result.warnings);
  }

  // What concerns no single row must show too.
  void write(std::ostream& out, const ExitStatus& whole, const std::string& remarks = {}) {
    if (whole.code == exit_status::bad_input || (whole.code != exit_status::ok && failures_ + errors_ == 0))
      add("all benchmarks", "", whole, false);
    const std::string counts =
        fmt::format(R"(name="benchrun" tests="{}" failures="{}" errors="{}")", tests_, failures_, errors_);
    out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites " << counts << ">\n  <testsuite "
        << counts << " skipped=\"" << skipped_ << "\">\n"
        << cases_.str() << remarks << "  </testsuite>\n</testsuites>\n";
  }

 private:
  std::ostringstream cases_;
  std::size_t tests_ = 0, failures_ = 0, errors_ = 0, skipped_ = 0;
};

}  // namespace

void write_junit(std::ostream& out, std::span<const Result> results, Style) {
  TestSuite suite;
  for (const Result& result : results) suite.add(result, result.criteria);
  suite.write(out, exit_status_of(RunDocument(results.begin(), results.end())));
}

void write_junit(std::ostream& out, const ComparisonDocument& report, Style) {
  TestSuite suite;
  for (const Comparison& row : report.comparisons) {
    ComparisonDocument alone{.comparisons = {row}, .criteria = report.criteria};
    if (!report.new_side.plugins.empty()) alone.new_side.plugins = {report.new_side.plugins.front()};
    alone.comparisons.front().limits.clear();
    if (row.is_set_aside && !report.criteria.strict) alone.comparisons.clear();
    std::string finding(name_of(row.verdict));
    for (const std::string& part : {change_text(row.change), interval_text(row.change_confidence), row.note})
      finding += part.empty() ? "" : " " + part;
    for (const RangeChange& culprit :
         report.bisection ? report.bisection->culprits : std::vector<RangeChange>()) {
      if (culprit.id == row.id && culprit.metric == row.metric) finding += "; from " + to_text(culprit.to);
    }
    const bool has_no_verdict = row.verdict == Verdict::skipped || row.verdict == Verdict::unresolved ||
                                row.verdict == Verdict::failed || is_only_counted(row);
    suite.add(subject_of(row), finding, exit_status_of(alone), has_no_verdict, row.warnings);
  }
  for (const Result& result : report.added_results) suite.add(result, report.criteria, "added: ");
  for (const RunId& id : report.removed)
    suite.add(to_text(id), "removed",
              exit_status_of(ComparisonDocument{.removed = {id}, .criteria = report.criteria}), true);
  std::string remarks;
  for (const std::string& text : changed_function_texts(report, true)) remarks += xml(text) + '\n';
  for (const std::string& text : changed_function_texts(report, false))
    remarks += xml(text + ", which " + unrun_text(report)) + '\n';
  suite.write(out, exit_status_of(report),
              remarks.empty() ? "" : "    <system-out>Changed functions:\n" + remarks + "</system-out>\n");
}

}  // namespace benchrun::runner
