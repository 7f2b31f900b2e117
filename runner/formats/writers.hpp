#pragma once

#include <iosfwd>
#include <span>

#include "formats/formats.hpp"
#include "formats/sheet.hpp"

// One source file for each format. Other rooms reach them through formats.hpp.
namespace benchrun::runner {

void write_text(std::ostream& out, const Sheet& sheet, Style style);

void write_json(std::ostream& out, std::span<const Result> results, Style style);
void write_json(std::ostream& out, const ComparisonReport& report, Style style);

}  // namespace benchrun::runner
