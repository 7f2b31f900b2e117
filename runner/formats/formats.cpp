#include "formats/formats.hpp"

#include "formats/json/fields.hpp"
#include "formats/write/writers.hpp"

namespace benchrun::runner {
namespace {

// A format that lays out a table serves runs and comparisons alike. One that is `for_people` has no
// scripts to serve.
template <void (*write)(std::ostream&, const Table&, Style), bool for_people = false>
constexpr Format table_format(std::string_view name, decltype(Format::extensions) extensions,
                              std::string_view description) {
  return {name, extensions, description,
          [](std::ostream& out, std::span<const Result> results, Style style) {
            style.readable |= for_people;
            write(out, has_ratios(results) ? table_of(ranked(results), style) : table_of(results, style),
                  style);
          },
          [](std::ostream& out, const ComparisonDocument& report, Style style) {
            style.readable |= for_people;
            write(out, table_of(report, style), style);
          }};
}

template <char separator, class Document>
void as_csv(std::ostream& out, Document document, Style) {
  write_csv(out, document, separator);
}

constexpr std::array formats{
    table_format<write_text>("text", {"txt", "text"}, "The table, with failures and warnings under it"),
    Format{"json", {"json"}, "JMH's JSON with all raw data; the one to keep", write_json, write_json},
    Format{"csv", {"csv"}, "Comma-separated values, with every digit", as_csv<','>, as_csv<','>},
    Format{"scsv", {"scsv"}, "Semicolon-separated values, with every digit", as_csv<';'>, as_csv<';'>},
    table_format<write_latex>("latex", {"tex", "latex"}, "A LaTeX tabular"),
    table_format<write_markdown, true>("markdown", {"md", "markdown"},
                                       "A table for a pull request or a wiki"),
    Format{"html", {"html", "htm"}, "One page with charts that works offline", write_html, write_html},
    Format{"gbench",
           {"gbench.json", "gbench"},
           "Google Benchmark's JSON, with one repetition for each fork",
           write_gbench},
    Format{"dashboard",
           {"dashboard.json", "dashboard"},
           "JMH's JSON, with a name for each run and a time for each score",
           write_dashboard_json},
    Format{"junit", {"xml"}, "JUnit XML, with a test case for each row", write_junit, write_junit},
};

}  // namespace

std::span<const Format> all_formats() { return formats; }

const Format* format_named(std::string_view name) {
  const auto found = std::ranges::find(formats, lower_case(name), &Format::name);
  return found != formats.end() ? &*found : nullptr;
}

// The longest ending comes first, so ".gbench.json" wins over ".json".
const Format* format_for_path(std::string_view path) {
  for (std::size_t dot = path.find('.'); dot < path.size() - 1; dot = path.find('.', dot + 1)) {
    for (const Format& format : formats) {
      if (std::ranges::count(format.extensions, lower_case(path.substr(dot + 1))) != 0) return &format;
    }
  }
  return nullptr;
}

ResultDocument read_result_file(const std::string& path) {
  ResultDocument document;
  const auto add_result = [&document](const Field& entry) {
    auto& results = std::get<RunDocument>(document);
    check_run_count(results.size() + 1);
    results.push_back(value_of<Result>(entry));
  };
  const auto read_object = [&](const Field& root) {
    if (root["comparisons"] || root["formatVersion"]) {
      document = value_of<ComparisonDocument>(root);
    } else if (root["primaryMetric"]) {
      add_result(root);  // PowerShell and jq unwrap a list of one
    } else if (root["benchmarks"]) {
      document = read_gbench(root);
    } else if (root["results"]) {
      document = read_hyperfine(root);
    } else {
      throw BadDocument(not_results);
    }
  };
  read_text(path, bounds::result_file_bytes,
            [&](const NextPiece& next) { read_json(next, add_result, read_object); });
  return document;
}

}  // namespace benchrun::runner
