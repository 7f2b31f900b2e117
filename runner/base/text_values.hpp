#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace benchrun::runner {

// Three decimals; three significant digits where those would hide the value.
std::string score_text(double score);

// As precise as the score that it belongs to, and never rounded down to zero. Empty for NaN.
std::string error_text(double error, double score);

// The shortest text that reads back as the same number, or "NaN", "+INF" or "-INF".
std::string exact_text(double value);

// 0.0123 gives "1.23%".
std::string percent_text(double fraction);

// With visible escapes for control characters, direction overrides and invalid UTF-8.
std::string printable(std::string_view text);

// Each line of the text, printable, with tabs as spaces.
std::vector<std::string> printable_lines(std::string_view text);

}  // namespace benchrun::runner
