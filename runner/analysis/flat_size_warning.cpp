#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "analysis/warning_ids.hpp"
#include "analysis/warnings.hpp"
#include "base/text.hpp"
#include "model/arguments.hpp"

namespace benchrun::runner {
namespace {

constexpr double least_span = 100;
constexpr double flat_ratio = 1.5;
// Lookups are flat and right. A loop that became a formula is flat and takes only a few cycles.
constexpr double few_cycles = 6;

struct Point {
  double size;
  std::size_t index;

  bool operator<(const Point& other) const {
    return std::pair(size, index) < std::pair(other.size, other.index);
  }
};

// Google Benchmark's unnamed arguments may be anything.
bool is_unnamed(const std::string& name) {
  return name.starts_with("arg") && name.size() > 3 &&
         name.find_first_not_of("0123456789", 3) == std::string::npos;
}

std::optional<double> size_in(const std::string& name, const std::string& value) {
  const std::string word = lower_case(name);
  const auto ends_like = [&word](std::string_view ending) { return word.ends_with(ending); };
  constexpr std::array<std::string_view, 7> endings{"size",  "length", "len",     "count",
                                                    "bytes", "items",  "elements"};
  if (word != "n" && !is_unnamed(name) && std::none_of(endings.begin(), endings.end(), ends_like))
    return std::nullopt;
  double size = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), size);
  return error == std::errc() && end == value.data() + value.size() && size > 0 ? std::optional(size)
                                                                                : std::nullopt;
}

double least(const std::vector<float>& values) {
  return values.empty() ? not_a_number : *std::min_element(values.begin(), values.end());
}

}  // namespace

void warn_of_flat_sizes(std::span<Result> results, std::span<const WarningInputs* const> inputs) {
  std::map<std::pair<std::string, std::string>, std::vector<Point>> series;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (inputs[i]->members.size() != 1) continue;
    const RunId id = in_family(results[i].id);
    const NamedValues& params = id.params;
    for (std::size_t p = 0; p < params.size(); ++p) {
      const std::optional<double> size = size_in(params[p].first, params[p].second);
      if (!size) continue;
      RunId others = id;
      others.params[p].second.clear();
      series[{params[p].first, key_of(others)}].push_back({*size, i});
    }
  }
  for (const auto& [key, points] : series) {
    const auto [smallest, largest] = std::minmax_element(points.begin(), points.end());
    const WarningInputs& small = *inputs[smallest->index];
    const WarningInputs& large = *inputs[largest->index];
    const double large_ns = least(large.members.front().call_ns);
    const bool flat = largest->size >= least_span * smallest->size &&
                      large_ns < flat_ratio * least(small.members.front().call_ns);
    const bool claims_more_work =
        small.declared_amount > 0 && large.declared_amount >= least_span * small.declared_amount;
    Result& result = results[largest->index];
    const bool is_formula = !is_unnamed(key.first) && large_ns < few_cycles * least(large.baseline_ns);
    if (!flat || !(claims_more_work || is_formula) || has_warning(result.warnings, "at-baseline")) continue;
    result.warnings.push_back(
        {"flat-size",
         fmt::format("a call takes {:.2f} ns, about as long as with {}={:g}\n"
                     "Unless it does a fixed amount of work by design, the compiler has replaced its loop "
                     "or the size does not reach it. Consume each element, and check the setup.",
                     large_ns, key.first, smallest->size)});
  }
}

}  // namespace benchrun::runner
