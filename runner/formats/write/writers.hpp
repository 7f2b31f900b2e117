#pragma once

#include "formats/table/parts.hpp"

// One source file for each format. Other rooms reach them through formats.hpp.
namespace benchrun::runner {

void write_text(std::ostream& out, const Table& table, Style style);
void write_markdown(std::ostream& out, const Table& table, Style style);
void write_latex(std::ostream& out, const Table& table, Style style);

void write_csv(std::ostream& out, std::span<const Result> results, char separator);
void write_csv(std::ostream& out, const ComparisonDocument& report, char separator);

void write_html(std::ostream& out, std::span<const Result> results, Style style);
void write_html(std::ostream& out, const ComparisonDocument& report, Style style);

// "+5.00% slower [+4.90%, +5.10%]", or as much of that as the row has.
std::string outcome_text(const Comparison& row, Style style);

// The lines of JSON that the HTML page's script works from: an item for each row of the table, in order, and
// the history. They hold no "<", so they cannot end the element that they stand in. NaN is null.
void write_chart_data(std::ostream& out, std::span<const Result> results, Style style);
void write_chart_data(std::ostream& out, const ComparisonDocument& report, Style style);

void write_junit(std::ostream& out, std::span<const Result> results, Style style);
void write_junit(std::ostream& out, const ComparisonDocument& report, Style style);

void write_gbench(std::ostream& out, std::span<const Result> results, Style style);

void write_dashboard_json(std::ostream& out, std::span<const Result> results, Style style);
void write_json(std::ostream& out, std::span<const Result> results, Style style);
void write_json(std::ostream& out, const ComparisonDocument& report, Style style);

}  // namespace benchrun::runner
