#include "formats/table/parts.hpp"

namespace benchrun::runner {

std::string metric_name(const RunId& id, const std::string& label) {
  return label.empty() ? id.name : id.name + ":" + label;
}

const std::string* parameter_of(const RunId& id, const std::string& name) {
  const auto found = std::ranges::lower_bound(id.params, name, {}, &NamedValues::value_type::first);
  return found != id.params.end() && found->first == name ? &found->second : nullptr;
}

std::array<Cell, 2> change_cells(double change, const std::array<double, 2>& ends, const std::string& unit,
                                 Style style) {
  if (!style.readable || !is_large_change(1 + change))
    return {Cell(change_text(change), change), Cell(interval_text(ends), ends[0])};
  const bool is_time = convert_unit(1, unit, "ns") || better_in(unit) == Better::higher;
  return {Cell(factor_text(1 + change, is_time), change),
          Cell(factor_interval_text(1 + change, {1 + ends[0], 1 + ends[1]}, is_time), ends[0])};
}

void drop_empty_columns(Grid& table) {
  for (auto i = std::ssize(table.columns); i-- > 0;) {
    const auto filled = [i](const Row& row) { return !row.cells[i].text.empty(); };
    if (!table.columns[i].optional || std::ranges::any_of(table.rows, filled)) continue;
    table.columns.erase(table.columns.begin() + i);
    for (Row& row : table.rows) row.cells.erase(row.cells.begin() + i);
  }
}

void add_list(std::vector<Note>& notes, std::string heading, Tone tone, std::vector<std::string> items,
              std::size_t most) {
  if (items.empty()) return;
  for (std::string& item : items) item = printable(item);
  Note& note = notes.emplace_back(Note{std::move(heading), tone, std::move(items)});
  if (note.items.size() <= most + 1) return;
  note.left_out.assign(note.items.begin() + static_cast<std::ptrdiff_t>(most), note.items.end());
  note.items.resize(most);
  note.items.push_back(fmt::format("and {} more", note.left_out.size()));
}

std::string failure_text(const Failure& failure) {
  std::string text = "failed";
  if (failure.fork > 0) text += fmt::format(" in fork {}", failure.fork);
  if (failure.fork < 0) text += fmt::format(" in warmup fork {}", -std::int64_t{failure.fork});
  if (!failure.phase.empty()) text += " (" + failure.phase + ")";
  return text + ": " + failure.message;
}

std::string status_text(const Result& result) {
  if (result.failure) return failure_text(*result.failure);
  return result.skip_reason ? "skipped: " + *result.skip_reason : "";
}

std::string change_text(double change) {
  if (std::isnan(change)) return "";
  return (change > 0 && std::isfinite(100 * change) ? "+" : "") + percent_text(change);
}

std::string interval_text(const std::array<double, 2>& ends) {
  if (std::isnan(ends[0]) || std::isnan(ends[1])) return "";
  return "[" + change_text(ends[0]) + ", " + change_text(ends[1]) + "]";
}

std::string subject_of(RunId id, const std::string& metric) {
  id.name = metric_name(id, metric);
  return to_text(id);
}

}  // namespace benchrun::runner
