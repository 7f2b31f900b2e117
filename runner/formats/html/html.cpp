#include <page_assets.hpp>

#include "analysis/unpaired.hpp"
#include "base/text_values.hpp"
#include "formats/flame_graph.hpp"
#include "formats/table/parts.hpp"
#include "formats/write/writers.hpp"

// The page's markup. All but its charts are plain HTML, so they show where scripts are blocked.
namespace benchrun::runner {
namespace {

constexpr std::size_t unfolded_items = 8;  // as in notes.js

// How the notes name the runs that the charts' data has items for.
using RunSubjects = std::set<std::string, std::less<>>;

const char* class_of(Tone tone) {
  return std::array{"plain", "quiet", "good", "doubtful", "bad"}.at(static_cast<std::size_t>(tone));
}

// The column that stands beside the name on a narrow screen.
std::size_t main_column(const std::vector<Column>& columns) {
  const auto place_of = [&columns](std::string_view heading) {
    return static_cast<std::size_t>(std::ranges::find(columns, heading, &Column::heading) - columns.begin());
  };
  return place_of("Change") < columns.size() ? place_of("Change") : place_of("Score");
}

void write_cell(std::ostream& out, const Column& column, const Cell& cell, bool is_main, bool is_name) {
  const auto& [text, value] = cell;
  out << "<td";
  if (column.align == Align::right)
    out << (is_main ? " class=\"right main\"" : text == "N/A" ? " class=\"right absent\"" : " class=right");
  const char* infinity = value > 0 ? "Infinity" : "-Infinity";
  if (!text.empty() && !std::isnan(value))
    out << " data-value=" << (std::isfinite(value) ? exact_text(value) : infinity);
  if (!text.empty() && !is_name && !is_main && !column.error && !column.verdict)
    out << " data-heading=\"" << markup_text(column.heading) << '"';
  out << '>' << (column.error && !text.empty() ? "± " : "") << markup_text(text) << "</td>";
}

// Links that name the trouble at the top, whatever the length of the page.
void write_links(std::ostream& out, const std::vector<Note>& notes) {
  out << "<nav><a href=#table class=quiet>Table</a>";
  for (std::size_t i = 0; i < notes.size(); ++i) {
    if (notes[i].tone == Tone::plain) continue;
    out << "<a href=#note-" << i << " class=" << class_of(notes[i].tone) << '>'
        << markup_text(notes[i].heading) << "</a>";
  }
  out << "</nav>\n";
}

// For the first subject that starts at a word of the text.
std::string subject_attribute(const RunSubjects& subjects, std::string_view text) {
  for (;;) {
    auto subject = subjects.upper_bound(text);
    if (subject != subjects.begin() && text.starts_with(*--subject))
      return " data-subject=\"" + markup_text(*subject) + '"';
    const std::size_t space = text.find(' ');
    if (space == std::string_view::npos) return "";
    text.remove_prefix(space + 1);
  }
}

void write_items(std::ostream& out, const Note& note, const RunSubjects& subjects) {
  std::vector<std::string_view> items(note.items.begin(), note.items.end() - (note.left_out.empty() ? 0 : 1));
  items.insert(items.end(), note.left_out.begin(), note.left_out.end());
  const bool folds = items.size() > unfolded_items + 1;
  out << "<ul>\n";
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (folds && i == unfolded_items)
      out << "</ul><details><summary>and " << items.size() - i << " more</summary><ul>\n";
    out << "<li" << subject_attribute(subjects, items[i]) << '>' << markup_text(items[i]) << "</li>\n";
  }
  out << (folds ? "</ul></details>\n" : "</ul>\n");
}

// Findings are failures, culprits and explanations, which come before the charts. What a note says about one
// of the `subjects` is marked with it, so that it follows the filter and the sort.
void write_notes(std::ostream& out, const std::vector<Note>& notes, const RunSubjects& subjects,
                 bool findings) {
  for (std::size_t i = 0; i < notes.size(); ++i) {
    const Note& note = notes[i];
    const std::string subject = subject_attribute(subjects, note.heading);
    const bool explains_row = !subject.empty() && !note.items.empty();
    if ((note.tone == Tone::bad || explains_row) != findings) continue;
    out << "<details id=note-" << i << " class=\"note " << class_of(note.tone) << '"' << subject
        << (note.items.empty() && note.tone == Tone::plain ? "" : " open") << "><summary>"
        << markup_text(note.heading) << "</summary>\n";
    if (!note.items.empty()) write_items(out, note, subjects);
    if (!note.verbatim.empty()) {
      out << "<pre>\n";
      for (const auto& line : note.verbatim) out << markup_text(line) << '\n';
      out << "</pre>\n";
    }
    for (const auto& line : note.advice) out << "<p>" << markup_text(line) << "</p>\n";
    out << "</details>\n";
  }
}

// Both sides on one scale, so that a function that only one of them has shows too.
void write_flame_graphs(std::ostream& out, const std::vector<CallNode>& nodes) {
  std::vector<double> own_changes(nodes.size());  // without those of the callees
  std::array<double, 2> totals{};
  std::vector<std::size_t> callers;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const double change = time_of(nodes[i], 1) - time_of(nodes[i], 0);
    callers.resize(nodes[i].depth);
    own_changes[i] += change;
    if (!callers.empty()) own_changes[callers.back()] -= change;
    if (callers.empty()) totals = {totals[0] + time_of(nodes[i], 0), totals[1] + time_of(nodes[i], 1)};
    callers.push_back(i);
  }
  double largest_change = 0;
  for (const double change : own_changes) largest_change = std::max(largest_change, std::abs(change));

  const double scale_ns = std::max(totals[0], totals[1]);
  const auto box_of = [&](std::size_t i) {
    const std::string name = printable(nodes[i].name);
    const double strength = largest_change > 0 ? std::abs(own_changes[i]) / largest_change : 0;
    return FlameBox{name,
                    fmt::format("{}: {} → {}", name, nanoseconds_text(time_of(nodes[i], 0), scale_ns),
                                nanoseconds_text(time_of(nodes[i], 1), scale_ns)),
                    fmt::format("color-mix(in srgb, var(--{}) {:.0f}%, var(--shade))",
                                own_changes[i] > 0 ? "bad" : "good", 55 * strength)};
  };
  for (const std::size_t side : {1, 0}) {
    if (!(totals[side] > 0)) continue;
    const FlameGraph graph = draw_flames(nodes, side, scale_ns, box_of);
    out << fmt::format("<svg class=flames height={}>\n{}</svg>\n", graph.height, graph.svg)
        << fmt::format("<p class=hint>{}: {} of CPU time per operation</p>\n", side == 0 ? "Base" : "New",
                       nanoseconds_text(totals[side], scale_ns));
  }
}

// One <tbody> for each row that is not secondary, so that a row and its secondary rows stay together.
void write_html_table(std::ostream& out, const Grid& grid) {
  out << "<div class=scroller><table>\n<thead><tr>";
  for (const Column& column : grid.columns)
    out << (column.align == Align::right ? "<th class=right>" : "<th>") << markup_text(column.heading)
        << "</th>";
  out << "</tr>\n";
  const std::size_t main = main_column(grid.columns);
  for (const Row& row : grid.rows) {
    out << (row.secondary ? "<tr class=secondary>" : fmt::format("<tbody><tr class={}>", class_of(row.tone)));
    for (std::size_t i = 0; i < row.cells.size(); ++i)
      write_cell(out, grid.columns[i], row.cells[i], i == main, i == 0);
    out << "</tr>\n";
  }
  out << "</table></div>\n";
}

// A section with each explained row's sentence and differential flame graph; nothing if there is none.
void write_explanations(std::ostream& out, const ComparisonDocument& report) {
  const std::vector<const Comparison*> rows = explained_rows(report);
  if (rows.empty()) return;
  out << "<section id=explanations>\n<h2>Where the time went</h2>\n"
         "<p class=hint>Differential flame graphs. A box is as wide as its time, and stands on its caller. "
         "It is red where its own time grew, and green where it shrank.</p>\n<div>\n";
  for (const Comparison* row : rows) {
    const std::string subject = markup_text(printable(subject_of(*row)));
    out << "<figure data-subject=\"" << subject << "\"><figcaption><b>" << subject << ":</b> "
        << markup_text(printable(row->explanation->sentence)) << "</figcaption>\n";
    write_flame_graphs(out, row->explanation->calls);
    out << "</figure>\n";
  }
  out << "</div>\n</section>\n";
}

// Where and when the numbers were taken. Merged files can have several values for one fact.
class Facts {
 public:
  void add(const std::string& name, const std::string& value) {
    if (!value.empty()) values_[name].insert(value);
  }

  void add(const InvocationFacts* facts) {
    if (facts == nullptr) return;
    add("Started", facts->time);
    add("Version", facts->version);
    add("CPU", facts->host.cpu);
    add("Governor", facts->host.governor);
    add("Kernel", facts->host.kernel);
    for (const auto& [name, value] : facts->tags) add("Tags", name + "=" + value);
  }

  void add(const std::string& name, const PluginFacts& plugin) {
    add(name, plugin.path.substr(plugin.path.rfind('/') + 1));
    add("Compiler", plugin.compiler);
  }

  void write(std::ostream& out) const {
    constexpr std::size_t most_values = 8;
    out << "<dl>\n";
    for (const auto& [name, values] : values_) {
      out << "<div><dt>" << name << "</dt><dd>";
      auto value = values.begin();
      for (std::size_t i = 0; i < std::min(values.size(), most_values); ++i) {
        out << (i > 0 ? ", " : "") << markup_text(printable(*value++));
      }
      if (values.size() > most_values) out << " and " << values.size() - most_values << " more";
      out << "</dd></div>\n";
    }
    out << "</dl>\n";
  }

 private:
  std::map<std::string, std::set<std::string>> values_;
};

RunSubjects subjects_in(const ComparisonDocument& report) {
  RunSubjects subjects;
  for (const auto* ids : {&report.added, &report.removed}) {
    for (const RunId& id : *ids) subjects.insert(printable(to_text(id)));
  }
  if (report.history) {
    for (const HistorySeries& series : report.history->series)
      subjects.insert(printable(subject_of(series.id, series.metric)));
  } else {
    for (const Comparison& row : report.comparisons) subjects.insert(printable(subject_of(row)));
  }
  return subjects;
}

template <typename Data>
void write_page(std::ostream& out, const char* title, const Facts& facts, const RunSubjects& subjects,
                const Data& data, const std::optional<History>& history, Style style) {
  style.readable = true;
  const Table table = table_of(data, style);
  out << R"(<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<meta http-equiv=Content-Security-Policy
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel=icon href="data:,">
)";
  out << "<title>" << title << "</title>\n<style>\n" << page_style << "</style>\n";
  out << "<header>\n<h1>" << title << "</h1>\n";
  if (!table.summary.empty()) out << "<p id=summary>" << markup_text(table.summary) << "</p>\n";
  facts.write(out);
  write_links(out, table.notes);
  out << "</header>\n<section id=findings>\n";
  write_notes(out, table.notes, subjects, true);
  out << "</section>\n";
  if constexpr (std::is_same_v<Data, ComparisonDocument>) write_explanations(out, data);
  out << "<section id=table>\n<h2>Table</h2>\n";
  write_html_table(out, table.grid);
  out << "</section>\n<section id=notes>\n";
  write_notes(out, table.notes, subjects, false);
  out << "</section>\n<script id=data type=application/json>";
  write_chart_data(out, data, history, style);
  out << "</script>\n<script>\n" << page_script << "</script>\n</html>\n";
}

}  // namespace

void write_html(std::ostream& out, std::span<const Result> results, Style style) {
  Facts facts;
  RunSubjects subjects;
  for (const Result& result : results) {
    subjects.insert(printable(to_text(result.id)));
    facts.add(result.invocation.get());
    if (result.plugin) facts.add("Plugins", *result.plugin);
  }
  const std::vector<Result> in_rank = has_ratios(results) ? ranked(results) : std::vector<Result>();
  write_page(out, "Benchmark results", facts, subjects, in_rank.empty() ? results : in_rank,
             history_of(results), style);
}

void write_html(std::ostream& out, const ComparisonDocument& report, Style style) {
  Facts facts;
  facts.add(report.invocation.get());
  facts.add("Method", report.paired ? "pairs of processes" : "two result files, unpaired");
  for (const PluginFacts& plugin : report.base_side.plugins) facts.add("Base", plugin);
  for (const PluginFacts& plugin : report.new_side.plugins) facts.add("New", plugin);
  const char* title = report.history     ? "Benchmark history"
                      : report.bisection ? "Benchmark bisection"
                                         : "Benchmark comparison";
  write_page(out, title, facts, subjects_in(report), report, report.history, style);
}

}  // namespace benchrun::runner
