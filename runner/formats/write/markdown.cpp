#include <boost/algorithm/string/replace.hpp>

#include "formats/write/writers.hpp"

namespace benchrun::runner {
namespace {

// A comparison is sorted worst first, so the rest can wait behind a click.
constexpr std::size_t unfolded_comparison_rows = 25;

std::string fence_for(std::string_view text, std::size_t shortest) {
  std::size_t run = 0;
  for (const char character : text) {
    run = character == '`' ? run + 1 : 0;
    shortest = std::max(shortest, run + 1);
  }
  return std::string(shortest, '`');
}

// Backslashes would not do: they stop neither @mentions nor #references nor bare links.
std::string code_span(std::string_view text) {
  if (text.empty()) return "";
  const std::string fence = fence_for(text, 1);
  const std::string padding = fence.size() > 1 || text.front() == ' ' ? " " : "";
  return fence + padding + std::string(text) + padding + fence;
}

bool could_be_markup(std::string_view word) {
  if (word.find_first_not_of("0123456789.,%+-[]") == std::string::npos) return false;
  const bool inner_colon = word.find(':') < word.size() - 1;
  return word.find_first_of("\\`*_<>[]&~$#@|") != std::string::npos || inner_colon ||
         word.find("www.") != std::string::npos;
}

// Words that could mean something go into code spans; the others stay prose.
std::string prose(std::string_view text, bool starts_block = false) {
  std::string markdown;
  for (const std::string& word : split(text, ' ')) {
    if (word.empty()) continue;
    const bool could_be_marker =
        starts_block && markdown.empty() && std::isalpha(static_cast<unsigned char>(word.front())) == 0;
    if (!markdown.empty()) markdown += ' ';
    markdown += could_be_marker || could_be_markup(word) ? code_span(word) : word;
  }
  return markdown;
}

void write_cell(std::ostream& out, const std::string& markdown) {
  out << ' ' << boost::replace_all_copy(markdown, "|", "\\|") << " |";
}

void write_table(std::ostream& out, const std::vector<Column>& columns, std::span<const Row> rows) {
  out << '|';
  for (const Column& column : columns) write_cell(out, prose(column.heading));
  out << "\n|";
  for (const Column& column : columns) write_cell(out, column.align == Align::left ? ":--" : "--:");
  out << '\n';
  for (const Row& row : rows) {
    out << '|';
    write_cell(out, code_span(row.cells.front().text));
    for (std::size_t i = 1; i < columns.size(); ++i) {
      std::string cell = prose(row.cells[i].text);
      if (columns[i].error && !cell.empty()) cell.insert(0, "± ");
      if (columns[i].verdict && (row.tone == Tone::bad || row.tone == Tone::good)) cell = "**" + cell + "**";
      write_cell(out, cell);
    }
    out << '\n';
  }
}

void write_note(std::ostream& out, const Note& note) {
  out << "\n#### " << prose(note.heading) << "\n\n";
  for (const auto& item : note.items) out << "- " << prose(item, true) << '\n';
  if (!note.verbatim.empty()) {
    std::string block;
    for (const auto& line : note.verbatim) block += line + '\n';
    const std::string fence = fence_for(block, 3);
    out << fence << "text\n" << block << fence << '\n';
  }
  if (!note.advice.empty()) out << '\n';
  for (const auto& line : note.advice) out << prose(line, true) << '\n';
}

// It fits into a comment on GitHub, of 65,536 characters: what does not is left out, in whole notes and rows.
void write_review(std::ostream& out, const Table& table) {
  std::size_t room = 60'000;
  const auto write_if_it_fits = [&](const auto& write) {
    std::ostringstream part;
    write(part);
    const bool fits = part.view().size() <= room;
    if (fits) room -= part.view().size();
    if (fits) out << part.view();
    return fits;
  };
  const auto write_notes = [&](const std::vector<Note>& notes) {
    for (Note note : notes) {
      while (!write_if_it_fits([&note](std::ostream& part) { write_note(part, note); }) &&
             !note.items.empty()) {
        note.items.resize(note.items.size() / 2);
        note.advice = {"The rest is in the log."};
      }
    }
  };
  out << "### " << prose(table.answer) << '\n';
  write_notes(table.lead);
  if (table.grid.rows.empty() && table.notes.empty()) return;
  out << "\n<details><summary>All that was measured, and why</summary>\n";
  write_notes(table.notes);
  std::span<const Row> rows = table.grid.rows;
  while (!rows.empty() &&
         !write_if_it_fits([&](std::ostream& part) { write_table(part << '\n', table.grid.columns, rows); }))
    rows = rows.first(rows.size() * 3 / 4);
  if (rows.size() < table.grid.rows.size())
    out << "\n" << table.grid.rows.size() - rows.size() << " more rows are in the log.\n";
  out << "\n</details>\n";
}

}  // namespace

void write_markdown(std::ostream& out, const Table& table, Style) {
  if (!table.answer.empty()) return write_review(out, table);
  const std::span<const Row> rows = table.grid.rows;
  std::size_t unfolded = rows.size();
  if (!table.summary.empty()) {
    out << "### " << prose(table.summary) << "\n\n";
    unfolded = std::min(unfolded, unfolded_comparison_rows);
    // Only rows where nothing happened are ever folded.
    for (std::size_t i = unfolded; i < rows.size(); ++i) {
      if (rows[i].tone != Tone::plain && rows[i].tone != Tone::quiet) unfolded = i + 1;
    }
  }
  if (!table.grid.columns.empty()) write_table(out, table.grid.columns, rows.first(unfolded));
  if (unfolded < rows.size()) {
    out << "\n<details><summary>" << rows.size() - unfolded << " more</summary>\n\n";
    write_table(out, table.grid.columns, rows.subspan(unfolded));
    out << "\n</details>\n";
  }
  for (const Note& note : table.notes) write_note(out, note);
}

}  // namespace benchrun::runner
