#include "formats/table/parts.hpp"

#include "analysis/scores.hpp"

namespace benchrun::runner {

constexpr std::size_t most_parameter_columns = 12;
constexpr std::size_t most_warning_items = 8;

std::string metric_name(const RunId& id, const std::string& label) {
  return label.empty() ? id.name : id.name + ":" + label;
}

const std::string* parameter_of(const RunId& id, const std::string& name) {
  const auto found = std::ranges::lower_bound(id.params, name, {}, &NamedValues::value_type::first);
  return found != id.params.end() && found->first == name ? &found->second : nullptr;
}

ScoreCells::ScoreCells(std::string unit, Style style, bool follows_time_unit)
    : unit_(std::move(unit)),
      readable_(style.readable),
      keeps_time_unit_(follows_time_unit && (style.keeps_time_unit || is_chosen_time_unit(unit_))) {}

double ScoreCells::to_sort_by(double value) const {
  return convert_unit(value, unit_, "ns").value_or(convert_unit(value, unit_, "ops/s").value_or(value));
}

Cell ScoreCells::score(double value) const {
  if (std::isnan(value)) return {};
  return {readable_ ? quantity_text(value, shown_unit(value)) : score_text(value), to_sort_by(value)};
}

Cell ScoreCells::error(double value, double score) const {
  const ShownUnit unit = shown_unit(std::fmax(std::abs(score), value));
  return {readable_ ? quantity_text(value, unit, 2) : error_text(value, score), to_sort_by(value)};
}

Cell ScoreCells::units() const { return readable_ ? "" : printable(unit_); }

std::string ScoreCells::with_unit(double value) const {
  return readable_ && !std::isnan(value) ? score(value).text : score_text(value) + " " + unit_;
}

std::array<Cell, 2> change_cells(double change, const std::array<double, 2>& ends, const std::string& unit,
                                 Style style) {
  if (!style.readable || !is_large_change(1 + change))
    return {Cell(change_text(change), change), Cell(interval_text(ends), ends[0])};
  const bool is_time = convert_unit(1, unit, "ns") || better_in(unit) == Better::higher;
  return {Cell(factor_text(1 + change, is_time), change),
          Cell(factor_interval_text(1 + change, {1 + ends[0], 1 + ends[1]}, is_time), ends[0])};
}

void IdentityColumns::include(const RunId& id) {
  for (const auto& parameter : id.params) parameters_.insert(parameter.first);
  threads_.insert(id.threads);
}

bool IdentityColumns::folds_parameters() const { return parameters_.size() > most_parameter_columns; }

Grid IdentityColumns::table_with(const std::vector<Column>& others) const {
  std::vector<Column> columns{{"Benchmark"}};
  if (folds_parameters()) {
    columns.push_back({"Parameters"});
  } else {
    for (const auto& name : parameters_) columns.push_back({"(" + printable(name) + ")", Align::right});
  }
  columns.push_back({"Mode", Align::right});
  if (threads_.size() > 1) columns.push_back({"Threads", Align::right});
  columns.insert(columns.end(), others.begin(), others.end());
  return {.columns = std::move(columns)};
}

std::vector<Cell> IdentityColumns::cells_of(const RunId& id, const std::string& label) const {
  std::vector<Cell> cells{printable(metric_name(id, label))};
  if (folds_parameters()) {
    std::string all;
    for (const auto& [name, value] : id.params) all += (all.empty() ? "" : " ") + name + "=" + value;
    cells.emplace_back(printable(all));
  } else {
    for (const auto& name : parameters_) {
      const std::string* value = parameter_of(id, name);
      cells.emplace_back(value != nullptr ? printable(*value) : "N/A");
    }
  }
  cells.emplace_back(std::string(name_of(id.mode)));
  if (threads_.size() > 1) cells.emplace_back(std::to_string(id.threads));
  return cells;
}

Row IdentityColumns::row_with(const RunId& base, const RunId& id, const std::string& label,
                              const std::vector<Cell>& others, Tone tone) const {
  std::vector<Cell> cells = cells_of(id, label);
  const std::vector<Cell> base_cells = base != id ? cells_of(base, label) : std::vector<Cell>();
  for (std::size_t i = 0; i < base_cells.size(); ++i) {
    if (base_cells[i].text != cells[i].text) cells[i].text.insert(0, base_cells[i].text + " → ");
  }
  cells.insert(cells.end(), others.begin(), others.end());
  return {std::move(cells), tone};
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

void WarningNotes::add(const std::string& subject, const std::vector<Warning>& warnings) {
  for (const auto& [id, message] : warnings) {
    const std::string seen = first_line_of(message);
    Findings& kind = kinds_[{id, message.substr(std::min(seen.size() + 1, message.size()))}];
    Subjects& subjects = kind.subjects[seen];
    if (subjects.empty()) kind.order.push_back(seen);
    subjects.push_back(subject);
  }
}

void WarningNotes::append_to(std::vector<Note>& notes, std::size_t runs) const {
  for (const auto& [kind, findings] : kinds_) {
    std::vector<std::string> items;
    for (const std::string& seen : findings.order) {
      const Subjects& subjects = findings.subjects.at(seen);
      if (runs > 1 && subjects.size() == runs) {
        items.push_back(fmt::format("all {} runs: {}", runs, seen));
        continue;
      }
      for (const auto& subject : subjects) items.push_back(subject.empty() ? seen : subject + ": " + seen);
    }
    add_list(notes, "Warning: " + printable(kind.first), Tone::doubtful, std::move(items),
             most_warning_items);
    notes.back().advice = printable_lines(kind.second);
  }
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
