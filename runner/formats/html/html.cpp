#include <fmt/format.h>

#include <array>
#include <map>
#include <ostream>
#include <page_assets.hpp>
#include <set>
#include <type_traits>

#include "analysis/history.hpp"
#include "base/text_values.hpp"
#include "formats/html/flame_graphs.hpp"
#include "formats/html/history_charts.hpp"
#include "formats/html/html_data.hpp"
#include "formats/write/writers.hpp"

// The table and the notes are plain HTML, so they show where scripts are blocked. The script adds the charts.
namespace benchrun::runner {
namespace {

const char* class_of(Tone tone) {
  return std::array{"plain", "quiet", "good", "doubtful", "bad"}.at(static_cast<std::size_t>(tone));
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

// One <tbody> for each item of the chart data: a row and its secondary rows stay together when sorted.
void write_table(std::ostream& out, const Grid& table) {
  const auto attributes = [](const Column& column) {
    return column.align == Align::right ? " class=right" : "";
  };
  out << "<div class=scroller><table>\n<thead><tr>";
  for (const Column& column : table.columns) {
    out << "<th" << attributes(column) << '>' << markup_text(column.heading) << "</th>";
  }
  out << "</tr>\n";
  for (const Row& row : table.rows) {
    out << (row.secondary ? "<tr class=secondary>" : fmt::format("<tbody><tr class={}>", class_of(row.tone)));
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const Column& column = table.columns[i];
      out << "<td" << attributes(column) << '>' << (column.error && !row.cells[i].empty() ? "± " : "")
          << markup_text(row.cells[i]) << "</td>";
    }
    out << "</tr>\n";
  }
  out << "</table></div>\n";
}

void write_note(std::ostream& out, const Note& note) {
  out << "<details class=\"note " << class_of(note.tone) << '"' << (note.items.empty() ? "" : " open")
      << "><summary>" << markup_text(note.heading) << "</summary>\n";
  if (!note.items.empty()) {
    out << "<ul>\n";
    for (const auto& item : note.items) out << "<li>" << markup_text(item) << "</li>\n";
    out << "</ul>\n";
  }
  if (!note.verbatim.empty()) {
    out << "<pre>\n";
    for (const auto& line : note.verbatim) out << markup_text(line) << '\n';
    out << "</pre>\n";
  }
  for (const auto& line : note.advice) out << "<p>" << markup_text(line) << "</p>\n";
  out << "</details>\n";
}

// Trouble is named at the top, whatever the length of the page.
void write_alerts(std::ostream& out, const std::vector<Note>& notes) {
  std::set<std::string> named;
  out << "<nav>";
  for (const Note& note : notes) {
    if (note.tone == Tone::plain || !named.insert(note.heading).second) continue;
    out << "<a href=#notes class=" << class_of(note.tone) << '>' << markup_text(note.heading) << "</a>";
  }
  out << "</nav>\n";
}

template <typename Data>
void write_page(std::ostream& out, const char* title, const Facts& facts, const Data& data,
                const std::optional<History>& history) {
  const Table table = table_of(data);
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
  write_alerts(out, table.notes);
  out << "</header>\n";
  if constexpr (std::is_same_v<Data, ComparisonDocument>) write_explanations(out, data);
  if (history) write_history_charts(out, *history);
  out << "<section id=table>\n<h2>Table</h2>\n";
  write_table(out, table.grid);
  out << "</section>\n<section id=notes>\n";
  for (const Note& note : table.notes) write_note(out, note);
  // The script expects a row of the table for each row of the data.
  if (history && history->paired) {
    out << "</section>\n</html>\n";
    return;
  }
  out << "</section>\n<script id=data type=application/json>";
  write_chart_data(out, data);
  out << "</script>\n<script>\n" << page_script << "</script>\n</html>\n";
}

}  // namespace

void write_html(std::ostream& out, std::span<const Result> results, Style) {
  Facts facts;
  for (const Result& result : results) {
    facts.add(result.invocation.get());
    if (result.plugin) facts.add("Plugins", *result.plugin);
  }
  write_page(out, "Benchmark results", facts, results, history_of(results));
}

void write_html(std::ostream& out, const ComparisonDocument& report, Style) {
  Facts facts;
  facts.add(report.invocation.get());
  facts.add("Method", report.paired ? "pairs of processes" : "two result files, unpaired");
  for (const PluginFacts& plugin : report.base_side.plugins) facts.add("Base", plugin);
  for (const PluginFacts& plugin : report.new_side.plugins) facts.add("New", plugin);
  write_page(out, report.history ? "Benchmark history" : "Benchmark comparison", facts, report,
             report.history);
}

}  // namespace benchrun::runner
