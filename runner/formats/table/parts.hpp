#pragma once

#include "analysis/scores.hpp"
#include "formats/formats.hpp"

// Numbers for people: three significant digits, in a unit that suits them.
namespace benchrun::runner {

// Digits before the point are never dropped.
std::string digits_text(double value, int digits = 3);

struct ShownUnit {
  double divisor = 1;
  std::string name;  // printable, and empty for a plain count
};

// 47519484 "ns/op" is shown in "ms", 9.78e11 "items/s" in "G items/s", 2.5e10 "B/s" in "GB/s". With
// `keep_time_unit`, a time or a rate of operations stays in the unit that it has.
ShownUnit unit_to_suit(double value, std::string_view unit, bool keep_time_unit = false);

// "47.5 ms". Empty for NaN.
std::string quantity_text(double value, const ShownUnit& unit, int digits = 3);

// Whether a score's unit is one that somebody asked for, and not the default of its mode.
bool is_chosen_time_unit(std::string_view unit);

// For a ratio of costs: "7.4× slower", "1.08× faster". A cost that is no time is "worse" or "better".
std::string factor_text(double ratio, bool is_time = true);

// "[7.1×, 7.7×]", as factors of the kind that `ratio` gets; with words where the ends differ in kind.
std::string factor_interval_text(double ratio, const std::array<double, 2>& ends, bool is_time = true);

// Whether a ratio reads better as a factor than as a percentage: from twice, or half, on.
bool is_large_change(double ratio);

// "1.25 ms"
std::string time_text(double ns);

// "42 s", "3 min 20 s"
std::string duration_text(double seconds);

// What people read, before a format gives it a syntax. All text in a table is already printable.

enum class Tone { plain, quiet, good, doubtful, bad };

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::left;
  bool optional = false;  // left out when every cell is empty
  bool error = false;     // its cells are half-widths, shown after "±"
  bool verdict = false;   // its cells say in a word what the tone of the row says
};

struct Cell {
  Cell(std::string shown = {}, double number = not_a_number) : text(std::move(shown)), value(number) {}
  Cell(const char* shown) : text(shown) {}

  std::string text;
  double value = not_a_number;  // to sort by: times in nanoseconds, rates per second, NaN for text
};

struct Row {
  std::vector<Cell> cells;
  Tone tone = Tone::plain;
  bool secondary = false;     // belongs to the row above
  bool starts_group = false;  // of the rows that share a baseline's run
};

struct Grid {
  std::vector<Column> columns;
  std::vector<Row> rows;
};

// A paragraph under the table.
struct Note {
  std::string heading;
  Tone tone = Tone::plain;
  std::vector<std::string> items;
  std::vector<std::string> verbatim;  // lines whose spacing matters
  std::vector<std::string> advice;
  std::vector<std::string> left_out;  // the items that the last one counts
};

struct Table {
  std::string summary;
  Grid grid;
  std::vector<Note> notes;
  // Only a gate has these. They come first, and the rest may be folded away.
  std::string answer;
  std::vector<Note> lead;
};

Table table_of(std::span<const Result> results, Style style = {});
Table table_of(const ComparisonDocument& report, Style style = {});

// What tables are made of, and the texts that other formats share with them.

// "name:label", as JMH names a secondary metric; just the name for an empty label.
std::string metric_name(const RunId& id, const std::string& label);

// The value of a parameter, or null.
const std::string* parameter_of(const RunId& id, const std::string& name);

// Writes the scores of one row in a style: bare beside a column of units, or each with a unit that suits it.
class ScoreCells {
 public:
  // `follows_time_unit` is false for a metric on whose unit -tu has no say.
  ScoreCells(std::string unit, Style style, bool follows_time_unit = true)
      : unit_(std::move(unit)),
        readable_(style.readable),
        keeps_time_unit_(follows_time_unit && (style.keeps_time_unit || is_chosen_time_unit(unit_))) {}

  static Column units_column(Style style) { return {"Units", Align::right, style.readable}; }

  // empty for NaN
  Cell score(double value) const {
    if (std::isnan(value)) return {};
    return {readable_ ? quantity_text(value, shown_unit(value)) : score_text(value), to_sort_by(value)};
  }

  Cell error(double value, double score) const {
    const ShownUnit unit = shown_unit(std::fmax(std::abs(score), value));
    return {readable_ ? quantity_text(value, unit, 2) : error_text(value, score), to_sort_by(value)};
  }

  Cell units() const { return readable_ ? "" : printable(unit_); }

  std::string with_unit(double value) const {
    return readable_ && !std::isnan(value) ? score(value).text : score_text(value) + " " + unit_;
  }

 private:
  ShownUnit shown_unit(double value) const { return unit_to_suit(value, unit_, keeps_time_unit_); }

  double to_sort_by(double value) const {
    return convert_unit(value, unit_, "ns").value_or(convert_unit(value, unit_, "ops/s").value_or(value));
  }

  std::string unit_;
  bool readable_;
  bool keeps_time_unit_;
};

// A change and its interval. For people, a large one is a factor: "7.4× slower".
std::array<Cell, 2> change_cells(double change, const std::array<double, 2>& ends, const std::string& unit,
                                 Style style);

// The leading columns of a table: name, parameters, mode, and threads where the rows differ in them.
class IdentityColumns {
 public:
  void include(const RunId& id) {
    for (const auto& parameter : id.params) parameters_.insert(parameter.first);
    threads_.insert(id.threads);
  }

  Grid table_with(const std::vector<Column>& others) const {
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

  // Where `base` differs from `id`, a cell shows both.
  Row row_with(const RunId& base, const RunId& id, const std::string& label, const std::vector<Cell>& others,
               Tone tone) const {
    std::vector<Cell> cells = cells_of(id, label);
    const std::vector<Cell> base_cells = base != id ? cells_of(base, label) : std::vector<Cell>();
    for (std::size_t i = 0; i < base_cells.size(); ++i) {
      if (base_cells[i].text != cells[i].text) cells[i].text.insert(0, base_cells[i].text + " → ");
    }
    cells.insert(cells.end(), others.begin(), others.end());
    return {std::move(cells), tone};
  }

 private:
  static constexpr std::size_t most_parameter_columns = 12;

  bool folds_parameters() const { return parameters_.size() > most_parameter_columns; }

  std::vector<Cell> cells_of(const RunId& id, const std::string& label) const {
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

  std::set<std::string> parameters_;
  std::set<int> threads_;
};

void drop_empty_columns(Grid& table);

// Adds a note that lists items, unless there are none. A list longer than `most` ends with a count.
void add_list(std::vector<Note>& notes, std::string heading, Tone tone, std::vector<std::string> items,
              std::size_t most = 50);

// Gathers warnings into one note for each kind and advice.
class WarningNotes {
 public:
  // An empty subject means the whole run.
  void add(const std::string& subject, const std::vector<Warning>& warnings) {
    for (const auto& [id, message] : warnings) {
      const std::string seen = first_line_of(message);
      Findings& kind = kinds_[{id, message.substr(std::min(seen.size() + 1, message.size()))}];
      Subjects& subjects = kind.subjects[seen];
      if (subjects.empty()) kind.order.push_back(seen);
      subjects.push_back(subject);
    }
  }

  void append_to(std::vector<Note>& notes, std::size_t runs) const {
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

 private:
  static constexpr std::size_t most_warning_items = 8;

  using Subjects = std::vector<std::string>;
  struct Findings {
    std::vector<std::string> order;
    std::map<std::string, Subjects> subjects;  // by what was seen
  };
  std::map<std::pair<std::string, std::string>, Findings> kinds_;  // by id and advice
};

// "+1.23%" and "[+1.00%, +1.50%]"; empty for NaN.
std::string change_text(double change);
std::string interval_text(const std::array<double, 2>& ends);

// The row's run and metric, for messages.
std::string subject_of(RunId id, const std::string& metric);
inline std::string subject_of(const Comparison& row) { return subject_of(row.id, row.metric); }

// "failed in fork 2 (setup): message"
std::string failure_text(const Failure& failure);

// Why a result is missing or incomplete; empty for a healthy one.
std::string status_text(const Result& result);

// Puts the findings into the table that compares the two ends.
void add_bisection(Table& table, const Bisection& bisection, bool is_finished);

Table table_of(const History& history, Style style);

// The steps, the creep, and what was not measured or not paired.
std::vector<Note> notes_of(const History& history);

// "+5.00% [+4.90%, +5.10%]"
std::string to_text(const Change& change);

// Where a step that ends at this point lies.
std::string place_of(const HistoryPoint& point);

// The rows that have an explanation. Of those that share one, only the first.
std::vector<const Comparison*> explained_rows(const ComparisonDocument& report);

// "1.25 µs", in the unit that suits `scale_ns`.
std::string nanoseconds_text(double ns, double scale_ns);

bool has_ratios(std::span<const Result> results);

// "7.4× slower", "baseline" or "no clear difference"; empty where there is no ratio.
std::string ratio_in_words(const Result& result);

// The rows that share a baseline's run together, fastest first; after them those that have none.
std::vector<Result> ranked(std::span<const Result> results);

// Puts the answer of a gate, its regressions and what it did not check before the table.
void add_review(Table& table, const ComparisonDocument& report);
// Whether it is slower, uses more memory, is beyond a limit or has failed. That may be accepted.
bool is_worse(const Comparison& row);
bool was_not_checked(const Comparison& row);
// Empty where it is not known.
CodePlace place_to_blame(const Comparison& row, const ComparisonDocument& report);
// With its size, its interval, its function and its line.
std::string regression_text(const Comparison& row, const ComparisonDocument& report);

// Whether tables and charts leave it out.
bool is_only_counted(const Comparison& row);
// "no benchmark runs", as far as that is known.
std::string unrun_text(const ComparisonDocument& report);
// Whether one of a changed function's runs is this row, or the command that prints it.
inline bool runs_as(const std::pair<const std::string, std::string>& run, const RunId& row) {
  return run.first == to_text(row) || row.name.starts_with(run.second + ": ");
}
// Each with its place, and with the verdicts of the rows that run it.
std::vector<std::string> changed_function_texts(const ComparisonDocument& report, bool are_run);

}  // namespace benchrun::runner
