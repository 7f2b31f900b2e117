#include "formats/formats.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "formats/writers.hpp"

namespace benchrun::runner {
namespace {

using Extensions = std::span<const std::string_view>;

// A format that lays out a sheet serves runs and comparisons alike.
template <void (*write)(std::ostream&, const Sheet&, Style)>
constexpr Format sheet_format(std::string_view name, Extensions extensions, std::string_view description) {
  return {name, extensions, description,
          [](std::ostream& out, std::span<const Result> results, Style style) {
            write(out, sheet_of(results), style);
          },
          [](std::ostream& out, const ComparisonReport& report, Style style) {
            write(out, sheet_of(report), style);
          }};
}

constexpr std::array<std::string_view, 2> text_extensions{"txt", "text"};
constexpr std::array<std::string_view, 1> json_extensions{"json"};

constexpr std::array formats{
    sheet_format<write_text>("text", text_extensions, "The table, with failures and warnings under it"),
    Format{"json", json_extensions, "JMH's JSON with all raw data; the one that benchrun reads back",
           write_json, write_json},
};

bool same_word(std::string_view given, std::string_view lower_case) {
  return std::equal(given.begin(), given.end(), lower_case.begin(), lower_case.end(),
                    [](unsigned char a, unsigned char b) { return std::tolower(a) == b; });
}

}  // namespace

std::span<const Format> all_formats() { return formats; }

const Format* format_named(std::string_view name) {
  for (const Format& format : formats) {
    if (same_word(name, format.name)) return &format;
  }
  return nullptr;
}

const Format* format_for_path(std::string_view path) {
  const Format* best = nullptr;
  std::size_t longest = 0;  // so that ".gbench.json" wins over ".json"
  for (const Format& format : formats) {
    for (const std::string_view extension : format.extensions) {
      if (extension.size() <= longest || extension.size() >= path.size()) continue;
      const std::size_t dot = path.size() - extension.size() - 1;
      if (path[dot] != '.' || !same_word(path.substr(dot + 1), extension)) continue;
      best = &format;
      longest = extension.size();
    }
  }
  return best;
}

}  // namespace benchrun::runner
