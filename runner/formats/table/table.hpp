#pragma once

#include "formats/formats.hpp"

// What people read, before a format gives it a syntax. All text in a table is already printable.
namespace benchrun::runner {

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

}  // namespace benchrun::runner
