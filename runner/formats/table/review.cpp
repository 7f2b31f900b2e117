// What the reviewer of a change reads first.
#include "analysis/checks.hpp"
#include "analysis/warnings.hpp"
#include "formats/table/parts.hpp"
#include "verdict/judge.hpp"

namespace benchrun::runner {

bool is_worse(const Comparison& row) {
  return row.verdict == Verdict::slower || (row.memory && row.memory->change > 0) ||
         (new_side_failed(row) && !row.is_set_aside) || has_warning(row.warnings, warning_id::limit_exceeded);
}

CodePlace place_to_blame(const Comparison& row, const ComparisonDocument& report) {
  if (row.explanation && row.verdict == Verdict::slower) {
    for (const FunctionChange& function : row.explanation->functions) {
      if (function.change > 0 && !function.file.empty()) return {function.name, function.file, function.line};
    }
  }
  if (row.memory && row.memory->change > 0 && !row.memory->place.function.empty()) return row.memory->place;
  // Where it runs only one function that has changed, that is the cause.
  std::vector<CodePlace> changed;
  for (const ChangedFunction& function :
       report.changed ? report.changed->list : std::span<const ChangedFunction>()) {
    if (std::ranges::any_of(function.runs, [&row](const auto& run) { return runs_as(run, row.id); }))
      changed.push_back({function.name, function.file, function.line});
  }
  return changed.size() == 1 ? changed.front() : CodePlace();
}

std::string regression_text(const Comparison& row, const ComparisonDocument& report) {
  std::string text = fmt::format("{}: {}", subject_of(row), name_of(row.verdict));
  if (row.verdict == Verdict::slower) text += " by " + to_text(Change{row.change, row.change_confidence});
  const CodePlace place = place_to_blame(row, report);
  if (row.verdict == Verdict::slower && !place.function.empty())
    text += " in " + place.function +
            (place.file.empty() ? "" : fmt::format(" at {}:{}", place.file, place.line));
  for (const Warning& warning : row.warnings) {
    if (warning.id == warning_id::limit_exceeded) text += "; " + first_line_of(warning.message);
  }
  return row.note.empty() ? text : text + "; " + row.note;
}

bool was_not_checked(const Comparison& row) {
  return is_unchecked(row) || row.is_set_aside || row.verdict == Verdict::skipped ||
         row.failed_side == "base";
}

void add_review(Table& table, const ComparisonDocument& report) {
  constexpr std::size_t most_listed = 50;
  const int status = exit_status_of(report).code;
  table.answer = fmt::format("{}: {}",
                             status == exit_status::ok          ? "Passed"
                             : status == exit_status::bad_input ? "Not checked"
                                                                : "Failed",
                             table.summary);
  std::vector<std::string> weaker, worse, unchecked;
  for (const Warning& warning : report.warnings) {
    if (warning.id == warning_id::weaker_check) weaker.push_back(first_line_of(warning.message));
  }
  for (const Comparison& row : report.comparisons) {
    if (is_worse(row)) worse.push_back(regression_text(row, report));
    if (was_not_checked(row)) unchecked.push_back(subject_of(row) + ": " + row.note);
  }
  add_list(table.lead, "This check differs from the base's", Tone::doubtful, std::move(weaker), most_listed);
  add_list(table.lead, "Regressions", Tone::bad, std::move(worse), most_listed);
  if (std::vector<std::string> trailers = trailers_to_pass(report); !trailers.empty()) {
    trailers.resize(std::min(trailers.size(), most_listed));
    Note& note = table.lead.emplace_back(
        Note{.heading = "If that is intended, end a commit's message with this, and give the reason"});
    for (const std::string& trailer : trailers) note.verbatim.push_back(printable(trailer));
  }
  add_list(table.lead, "Not checked", Tone::doubtful, std::move(unchecked), most_listed);
  add_list(table.lead, "Changed functions that " + unrun_text(report), Tone::doubtful,
           changed_function_texts(report, false), 20);
}

}  // namespace benchrun::runner
