#pragma once

#include "formats/table/quantities.hpp"
#include "formats/table/table.hpp"

// What tables are made of, and the texts that other formats share with them.
namespace benchrun::runner {

// "name:label", as JMH names a secondary metric; just the name for an empty label.
std::string metric_name(const RunId& id, const std::string& label);

// The value of a parameter, or null.
const std::string* parameter_of(const RunId& id, const std::string& name);

// Writes the scores of one row in a style: bare beside a column of units, or each with a unit that suits it.
class ScoreCells {
 public:
  // `follows_time_unit` is false for a metric on whose unit -tu has no say.
  ScoreCells(std::string unit, Style style, bool follows_time_unit = true);

  static Column units_column(Style style) { return {"Units", Align::right, style.readable}; }

  Cell score(double value) const;  // empty for NaN
  Cell error(double value, double score) const;
  Cell units() const;
  std::string with_unit(double value) const;

 private:
  ShownUnit shown_unit(double value) const { return unit_to_suit(value, unit_, keeps_time_unit_); }
  double to_sort_by(double value) const;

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
  void include(const RunId& id);

  Grid table_with(const std::vector<Column>& others) const;

  // Where `base` differs from `id`, a cell shows both.
  Row row_with(const RunId& base, const RunId& id, const std::string& label, const std::vector<Cell>& others,
               Tone tone) const;

 private:
  bool folds_parameters() const;
  std::vector<Cell> cells_of(const RunId& id, const std::string& label) const;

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
  void add(const std::string& subject, const std::vector<Warning>& warnings);
  void append_to(std::vector<Note>& notes, std::size_t runs) const;

 private:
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
