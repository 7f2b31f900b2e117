#include <cmath>

#include "analysis/history.hpp"
#include "base/text_values.hpp"
#include "formats/table/commit_tables.hpp"
#include "formats/table/parts.hpp"

namespace benchrun::runner {
namespace {

std::string fork_error_text(const Metric& metric) {
  const double fraction = metric.fork_error / std::abs(metric.score);
  return std::isfinite(fraction) ? "±" + percent_text(fraction) : "";
}

std::vector<std::string> cells_of(const Metric& metric, std::string score, std::string note) {
  return {metric.count > 1 ? std::to_string(metric.count) : "",
          std::move(score),
          error_text(metric.error, metric.score),
          printable(metric.unit),
          std::move(note),
          fork_error_text(metric)};
}

// Nobody can read 25028261899.471 B/s.
Metric with_readable_bandwidth(const Metric& metric) {
  const bool giga = metric.score >= 1e9;
  const double scale = giga ? 1e9 : 1e6;
  return {.unit = giga ? "GB/s" : "MB/s",
          .score = metric.score / scale,
          .error = metric.error / scale,
          .fork_error = metric.fork_error / scale,
          .count = metric.count};
}

std::vector<std::string> secondary_cells(const Metric& metric) {
  if (metric.unit == "B/s" && metric.score >= 1e6) return secondary_cells(with_readable_bandwidth(metric));
  return cells_of(metric, score_text(metric.score), "");
}

Row primary_row(const IdentityColumns& identity, const Result& result) {
  std::string score = score_text(result.primary.score);
  std::string note = printable(result.label);
  Tone tone = result.warnings.empty() ? Tone::plain : Tone::doubtful;
  if (result.failure || result.skip_reason) {
    const std::string status = result.failure ? "failed" : "skipped";
    tone = result.failure ? Tone::bad : Tone::quiet;
    if (std::isnan(result.primary.score)) {
      score = status;
    } else {
      note = "incomplete: " + status + (note.empty() ? "" : "; ") + note;
    }
  }
  return identity.row_with(result.id, result.id, "", cells_of(result.primary, score, note), tone);
}

Grid grid_of(std::span<const Result> results) {
  IdentityColumns identity;
  for (const Result& result : results) identity.include(result.id);
  Grid table = identity.table_with({{"Cnt", Align::right},
                                    {"Score", Align::right},
                                    {.heading = "Error", .align = Align::right, .error = true},
                                    {"Units", Align::right},
                                    {.heading = "Note", .optional = true},
                                    {.heading = "Fork error", .align = Align::right, .optional = true}});
  for (const Result& result : results) {
    table.rows.push_back(primary_row(identity, result));
    for (const auto& [label, metric] : result.secondary) {
      table.rows.push_back(
          identity.row_with(result.id, result.id, label, secondary_cells(metric), Tone::plain));
      table.rows.back().secondary = true;
    }
  }
  drop_empty_columns(table);
  return table;
}

// Tells apart the rows of one run that were measured at different times.
void add_times(Grid& grid, std::span<const Result> results) {
  grid.columns.push_back({"Measured"});
  auto result = results.begin();
  for (Row& row : grid.rows) row.cells.push_back(row.secondary ? "" : printable(time_and_tags(*result++)));
}

std::vector<Note> notes_of(std::span<const Result> results) {
  std::vector<Note> notes;
  std::vector<std::string> failed;
  std::vector<std::string> skipped;
  WarningNotes warnings;
  for (const Result& result : results) {
    const std::string subject = to_text(result.id);
    if (result.failure) {
      failed.push_back(subject + " " + failure_text(*result.failure));
    } else if (result.skip_reason) {
      skipped.push_back(subject + ": " + *result.skip_reason);
    }
    for (const auto& [profiler, report] : result.profiles) {
      notes.push_back({.heading = printable("Profile of " + subject + ": " + profiler),
                       .verbatim = printable_lines(report)});
    }
    warnings.add(subject, result.warnings);
  }
  add_list(notes, "Failed", Tone::bad, std::move(failed));
  add_list(notes, "Skipped", Tone::quiet, std::move(skipped));
  warnings.append_to(notes, results.size());
  return notes;
}

}  // namespace

Table table_of(std::span<const Result> results) {
  Table table{.grid = grid_of(results), .notes = notes_of(results)};
  if (const std::optional<History> history = history_of(results)) {
    add_times(table.grid, results);
    for (Note& note : notes_of(*history)) table.notes.push_back(std::move(note));
  }
  return table;
}

}  // namespace benchrun::runner
