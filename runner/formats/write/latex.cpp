#include "formats/write/writers.hpp"

namespace benchrun::runner {
namespace {

std::string escaped(std::string_view text) {
  static const std::map<std::string_view, std::string_view> spellings{
      {"\\", "\\textbackslash{}"},
      {"~", "\\textasciitilde{}"},
      {"^", "\\textasciicircum{}"},
      {"<", "\\textless{}"},
      {">", "\\textgreater{}"},
      {"|", "\\textbar{}"},
      {"`", "{}`"},
      {"±", "$\\pm$"},
      {"→", "$\\rightarrow$"},
      {"×", "$\\times$"},
      {"∞", "$\\infty$"},
      {"µ", "$\\mu$"},
  };
  std::string latex;
  while (!text.empty()) {
    const std::string_view character = take_character(text).bytes;
    if (character.find_first_of("&%$#_{}") == 0) latex += '\\';
    const auto special = spellings.find(character);
    latex += special == spellings.end() ? character : special->second;
    if (character == "-" && text.starts_with('-')) latex += "{}";  // or "--forks" would get a dash
  }
  return latex;
}

void write_table(std::ostream& out, const Grid& table) {
  out << "\\begin{tabular}{";
  for (const Column& column : table.columns) out << (column.align == Align::left || column.error ? 'l' : 'r');
  const auto heading = [](const Column& column) { return "\\textbf{" + escaped(column.heading) + '}'; };
  out << fmt::format("}}\n{} \\\\\n\\hline\n", fmt::join(each_of(table.columns, heading), " & "));
  for (const Row& row : table.rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (i > 0) out << " & ";
      if (row.cells[i].text.empty()) continue;
      out << (table.columns[i].error ? "{\\scriptsize $\\pm$ " : "\\texttt{") << escaped(row.cells[i].text)
          << '}';
    }
    out << " \\\\\n";
  }
  out << "\\end{tabular}\n";
}

void write_paragraph(std::ostream& out, std::string_view command, std::string_view text) {
  out << "\\par\\noindent" << command << '{' << escaped(text) << "}\n";
}

}  // namespace

void write_latex(std::ostream& out, const Table& table, Style) {
  if (!table.grid.columns.empty()) write_table(out, table.grid);
  if (!table.summary.empty()) write_paragraph(out, "", table.summary);
  for (const std::vector<Note>* notes : {&table.lead, &table.notes}) {
    for (const Note& note : *notes) {
      if (!note.items.empty()) write_paragraph(out, "\\textbf", note.heading);
      for (const auto& item : note.items) write_paragraph(out, "\\texttt", item);
    }
  }
}

}  // namespace benchrun::runner
