#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/table/table.hpp"

namespace benchrun::runner {

// "name:label", as JMH names a secondary metric; just the name for an empty label.
std::string metric_name(const RunId& id, const std::string& label);

// The value of a parameter, or null.
const std::string* parameter_of(const RunId& id, const std::string& name);

// The leading columns of a table: name, parameters, mode, and threads where the rows differ in them.
class IdentityColumns {
 public:
  void include(const RunId& id);

  Grid table_with(const std::vector<Column>& others) const;

  // Where `base` differs from `id`, a cell shows both.
  Row row_with(const RunId& base, const RunId& id, const std::string& label, std::vector<std::string> others,
               Tone tone) const;

 private:
  bool folds_parameters() const;
  std::vector<std::string> cells_of(const RunId& id, const std::string& label) const;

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
std::string subject_of(const Comparison& row);

// "failed in fork 2 (setup): message"
std::string failure_text(const Failure& failure);

// Why a result is missing or incomplete; empty for a healthy one.
std::string status_text(const Result& result);

}  // namespace benchrun::runner
