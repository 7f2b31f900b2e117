#pragma once

#include "model/comparison.hpp"

namespace benchrun::runner {

struct Style {
  bool colour = false;  // only the text format uses it
  // Units and digits suit each number, and throughput is a column. Scripts read the other form.
  bool readable = false;
  bool keeps_time_unit = false;  // even the default one, since -tu asked for it
};

struct Format {
  std::string_view name;
  std::array<std::string_view, 2> extensions;  // without the dot: the usual one, and maybe another
  std::string_view description;
  void (*write_results)(std::ostream&, std::span<const Result>, Style);
  void (*write_comparison)(std::ostream&, const ComparisonDocument&, Style);  // null if it has no such form
};

std::span<const Format> all_formats();

// Both ignore letter case, and return null when nothing matches.
const Format* format_named(std::string_view name);
const Format* format_for_path(std::string_view path);

// Reads our JSON, JMH's, Google Benchmark's or hyperfine's. Statistics are the file's own, and a primary
// metric has no count, until recompute_primary() has run. Throws an InputError that names the file and the
// place in it.
ResultDocument read_result_file(const std::string& path);

// One limit a line:   PATTERN [PARAM=VALUE...] [@mode=MODE] [@threads=N] [METRIC] <= or >= NUMBER UNIT
// Both throw an InputError that names the line.
std::vector<Limit> parse_limits(std::string_view text, const std::string& file_name);
std::vector<Limit> read_limits(const std::string& path);

void write_limits(std::ostream& out, const std::vector<Limit>& limits);

}  // namespace benchrun::runner
