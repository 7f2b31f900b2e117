#include <algorithm>
#include <ostream>

#include "base/utf8.hpp"
#include "formats/write/writers.hpp"

namespace benchrun::runner {
namespace {

// A longer cell sticks out, so that one huge name does not pad every other row.
constexpr std::size_t widest_column = 160;

std::string_view colour_of(Tone tone) {
  switch (tone) {
    case Tone::quiet:
      return "2";
    case Tone::good:
      return "32";
    case Tone::doubtful:
      return "33";
    case Tone::bad:
      return "31";
    case Tone::plain:
      break;
  }
  return "";
}

class Page {
 public:
  Page(std::ostream& out, Style style) : out_(out), style_(style) {}

  void line(std::string_view text, Tone tone = Tone::plain) { painted(text, std::string(colour_of(tone))); }

  void heading(std::string_view text, Tone tone = Tone::plain) {
    painted(text, tone == Tone::plain ? "1" : "1;" + std::string(colour_of(tone)));
  }

 private:
  void painted(std::string_view text, const std::string& attributes) {
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    if (style_.colour && !attributes.empty()) {
      out_ << "\x1b[" << attributes << 'm' << text << "\x1b[0m\n";
    } else {
      out_ << text << '\n';
    }
  }

  std::ostream& out_;
  Style style_;
};

void write_table(Page& page, const Grid& table) {
  std::vector<std::string> headings;
  std::vector<std::size_t> widths(table.columns.size());
  const auto make_room = [&widths](const std::vector<std::string>& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t width = utf8::display_width(cells[i]);
      if (width <= widest_column) widths[i] = std::max(widths[i], width);
    }
  };
  const auto line_of = [&](const std::vector<std::string>& cells, bool is_heading) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Column& column = table.columns[i];
      if (column.error) {
        line += is_heading || cells[i].empty() ? "   " : " ± ";
      } else if (i > 0) {
        line += "  ";
      }
      const std::string padding(widths[i] - std::min(widths[i], utf8::display_width(cells[i])), ' ');
      line += column.align == Align::left ? cells[i] + padding : padding + cells[i];
    }
    return line;
  };

  for (const Column& column : table.columns) headings.push_back(column.heading);
  make_room(headings);
  for (const Row& row : table.rows) make_room(row.cells);
  page.heading(line_of(headings, true));
  for (const Row& row : table.rows) page.line(line_of(row.cells, false), row.tone);
}

}  // namespace

void write_text(std::ostream& out, const Table& table, Style style) {
  Page page(out, style);
  write_table(page, table.grid);
  for (const Note& note : table.notes) {
    page.line("");
    page.heading(note.heading, note.tone);
    for (const auto& item : note.items) page.line("  " + item);
    for (const auto& line : note.verbatim) page.line("  " + line);
    for (const auto& line : note.advice) page.line("  " + line, Tone::quiet);
  }
  if (!table.summary.empty()) {
    page.line("");
    page.heading(table.summary);
  }
}

}  // namespace benchrun::runner
