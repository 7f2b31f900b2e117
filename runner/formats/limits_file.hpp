#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "model/limit.hpp"

// One limit a line:   PATTERN [PARAM=VALUE...] [@mode=MODE] [@threads=N] [METRIC] <= or >= NUMBER UNIT
namespace benchrun::runner {

// Both throw an InputError that names the line.
std::vector<Limit> parse_limits(std::string_view text, const std::string& file_name);
std::vector<Limit> read_limits(const std::string& path);

void write_limits(std::ostream& out, const std::vector<Limit>& limits);

}  // namespace benchrun::runner
