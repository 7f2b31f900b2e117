#include "formats/table/parts.hpp"

namespace benchrun::runner {
namespace {

// Three numbers, then a name.
using Line = std::array<std::string, 4>;

template <class Text>
Line line_of(double base, double candidate, const Text& text, const std::string& name) {
  return {(candidate < base ? "-" : "+") + text(std::abs(candidate - base)), text(base), text(candidate),
          printable(name)};
}

void add_function(std::vector<Line>& lines, const FunctionChange& function, double scale_ns) {
  std::string name = function.name;
  if (!function.file.empty()) name += fmt::format("  {}:{}", function.file, function.line);
  const auto text = [scale_ns](double ns) { return nanoseconds_text(ns, scale_ns); };
  lines.push_back(line_of(function.base_ns, function.new_ns, text, name));
  std::vector<std::string> details;
  if (!function.callee.empty())
    details.push_back(function.callee == "[kernel]" ? "in the kernel" : "calling " + function.callee);
  if (!function.caller.empty())
    details.push_back((function.inlined ? "inlined into " : "called from ") + function.caller);
  if (!function.note.empty()) details.push_back(function.note);
  if (!details.empty())
    lines.push_back({"", "", "", "  " + printable(fmt::to_string(fmt::join(details, "; ")))});
}

Line line_of(const MeasureChange& measure) {
  const auto text = [&measure](double value) {
    if (measure.unit == "ns") return nanoseconds_text(value, std::max(measure.base, measure.candidate));
    const std::string number = value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
    return measure.unit.empty() ? number : number + " " + printable(measure.unit);
  };
  return line_of(measure.base, measure.candidate, text, measure.name);
}

std::vector<std::string> aligned(const std::vector<Line>& lines) {
  std::array<std::size_t, 3> widths{};
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], display_width(line[i]));
  }
  std::vector<std::string> texts;
  for (const Line& line : lines) {
    std::string& text = texts.emplace_back();
    for (std::size_t i = 0; i < widths.size(); ++i)
      text += std::string(widths[i] - display_width(line[i]), ' ') + line[i] + "  ";
    text += line.back();
  }
  return texts;
}

Note note_of(const Comparison& row) {
  const Explanation& found = *row.explanation;
  Note note{.heading = fmt::format("Why {} is {}", printable(subject_of(row)), name_of(row.verdict)),
            .items = {printable(subject_of(row) + ": " + found.sentence)}};
  std::vector<Line> lines{{"Change", "Base", "New", "Per operation"}};
  double scale_ns = 0;
  for (const FunctionChange& function : found.functions)
    scale_ns = std::fmax(scale_ns, std::abs(function.new_ns - function.base_ns));
  for (const FunctionChange& function : found.functions) add_function(lines, function, scale_ns);
  std::vector<std::string> steady;
  for (const MeasureChange& measure : found.measures) {
    if (measure.moved) {
      lines.push_back(line_of(measure));
    } else {
      steady.push_back(printable(measure.name));
    }
  }
  if (lines.size() > 1) note.verbatim = aligned(lines);
  if (!steady.empty()) note.advice.push_back(fmt::format("No clear change in {}.", fmt::join(steady, ", ")));
  for (const std::string& text : found.missing) note.advice.push_back(printable(text));
  return note;
}

// A note for each explained row, and one that lists the rows that were left out.
std::vector<Note> explanation_notes(const ComparisonDocument& report) {
  std::vector<Note> notes;
  for (const Comparison* row : explained_rows(report)) notes.push_back(note_of(*row));
  std::map<std::string, std::vector<std::string>> omitted;
  for (const Comparison& row : report.comparisons) {
    if (row.explanation && !row.explanation->why_omitted.empty())
      omitted[row.explanation->why_omitted].push_back(subject_of(row));
  }
  constexpr std::size_t most_listed = 10;
  for (auto& [reason, subjects] : omitted)
    add_list(notes, "Not explained: " + printable(reason), Tone::plain, std::move(subjects), most_listed);
  return notes;
}

Tone tone_of(Verdict verdict) {
  if (verdict == Verdict::failed || verdict == Verdict::slower) return Tone::bad;
  if (verdict == Verdict::unresolved) return Tone::doubtful;
  if (verdict == Verdict::faster) return Tone::good;
  return verdict == Verdict::skipped ? Tone::quiet : Tone::plain;
}

Grid grid_of(std::vector<Comparison> rows, Style style) {
  std::erase_if(rows, is_only_counted);
  if (rows.empty()) return {};
  IdentityColumns identity;
  for (const Comparison& row : rows) {
    identity.include(row.id);
    if (row.base_id) identity.include(*row.base_id);
  }
  Grid table = identity.table_with({{.heading = "Pairs", .align = Align::right, .optional = true},
                                    {.heading = "Layouts", .align = Align::right, .optional = true},
                                    {.heading = "Watched", .align = Align::right, .optional = true},
                                    {"Base", Align::right},
                                    {"New", Align::right},
                                    ScoreCells::units_column(style),
                                    {"Change", Align::right},
                                    {"99% interval", Align::right},
                                    {.heading = "Verdict", .verdict = true}});
  for (const Comparison& row : rows) {
    const ScoreCells scores(row.unit, style, row.metric.empty() || style.keeps_time_unit);
    const auto [change, interval] = change_cells(row.change, row.change_confidence, row.unit, style);
    const std::string side = row.failed_side.empty() ? "" : " (" + printable(row.failed_side) + ")";
    table.rows.push_back(identity.row_with(
        row.base_id.value_or(row.id), row.id, row.metric,
        {row.pairs.empty() ? "" : std::to_string(row.pairs.size()),
         row.layouts == 0 ? "" : std::to_string(row.layouts),
         std::isnan(row.watched_seconds) ? "" : fmt::format("{:.2f} s", row.watched_seconds),
         scores.score(row.base_score), scores.score(row.new_score), scores.units(), change, interval,
         std::string(name_of(row.verdict)) + side},
        tone_of(row.verdict)));
  }
  drop_empty_columns(table);
  return table;
}

std::string summary_of(const ComparisonDocument& report) {
  std::map<Verdict, std::size_t> counts;
  std::set<double> thresholds;
  for (const Comparison& row : report.comparisons) {
    ++counts[row.verdict];
    if (!std::isnan(row.threshold)) thresholds.insert(row.threshold);
  }
  std::string tally;
  const auto add = [&tally](std::size_t count, std::string_view word) {
    if (count > 0) tally += fmt::format("{}{} {}", tally.empty() ? "" : ", ", count, word);
  };
  for (const auto& [verdict, count] : counts) add(count, name_of(verdict));
  add(report.added.size(), "added");
  add(report.removed.size(), "removed");
  if (tally.empty()) tally = "nothing compared";
  counts.erase(Verdict::skipped);
  const bool some_fail = counts.contains(Verdict::failed);
  if (std::ranges::all_of(report.comparisons,
                          [](const auto& row) { return row.verdict != Verdict::failed || row.is_set_aside; }))
    counts.erase(Verdict::failed);
  if (counts.size() == 1 && counts.contains(Verdict::unaffected) && report.added.empty())
    return printable(
        fmt::format("{} → {}: nothing was measured, as no {}benchmark runs anything that changed; {}",
                    report.base_side.source, report.new_side.source, some_fail ? "working " : "", tally));
  if (thresholds.size() == 1) tally += fmt::format(" (threshold {:g}%)", 100 * *thresholds.begin());
  return printable(report.base_side.source + " → " + report.new_side.source + ": " + tally);
}

// Runs that only one side has, each with its outcome if it was measured.
std::vector<std::string> lone_run_texts(std::vector<RunId> ids, std::span<const Result> results,
                                        Style style) {
  std::map<std::string, std::string> outcomes;
  for (const Result& result : results) {
    outcomes[key_of(result.id)] =
        result.failure       ? ": failed: " + result.failure->message
        : result.skip_reason ? ": skipped: " + *result.skip_reason
                             : ": " + ScoreCells(result.primary.unit, style).with_unit(result.primary.score);
    if (is_of_command(result) && !result.label.empty()) outcomes[key_of(result.id)] += ", " + result.label;
  }
  std::stable_sort(ids.begin(), ids.end(), is_listed_before);
  return each_of(ids, [&outcomes](const RunId& id) { return to_text(id) + outcomes[key_of(id)]; });
}

std::vector<Note> notes_of(const ComparisonDocument& report, Style style) {
  const auto is_in_lead = [&report](const Comparison& row) {
    return report.is_gate && (is_worse(row) || was_not_checked(row));
  };
  std::map<Verdict, std::vector<std::string>> remarks;
  WarningNotes warnings;
  std::vector<Warning> general = report.warnings;
  std::erase_if(general, [](const Warning& warning) { return warning.id == warning_id::weaker_check; });
  warnings.add("", general);
  for (const Comparison& row : report.comparisons) {
    if (!row.note.empty() && !is_in_lead(row))
      remarks[row.verdict].push_back(subject_of(row) + ": " + row.note);
    warnings.add(subject_of(row), row.warnings);
  }
  for (const Result& result : report.added_results) warnings.add(to_text(result.id), result.warnings);
  std::vector<Note> notes = explanation_notes(report);
  add_list(notes, "Changed functions", Tone::plain, changed_function_texts(report, true), 20);
  if (!report.is_gate)
    add_list(notes, "Changed functions that " + unrun_text(report), Tone::doubtful,
             changed_function_texts(report, false), 20);
  for (auto& [verdict, items] : remarks) {
    std::string heading(name_of(verdict));
    heading.front() = static_cast<char>(std::toupper(heading.front()));
    add_list(notes, heading, tone_of(verdict), std::move(items));
  }
  add_list(notes, "Added", Tone::plain, lone_run_texts(report.added, report.added_results, style));
  add_list(notes, "Removed", Tone::doubtful, lone_run_texts(report.removed, {}, style));
  if (!report.paired) {
    notes.push_back(
        {.heading = "Method",
         .advice = {"Comparing result files is the weaker method: any drift of the machine between the two "
                    "runs looks like a change. Compare the builds where you can."}});
  }
  warnings.append_to(notes, report.comparisons.size());
  return notes;
}

}  // namespace

std::string nanoseconds_text(double ns, double scale_ns) {
  const ShownUnit unit = unit_to_suit(scale_ns, "ns/op");
  // Samples do not give a small time more decimals than a large one.
  const double scale = scale_ns / unit.divisor;
  const int decimals = scale >= 100 ? 0 : scale >= 10 ? 1 : scale >= 1 ? 2 : 3;
  return fmt::format("{:.{}f} {}", ns / unit.divisor, decimals, unit.name);
}

std::vector<const Comparison*> explained_rows(const ComparisonDocument& report) {
  std::vector<const Comparison*> rows;
  std::set<std::string> runs;
  for (const Comparison& row : report.comparisons) {
    if (row.explanation && row.explanation->why_omitted.empty() && runs.insert(key_of(row.id)).second)
      rows.push_back(&row);
  }
  return rows;
}

bool is_only_counted(const Comparison& row) {
  return row.verdict == Verdict::unaffected && row.limits.empty();
}

std::string unrun_text(const ComparisonDocument& report) {
  if (report.invocation && report.invocation->shard) return "no benchmark of this shard runs";
  const std::size_t unwatched = report.changed ? report.changed->unwatched : 0;
  return unwatched == 0
             ? "no benchmark runs"
             : fmt::format("no benchmark runs, of all but the {} that were not fully watched", unwatched);
}

std::vector<std::string> changed_function_texts(const ComparisonDocument& report, bool are_run) {
  std::multimap<std::string, Verdict> verdicts;
  for (const Comparison& row : report.comparisons) {
    verdicts.emplace(to_text(row.id), row.verdict);
    // A printed figure counts for its command.
    if (const std::size_t end = row.id.name.find(": "); end != std::string::npos && row.id.mode != Mode::ss)
      verdicts.emplace(to_text(RunId{row.id.name.substr(0, end), row.id.params, Mode::ss}), row.verdict);
  }
  std::vector<std::string> texts;
  for (const ChangedFunction& function :
       report.changed ? report.changed->list : std::span<const ChangedFunction>()) {
    if (function.runs.empty() == are_run) continue;
    std::string& text = texts.emplace_back(function.name);
    if (!function.file.empty()) text += fmt::format("  {}:{}", function.file, function.line);
    if (!are_run) continue;
    std::map<Verdict, std::size_t> counts;
    for (const auto& [run, name] : function.runs) {
      for (auto [row, end] = verdicts.equal_range(run); row != end; ++row) ++counts[row->second];
    }
    text += "  run by " + (function.runs.size() == 1 ? function.runs.begin()->first
                                                     : with_count(function.runs.size(), "benchmark"));
    for (const auto& [verdict, count] : counts)
      text += fmt::format("{} {} {}", verdict == counts.begin()->first ? ":" : ",", count, name_of(verdict));
  }
  return texts;
}

Table table_of(const ComparisonDocument& report, Style style) {
  Table table = report.history ? table_of(*report.history, style)
                               : Table{summary_of(report), grid_of(report.comparisons, style), {}};
  for (Note& note : notes_of(report, style)) table.notes.push_back(std::move(note));
  if (report.is_gate) add_review(table, report);
  if (report.bisection)
    add_bisection(table, *report.bisection, !has_warning(report.warnings, warning_id::unfinished));
  return table;
}

}  // namespace benchrun::runner
