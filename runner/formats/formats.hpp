#pragma once

#include <array>
#include <iosfwd>
#include <span>
#include <string_view>

#include "formats/table/style.hpp"
#include "model/comparison.hpp"
#include "model/result.hpp"

namespace benchrun::runner {

struct Format {
  std::string_view name;
  std::array<std::string_view, 2> extensions;  // without the dot: the usual one, and maybe another
  std::string_view description;
  void (*write_results)(std::ostream&, std::span<const Result>, Style);
  void (*write_comparison)(std::ostream&, const ComparisonDocument&,
                           Style);  // null where there is no such form
};

std::span<const Format> all_formats();

// Both ignore letter case, and return null when nothing matches.
const Format* format_named(std::string_view name);
const Format* format_for_path(std::string_view path);

}  // namespace benchrun::runner
