#include <page_assets.hpp>

#include "analysis/warnings.hpp"
#include "formats/flame_graph.hpp"
#include "formats/write/writers.hpp"

// The page's markup. All but its charts are plain HTML, so they show where scripts are blocked.
namespace benchrun::runner {
namespace {

const char* class_of(Tone tone) {
  return std::array{"plain", "quiet", "good", "doubtful", "bad"}.at(static_cast<std::size_t>(tone));
}

// On a narrow screen, the main cell and the one after it, which is its error, stand beside the name.
void write_cell(std::ostream& out, const Column& column, const Cell& cell, bool is_main, bool has_heading) {
  const auto& [text, value] = cell;
  out << "<td";
  if (column.align == Align::right)
    out << (is_main ? " class=\"right main\"" : text == "N/A" ? " class=\"right absent\"" : " class=right");
  const char* infinity = value > 0 ? "Infinity" : "-Infinity";
  if (!text.empty() && !std::isnan(value))
    out << " data-value=" << (std::isfinite(value) ? exact_text(value) : infinity);
  if (!text.empty() && has_heading) out << " data-heading=\"" << markup_text(column.heading) << '"';
  out << '>' << (column.error && !text.empty() ? "± " : "") << markup_text(text) << "</td>";
}

// One <tbody> for each row that is not secondary, so that a row and its secondary rows stay together.
void write_html_table(std::ostream& out, const Grid& grid) {
  std::size_t main = 0;
  out << "<section id=table>\n<h2>Table</h2>\n<div class=scroller><table>\n<thead><tr>";
  for (std::size_t i = 0; i < grid.columns.size(); ++i) {
    const Column& column = grid.columns[i];
    if (column.heading == "Score" || column.heading == "Change") main = i;
    out << (column.align == Align::right ? "<th class=right>" : "<th>") << markup_text(column.heading)
        << "</th>";
  }
  out << "</tr>\n";
  for (const Row& row : grid.rows) {
    out << (row.secondary ? "<tr class=secondary>" : fmt::format("<tbody><tr class={}>", class_of(row.tone)));
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const bool has_heading = i > 0 && i != main && i != main + 1 && !grid.columns[i].verdict;
      write_cell(out, grid.columns[i], row.cells[i], i == main, has_heading);
    }
    out << "</tr>\n";
  }
  out << "</table></div>\n</section>\n";
}

void write_each(std::ostream& out, const char* tag, std::span<const std::string> texts) {
  for (const std::string& text : texts) out << fmt::format("<{0}>{1}</{0}>\n", tag, markup_text(text));
}

void write_notes(std::ostream& out, const char* id, const std::vector<Note>& notes) {
  out << "<section id=" << id << ">\n";
  for (const Note& note : notes) {
    out << "<details class=\"note " << class_of(note.tone) << '"'
        << (note.items.empty() && note.tone == Tone::plain ? "" : " open") << "><summary>"
        << markup_text(note.heading) << "</summary>\n";
    if (!note.items.empty()) {
      out << "<ul>\n";
      write_each(out, "li", std::span(note.items).first(note.items.size() - (note.left_out.empty() ? 0 : 1)));
      write_each(out, "li", note.left_out);
      out << "</ul>\n";
    }
    write_each(out, "pre", note.verbatim);
    write_each(out, "p", note.advice);
    out << "</details>\n";
  }
  out << "</section>\n";
}

// The colours come from the figures that the text gives. A box's own samples would not do, since a function
// also answers for the libraries that it calls.
std::string flame_colour(const std::vector<FunctionChange>& functions, const std::string& name) {
  const auto listed = std::ranges::find(functions, name, &FunctionChange::name);
  if (listed == functions.end() || !std::isnormal(listed->change)) return "var(--shade)";
  double largest = 0;
  for (const FunctionChange& function : functions) largest = std::fmax(largest, std::abs(function.change));
  return fmt::format("color-mix(in srgb, var(--{}) {:.0f}%, var(--shade))",
                     listed->change > 0 ? "bad" : "good", 20 + 35 * std::abs(listed->change) / largest);
}

// Both sides on one scale, so that a function that only one of them has shows too.
void write_flame_graphs(std::ostream& out, const Explanation& explanation) {
  const std::vector<CallNode>& nodes = explanation.calls;
  std::array<double, 2> totals{};
  for (const CallNode& node : nodes) {
    if (node.depth == 0) totals = {totals[0] + time_of(node, 0), totals[1] + time_of(node, 1)};
  }
  const double scale_ns = std::max(totals[0], totals[1]);
  const auto box_of = [&](std::size_t i) {
    const std::string name = printable(nodes[i].name);
    return FlameBox{name,
                    fmt::format("{}: {} → {}", name, nanoseconds_text(time_of(nodes[i], 0), scale_ns),
                                nanoseconds_text(time_of(nodes[i], 1), scale_ns)),
                    flame_colour(explanation.functions, nodes[i].name)};
  };
  for (const std::size_t side : {1, 0}) {
    if (!(totals[side] > 0)) continue;
    const FlameGraph graph = draw_flames(nodes, side, scale_ns, box_of);
    out << fmt::format("<svg class=flames height={}>\n{}</svg>\n", graph.height, graph.svg)
        << fmt::format("<p class=hint>{}: {} of CPU time per operation</p>\n", side == 0 ? "Base" : "New",
                       nanoseconds_text(totals[side], scale_ns));
  }
}

void write_explanations(std::ostream& out, const std::vector<const Comparison*>& rows, Style style) {
  if (rows.empty()) return;
  out << "<section id=explanations>\n<h2>Where the time went</h2>\n"
         "<p class=hint>A box is as wide as its time, and stands on its caller. The functions that account "
         "for the difference are red where their time grew, and green where it shrank.</p>\n";
  for (const Comparison* row : rows) {
    out << "<figure><figcaption>"
        << markup_text(printable(subject_of(*row)) + ": " + outcome_text(*row, style)) << "</figcaption>\n";
    write_flame_graphs(out, *row->explanation);
    out << "</figure>\n";
  }
  out << "</section>\n";
}

// Where and when the numbers were taken. Merged files can have several values for one fact.
using Facts = std::map<std::string, std::set<std::string>>;

void add_facts(Facts& facts, const InvocationFacts& invocation) {
  facts["Started"].insert(invocation.time);
  facts["Version"].insert(invocation.version);
  facts["CPU"].insert(invocation.host.cpu);
  facts["Governor"].insert(invocation.host.governor);
  facts["Kernel"].insert(invocation.host.kernel);
  for (const auto& [name, value] : invocation.tags) facts["Tags"].insert(name + "=" + value);
}

void add_facts(Facts& facts, const char* name, const PluginFacts& plugin) {
  facts[name].insert(plugin.path.substr(plugin.path.rfind('/') + 1));
  facts["Compiler"].insert(plugin.compiler);
}

void write_facts(std::ostream& out, const Facts& facts) {
  constexpr std::ptrdiff_t most_values = 8;
  out << "<dl>\n";
  for (const auto& [name, values] : facts) {
    const auto first = values.upper_bound("");
    if (first == values.end()) continue;
    const std::ptrdiff_t count = std::distance(first, values.end());
    std::string text = fmt::to_string(fmt::join(first, std::next(first, std::min(count, most_values)), ", "));
    if (count > most_values) text += fmt::format(" and {} more", count - most_values);
    out << "<div><dt>" << name << "</dt><dd>" << markup_text(printable(text)) << "</dd></div>\n";
  }
  out << "</dl>\n";
}

// What a page has beside its table, in the order in which it is read.
struct Page {
  const char* kind = "results";
  std::string answer;  // of a gate
  std::vector<Note> caveats;
  std::vector<Note> regressions;  // with any, all after `unchecked` is folded away
  std::vector<Note> unchecked;
  std::vector<const Comparison*> explained;
  Facts facts;
};

Note regression_note(const Comparison& row, const ComparisonDocument& report, Style style) {
  const ScoreCells scores(row.unit, style, row.metric.empty() || style.keeps_time_unit);
  Note note{printable(subject_of(row)) + ": " + outcome_text(row, style), Tone::bad};
  std::string text = scores.score(row.base_score).text + " → " + scores.score(row.new_score).text;
  const CodePlace place = place_to_blame(row, report);
  if (!place.function.empty()) text += ", in " + printable(place.function);
  if (!place.file.empty()) text += fmt::format(" at {}:{}", printable(place.file), place.line);
  note.advice = {text};
  if (!row.note.empty()) note.advice.push_back(printable(row.note));
  if (row.explanation && !row.explanation->sentence.empty())
    note.advice.push_back(printable(row.explanation->sentence));
  for (const auto& [id, message] : row.warnings)
    note.advice.push_back(printable(id + ": " + first_line_of(message)));
  return note;
}

// A note that starts with the warnings of one kind, which are taken out of the list.
Note take_warnings(std::vector<Warning>& warnings, std::string_view id, std::string heading) {
  Note note{std::move(heading), Tone::doubtful};
  for (const Warning& warning : warnings) {
    if (warning.id != id) continue;
    for (bool is_first = true; const std::string& line : printable_lines(warning.message)) {
      std::vector<std::string>& lines = std::exchange(is_first, false) ? note.items : note.advice;
      if (std::ranges::count(lines, line) == 0) lines.push_back(line);
    }
  }
  std::erase_if(warnings, [id](const Warning& warning) { return warning.id == id; });
  return note;
}

// Moves what a reviewer must read from the document to the top of the page, so that it is not said twice.
void take_findings(Page& page, ComparisonDocument& report, Style style) {
  const Note weaker =
      take_warnings(report.warnings, warning_id::weaker_check, "What makes this check weaker");
  if (!weaker.items.empty()) page.caveats = {weaker};
  Note unchecked = take_warnings(report.warnings, "set-aside", "Not checked");
  // A history's rows are only those of its last commit.
  for (Comparison& row : report.history ? std::span<Comparison>() : report.comparisons) {
    if (was_not_checked(row) || row.verdict == Verdict::failed) {
      unchecked.items.push_back(printable(subject_of(row) + ": " + outcome_text(row, style) +
                                          (row.note.empty() ? "" : ": " + row.note)));
      if (row.verdict == Verdict::failed) unchecked.tone = Tone::bad;
      row.note.clear();
    }
    if (is_worse(row) && row.verdict != Verdict::failed) {
      page.regressions.push_back(regression_note(row, report, style));
      row.note.clear();
    }
  }
  for (const Result& result : report.added_results) {
    if (result.failure)
      unchecked.items.push_back(printable(to_text(result.id) + " is new, and " + status_text(result)));
  }
  if (!unchecked.items.empty()) page.unchecked = {unchecked};
}

template <typename Data>
void write_page(std::ostream& out, const Page& page, const Data& data, Style style) {
  const Table table = table_of(data, style);
  std::vector<Note> findings, others;  // failures and culprits come before the charts
  for (const Note& note : table.notes) (note.tone == Tone::bad ? findings : others).push_back(note);
  out << R"(<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<meta http-equiv=Content-Security-Policy
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel=icon href="data:,">
)";
  out << "<title>Benchmark " << page.kind << "</title>\n<style>\n" << page_style << "</style>\n";
  out << "<header>\n<h1>Benchmark " << page.kind << "</h1>\n";
  // Nothing stands between an answer and the reasons for it.
  const std::string& answer = page.answer.empty() ? table.summary : page.answer;
  const bool has_answer = !answer.empty();
  if (has_answer) out << "<p id=summary>" << markup_text(answer) << "</p>\n";
  if (!has_answer) write_facts(out, page.facts);
  write_notes(out, "caveats", page.caveats);
  out << "</header>\n";
  write_notes(out, "findings", findings);
  write_notes(out, "regressions", page.regressions);
  write_notes(out, "unchecked", page.unchecked);
  out << (page.regressions.empty() ? "<details id=rest open><summary hidden>" : "<details id=rest><summary>")
      << "Charts, table and notes</summary>\n";
  write_html_table(out, table.grid);
  write_explanations(out, page.explained, style);
  write_notes(out, "notes", others);
  if (has_answer) write_facts(out, page.facts);
  out << "</details>\n<script id=data type=application/x-ndjson>\n";
  write_chart_data(out, data, style);
  out << "</script>\n<script>\n" << page_script << "</script>\n</html>\n";
}

}  // namespace

void write_html(std::ostream& out, std::span<const Result> results, Style style) {
  style.readable = true;
  Page page;
  for (const Result& result : results) {
    if (result.invocation) add_facts(page.facts, *result.invocation);
    if (result.plugin) add_facts(page.facts, "Plugins", *result.plugin);
  }
  const std::vector<Result> in_rank = has_ratios(results) ? ranked(results) : std::vector<Result>();
  write_page(out, page, in_rank.empty() ? results : in_rank, style);
}

void write_html(std::ostream& out, const ComparisonDocument& report, Style style) {
  style.readable = true;
  Page page{.kind = report.history ? "history" : report.bisection ? "bisection" : "comparison"};
  page.explained = explained_rows(report);
  if (report.invocation) add_facts(page.facts, *report.invocation);
  page.facts["Method"] = {report.paired ? "pairs of processes" : "two result files, unpaired"};
  for (const PluginFacts& plugin : report.base_side.plugins) add_facts(page.facts, "Base", plugin);
  for (const PluginFacts& plugin : report.new_side.plugins) add_facts(page.facts, "New", plugin);
  ComparisonDocument rest = report;
  take_findings(page, rest, style);
  const Table review = report.is_gate ? table_of(report, style) : Table();
  page.answer = review.answer;
  for (const Note& note : review.lead) {
    if (!note.verbatim.empty()) page.regressions.push_back({note.heading, Tone::doubtful, {}, note.verbatim});
    if (note.heading.starts_with("Changed functions")) page.unchecked.push_back(note);
  }
  write_page(out, page, rest, style);
}

}  // namespace benchrun::runner
