#include "formats/write/writers.hpp"

namespace benchrun::runner {
namespace {

// A longer cell sticks out, so that one huge name does not pad every other row.
constexpr std::size_t widest_column = 160;

void write_line(std::ostream& out, Style style, std::string_view text, Tone tone = Tone::plain,
                bool bold = false) {
  // None, faint, green, yellow and red.
  std::string attributes = std::array{"", "2", "32", "33", "31"}.at(static_cast<std::size_t>(tone));
  if (bold) attributes.insert(0, attributes.empty() ? "1" : "1;");
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (style.colour && !attributes.empty()) {
    out << "\x1b[" << attributes << 'm' << text << "\x1b[0m\n";
  } else {
    out << text << '\n';
  }
}

void write_table(std::ostream& out, const Grid& table, Style style) {
  std::vector<std::size_t> widths(table.columns.size());
  const auto make_room = [&widths](const std::vector<Cell>& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t width = display_width(cells[i].text);
      if (width <= widest_column) widths[i] = std::max(widths[i], width);
    }
  };
  const auto line_of = [&](const std::vector<Cell>& cells, bool is_heading) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Column& column = table.columns[i];
      if (column.error) {
        line += is_heading || cells[i].text.empty() ? "   " : " ± ";
      } else if (i > 0) {
        line += "  ";
      }
      const std::string padding(widths[i] - std::min(widths[i], display_width(cells[i].text)), ' ');
      line += column.align == Align::left ? cells[i].text + padding : padding + cells[i].text;
    }
    return line;
  };

  const auto headings = each_of(table.columns, [](const Column& column) { return Cell(column.heading); });
  make_room(headings);
  for (const Row& row : table.rows) make_room(row.cells);
  write_line(out, style, line_of(headings, true), Tone::plain, true);
  for (const Row& row : table.rows) {
    if (row.starts_group && style.readable) out << '\n';
    write_line(out, style, line_of(row.cells, false), row.tone);
  }
}

void write_note(std::ostream& out, const Note& note, Style style) {
  write_line(out, style, note.heading, note.tone, true);
  for (const auto& item : note.items) write_line(out, style, "  " + item);
  for (const auto& line : note.verbatim) write_line(out, style, "  " + line);
  for (const auto& line : note.advice) write_line(out, style, "  " + line, Tone::quiet);
}

}  // namespace

void write_text(std::ostream& out, const Table& table, Style style) {
  // A terminal cannot fold, and shows the end. So there the answer stands last as well.
  const bool has_answer = !table.answer.empty();
  if (has_answer) write_line(out, style, table.answer, Tone::plain, true);
  for (const Note& note : table.lead) write_note(out << '\n', note, style);
  if (!table.grid.columns.empty()) write_table(out << (has_answer ? "\n" : ""), table.grid, style);
  for (const Note& note : table.notes) {
    if (has_answer || !table.grid.columns.empty() || &note != table.notes.data()) out << '\n';
    write_note(out, note, style);
  }
  if (!table.summary.empty()) write_line(out << '\n', style, table.summary, Tone::plain, true);
}

}  // namespace benchrun::runner
