#pragma once

#include <iosfwd>
#include <set>
#include <string>
#include <vector>

#include "formats/table/table.hpp"

// The table and the notes are plain HTML, so they show where scripts are blocked.
namespace benchrun::runner {

// One <tbody> for each row that is not secondary, so that a row and its secondary rows stay together.
void write_html_table(std::ostream& out, const Grid& grid);

// What a note says about one of the `subjects` is marked with it, so that it follows the filter and the sort.
class HtmlNotes {
 public:
  HtmlNotes(const std::vector<Note>& notes, std::set<std::string, std::less<>> subjects);

  // Links that name the trouble at the top, whatever the length of the page.
  void write_links(std::ostream& out) const;
  // Failures, culprits and explanations, which come before the charts.
  void write_findings(std::ostream& out) const { write(out, true); }
  void write_others(std::ostream& out) const { write(out, false); }

 private:
  std::string subject_attribute(std::string_view text) const;
  void write_items(std::ostream& out, const Note& note) const;
  void write(std::ostream& out, bool findings) const;

  const std::vector<Note>& notes_;
  std::set<std::string, std::less<>> subjects_;
};

}  // namespace benchrun::runner
