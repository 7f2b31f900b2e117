#include <boost/range/adaptor/map.hpp>

#include "analysis/unpaired.hpp"
#include "formats/table/parts.hpp"

namespace benchrun::runner {
namespace {

bool has_baseline(const Result& result) { return result.ratio && result.ratio->baseline; }

bool is_baseline(const Result& result) { return result.ratio && result.ratio->baseline == result.id; }

std::vector<Cell> ratio_cells(const Result& result, bool names_baseline) {
  if (!has_baseline(result)) return {};
  const Ratio& ratio = *result.ratio;
  const auto [low, high] = ratio.confidence;
  std::string interval;
  if (!is_baseline(result) && !std::isnan(ratio.value))
    interval = std::isnan(low) ? "none" : fmt::format("[{}, {}]", digits_text(low), digits_text(high));
  return {{std::isnan(ratio.value) ? "" : digits_text(ratio.value), ratio.value},
          {interval, low},
          {ratio_in_words(result), ratio.value},
          names_baseline && !is_baseline(result) ? printable(ratio.baseline->name) : ""};
}

void add_ratio_notes(std::vector<Note>& notes, std::span<const Result> results) {
  std::vector<std::string> items;
  std::set<std::string> different;
  std::size_t held = 0;
  for (const Result& result : results) {
    if (!result.ratio || is_baseline(result)) continue;
    ++held;
    if (result.ratio->note.empty()) continue;
    items.push_back(to_text(result.id) + ": " + result.ratio->note);
    different.insert(result.ratio->note);
  }
  if (held > 1 && items.size() == held && different.size() == 1)
    items = {fmt::format("all {} ratios: {}", held, *different.begin())};
  add_list(notes, "Ratios", Tone::doubtful, std::move(items), 8);
}

// For people, these are columns of their benchmark's row. Items take the first unless bytes have it.
std::vector<const Metric*> throughputs_of(const Result& result, Style style) {
  std::vector<const Metric*> metrics;
  for (const auto& [label, unit] : {std::pair("bytes", "B/s"), std::pair("items", "items/s")}) {
    const auto found = result.secondary.find(label);
    if (style.readable && found != result.secondary.end() && found->second.unit == unit)
      metrics.push_back(&found->second);
  }
  return metrics;
}

// From Cnt to Fork error. The cells for the throughputs and the note are left empty.
std::vector<Cell> metric_cells(const Metric& metric, Style style, bool follows_time_unit) {
  // Nobody can read 25028261899.471 B/s.
  const bool is_bandwidth = !style.readable && metric.unit == "B/s" && metric.score >= 1e6;
  const std::string unit = !is_bandwidth ? metric.unit : metric.score >= 1e9 ? "GB/s" : "MB/s";
  const double score = in_unit(metric.score, metric.unit, unit);
  const ScoreCells scores(unit, style, follows_time_unit);
  const double fraction = metric.fork_error / std::abs(metric.score);
  return {metric.count > 1 ? Cell(std::to_string(metric.count), static_cast<double>(metric.count)) : Cell(),
          std::isnan(score) ? Cell("NaN") : scores.score(score),
          scores.error(in_unit(metric.error, metric.unit, unit), score),
          scores.units(),
          {},
          {},
          {},
          std::isfinite(fraction) ? Cell("±" + percent_text(fraction), fraction) : Cell()};
}

std::vector<Cell> primary_cells(const Result& result, Style style, bool names_baseline) {
  constexpr std::size_t score = 1, first_throughput = 4, note = 6;
  std::vector<Cell> cells = metric_cells(result.primary, style, true);
  std::size_t column = first_throughput;
  for (const Metric* rate : throughputs_of(result, style))
    cells[column++] = ScoreCells(rate->unit, style, false).score(rate->score);
  cells[note] = printable(result.label);
  if (result.failure || result.skip_reason) {
    const std::string status = result.failure ? "failed" : "skipped";
    if (std::isnan(result.primary.score))
      cells[score] = status;
    else
      cells[note] = "incomplete: " + status + (result.label.empty() ? "" : "; ") + cells[note].text;
  }
  for (Cell& cell : ratio_cells(result, names_baseline)) cells.push_back(std::move(cell));
  return cells;
}

// `with_times` tells apart the rows of one run that were measured at different times.
Grid grid_of(std::span<const Result> results, Style style, bool with_times) {
  IdentityColumns identity;
  std::set<std::string> baseline_families;
  for (const Result& result : results) {
    identity.include(result.id);
    if (has_baseline(result)) baseline_families.insert(in_family(*result.ratio->baseline).name);
  }
  Grid table = identity.table_with({{"Cnt", Align::right},
                                    {"Score", Align::right},
                                    {.heading = "Error", .align = Align::right, .error = true},
                                    ScoreCells::units_column(style),
                                    {.heading = "Throughput", .align = Align::right, .optional = true},
                                    {.heading = "Items", .align = Align::right, .optional = true},
                                    {.heading = "Note", .optional = true},
                                    {.heading = "Fork error", .align = Align::right, .optional = true},
                                    {.heading = "Ratio", .align = Align::right, .optional = true},
                                    {.heading = "99% interval", .align = Align::right, .optional = true},
                                    {.heading = "Against baseline", .optional = true},
                                    {.heading = "Baseline", .optional = true},
                                    {.heading = "Measured", .optional = !with_times}});
  std::optional<RunId> group;
  for (const Result& result : results) {
    const auto add_row = [&](const std::string& label, const std::vector<Cell>& cells, Tone tone) -> Row& {
      table.rows.push_back(identity.row_with(result.id, result.id, label, cells, tone));
      table.rows.back().cells.resize(table.columns.size());
      return table.rows.back();
    };
    const Tone score_tone = result.failure            ? Tone::bad
                            : result.skip_reason      ? Tone::quiet
                            : result.warnings.empty() ? Tone::plain
                                                      : Tone::doubtful;
    Row& row = add_row("", primary_cells(result, style, baseline_families.size() > 1), score_tone);
    if (with_times) row.cells.back() = printable(time_and_tags(result));
    const std::optional<RunId> baseline = result.ratio ? result.ratio->baseline : std::nullopt;
    row.starts_group = std::exchange(group, baseline) != baseline && table.rows.size() > 1;
    for (const auto& [label, metric] : result.secondary) {
      if (std::ranges::count(throughputs_of(result, style), &metric) == 0)
        add_row(label, metric_cells(metric, style, metric.unit == result.primary.unit), Tone::plain)
            .secondary = true;
    }
  }
  drop_empty_columns(table);
  return table;
}

std::vector<Note> notes_of(std::span<const Result> results) {
  std::vector<Note> notes;
  std::vector<std::string> failed, skipped;
  WarningNotes warnings;
  for (const Result& result : results) {
    const std::string subject = to_text(result.id);
    if (result.failure) failed.push_back(subject + " " + failure_text(*result.failure));
    if (result.skip_reason && !result.failure) skipped.push_back(subject + ": " + *result.skip_reason);
    for (const auto& [profiler, report] : result.profiles) {
      notes.push_back({.heading = printable("Profile of " + subject + ": " + profiler),
                       .verbatim = printable_lines(report)});
    }
    warnings.add(subject, result.warnings);
  }
  add_list(notes, "Failed", Tone::bad, std::move(failed));
  add_list(notes, "Skipped", Tone::quiet, std::move(skipped));
  add_ratio_notes(notes, results);
  warnings.append_to(notes, results.size());
  return notes;
}

}  // namespace

bool has_ratios(std::span<const Result> results) {
  return std::ranges::any_of(results, [](const Result& result) { return result.ratio.has_value(); });
}

std::string ratio_in_words(const Result& result) {
  if (is_baseline(result)) return "baseline";
  if (!result.ratio || std::isnan(result.ratio->value)) return "";
  const auto [low, high] = result.ratio->confidence;
  if (low <= 1 && high >= 1) return "no clear difference";
  if (low > 1 - ratio_resolution && high < 1 + ratio_resolution)
    return fmt::format("within {:g}%", 100 * ratio_resolution);
  return factor_text(result.ratio->value);
}

std::vector<Result> ranked(std::span<const Result> results) {
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < results.size(); ++i) places.try_emplace(key_of(results[i].id), i);
  const auto rank_of = [&](const Result& result) {
    if (!has_baseline(result)) return std::pair(results.size(), 0.0);
    // A baseline may be in another shard.
    const auto group =
        places.try_emplace(key_of(*result.ratio->baseline), results.size() + 1 + places.size()).first;
    return std::pair(group->second, std::isnan(result.ratio->value) ? HUGE_VAL : result.ratio->value);
  };
  std::multimap<std::pair<std::size_t, double>, Result> order;
  for (const Result& result : results) order.emplace(rank_of(result), result);
  return boost::copy_range<std::vector<Result>>(order | boost::adaptors::map_values);
}

Table table_of(std::span<const Result> results, Style style) {
  const std::optional<History> history = history_of(results);
  Table table{.grid = grid_of(results, style, history.has_value()), .notes = notes_of(results)};
  if (history) {
    for (Note& note : notes_of(*history)) table.notes.push_back(std::move(note));
  }
  return table;
}

}  // namespace benchrun::runner
