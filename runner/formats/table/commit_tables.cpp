#include "formats/table/parts.hpp"

namespace benchrun::runner {
namespace {

std::string range_text(const RangeChange& found) {
  return fmt::format("{:.8}..{:.8}", found.from.hash, found.to.hash);
}

std::string reason_text(const std::string& reason) { return reason.empty() ? "" : "; accepted: " + reason; }

std::string finding_text(const RangeChange& found) {
  return subject_of(found.id, found.metric) + " " + to_text(found.change) + reason_text(found.reason);
}

std::string outcome_text(const Bisection& bisection, bool is_finished) {
  std::set<std::string> commits;
  for (const RangeChange& culprit : bisection.culprits) commits.insert(culprit.to.hash);
  if (!is_finished) return "stopped before the end";
  if (commits.size() == 1) return "found " + to_text(bisection.culprits.front().to);
  if (!commits.empty()) return fmt::format("found {} commits", commits.size());
  if (!bisection.gradual.empty()) return "gradual, no single commit";
  return bisection.unresolved.empty() ? "none" : "none found, but some ranges are unresolved";
}

// As much of a long subject as a table has room for.
std::string short_subject(std::string_view text) {
  std::string kept;
  for (int characters = 0; characters < 48 && !text.empty(); ++characters) kept += take_character(text).bytes;
  return printable(kept) + (text.empty() ? "" : "…");
}

}  // namespace

std::string to_text(const Change& change) {
  const std::string interval = interval_text(change.confidence);
  return change_text(change.fraction) + (interval.empty() ? "" : " " + interval);
}

std::string place_of(const HistoryPoint& point) {
  return point.commits == 1 ? "at " + point.label
                            : fmt::format("in the {} commits up to {}", point.commits, point.label);
}

void add_bisection(Table& table, const Bisection& bisection, bool is_finished) {
  table.summary += printable("; " + outcome_text(bisection, is_finished));
  std::vector<std::string> culprits, unresolved, others, skipped;
  for (const RangeChange& found : bisection.culprits) {
    const std::string doubt =
        fmt::format(" (or another of {}, which could not be measured)", range_text(found));
    culprits.push_back(to_text(found.to) + (found.untested.empty() ? "" : doubt) + ": " +
                       finding_text(found) + (std::isnan(found.change.fraction) ? "starts to fail" : ""));
  }
  for (const RangeChange& found : bisection.unresolved)
    unresolved.push_back(range_text(found) + ": " + finding_text(found));
  for (const RangeChange& found : bisection.other_steps)
    others.push_back(fmt::format("{:.8}..{}: {}", found.from.hash, to_text(found.to), finding_text(found)));
  for (const Commit& commit : bisection.skipped) skipped.push_back(to_text(commit));
  add_list(table.notes, "Passed over, since they did not build or run", Tone::quiet, std::move(skipped));
  add_list(table.notes, "Undone since, or faster", Tone::quiet, std::move(others));
  add_list(table.notes, "Ranges that may hold a regression", Tone::doubtful, std::move(unresolved));
  add_list(table.notes, "Gradual, from no single commit", Tone::bad,
           each_of(bisection.gradual, finding_text));
  add_list(table.notes, "Culprits", Tone::bad, std::move(culprits));
}

std::vector<Note> notes_of(const History& history) {
  std::vector<std::string> steps, open_steps, creep, faults;
  for (const HistorySeries& series : history.series) {
    const std::string subject = subject_of(series.id, series.metric);
    double in_steps = 0;
    for (const HistoryValue& value : series.values) {
      const auto text_of = [&](const Change& step) {
        return fmt::format("{}: {} {}", subject, to_text(step), place_of(history.points[value.point]));
      };
      if (value.open_step) open_steps.push_back(text_of(*value.open_step));
      if (!value.step) continue;
      in_steps += std::log1p(value.step->fraction);
      steps.push_back(text_of(*value.step) + reason_text(value.reason));
    }
    const Change& total = series.values.back().change;
    const auto rest = [in_steps](double fraction) { return std::expm1(std::log1p(fraction) - in_steps); };
    if (rest(total.confidence[0]) > default_threshold || rest(total.confidence[1]) < -default_threshold)
      creep.push_back(fmt::format("{}: {} in all, outside the steps that were found", subject,
                                  change_text(rest(total.fraction))));
  }
  for (const HistoryPoint& point : history.points) {
    if (!point.fault.empty()) faults.push_back(point.fault);
  }
  std::vector<Note> notes;
  add_list(notes, "Steps", Tone::doubtful, std::move(steps), 200);
  add_list(notes, "Unresolved, and so maybe steps", Tone::doubtful, std::move(open_steps), 200);
  add_list(notes, "Creep", Tone::doubtful, std::move(creep), 200);
  add_list(notes, "Not measured", Tone::doubtful, std::move(faults));
  if (!history.paired) {
    notes.push_back(
        {.heading = "Not paired",
         .tone = Tone::doubtful,
         .advice = {"These runs were not paired: any drift of the machine between them looks like a change. "
                    "benchrun history measures commits against one reference, here and now."}});
  }
  return notes;
}

Table table_of(const History& history, Style style) {
  IdentityColumns identity;
  for (const HistorySeries& series : history.series) identity.include(series.id);
  Grid grid = identity.table_with({{"Commit"},
                                   {"Score", Align::right},
                                   ScoreCells::units_column(style),
                                   {"Change", Align::right},
                                   {"99% interval", Align::right},
                                   {.heading = "Verdict", .verdict = true},
                                   {.heading = "Step", .align = Align::right, .optional = true}});
  std::size_t steps = 0;
  for (const HistorySeries& series : history.series) {
    for (const HistoryValue& value : series.values) {
      const bool is_first = &value == &series.values.front();
      const Tone tone = !value.step ? Tone::plain : value.step->fraction > 0 ? Tone::bad : Tone::good;
      steps += value.step ? 1 : 0;
      const ScoreCells scores(series.unit, style, series.metric.empty() || style.keeps_time_unit);
      const auto cells_of = [&](const Change& change) {
        return change_cells(change.fraction, change.confidence, series.unit, style);
      };
      const auto [change, interval] =
          is_first || (value.verdict == "unaffected" && value.change.fraction == 0) ? std::array<Cell, 2>()
                                                                                    : cells_of(value.change);
      grid.rows.push_back(identity.row_with(
          series.id, series.id, series.metric,
          {short_subject(history.points[value.point].label), scores.score(value.score), scores.units(),
           change, interval, printable(value.verdict),
           value.step ? cells_of(*value.step)[0] : Cell(value.open_step ? "unresolved" : "")},
          tone));
    }
  }
  drop_empty_columns(grid);
  return {fmt::format("{} at {}: {}", with_count(history.series.size(), "benchmark"),
                      with_count(history.points.size(), "commit"), with_count(steps, "step")),
          std::move(grid), notes_of(history)};
}

}  // namespace benchrun::runner
