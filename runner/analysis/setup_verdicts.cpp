#include "analysis/setup_verdicts.hpp"

#include <fmt/format.h>

#include <cmath>

#include "analysis/verdict.hpp"
#include "stats/student.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t most_advised_setups = 100;

// With so few, Student's factor shrinks much faster than the root of their number grows.
std::string advice(const Comparison& row, std::size_t setups, double alpha) {
  const auto squared_width = [alpha](std::size_t count) {
    const auto n = static_cast<double>(count);
    return std::pow(stats::student_critical_value(alpha, n - 1), 2) / n;
  };
  const double wanted = squared_width(setups) / effort_to_settle(row);
  for (std::size_t more = setups + 1; more <= most_advised_setups; ++more) {
    if (squared_width(more) <= wanted && (row.layouts <= 1 || more % layouts_per_block == 0))
      return fmt::format("--setups {} would probably settle it", more);
  }
  return "its setups differ too much, or it is too near the threshold, for more of them to settle it";
}

// Each chance is given only while it is above the table's.
std::string blind_spot(const Comparison& row, std::size_t setups) {
  const auto count = static_cast<double>(setups);
  if (is_change(row.verdict)) {
    const double odds = std::pow(4, count) / 2;
    return setups > 5 ? "" : fmt::format(", whose luck alone can agree like this once in {:.0f}", odds);
  }
  const double missed = std::pow(0.75, count);
  if (missed < table_alpha) return {};
  return fmt::format(
      ", which miss a cost that 1 setup in 4 has {:.0f}% of the time{}", 100 * missed,
      row.layouts > 1 && row.layouts < layouts_per_block ? ", and one of the code's 4 alignments" : "");
}

}  // namespace

void allow_for_setups(Comparison& row, double alpha) {
  const std::size_t setups = *row.pairs.back().setup + 1;
  const std::string source = fmt::format("from {} setup{}", setups, setups == 1 ? "" : "s");
  if (setups < fewest_setups || (is_change(row.verdict) && setups < fewest_setups_for_change)) {
    row.verdict = Verdict::unresolved;
    row.note = fmt::format("{}; {}, too few for a verdict", leaning(row), source);
  } else if (row.verdict == Verdict::unresolved) {
    row.note = fmt::format("{}; {}; {}", leaning(row), source, advice(row, setups, alpha));
  } else {
    row.note = source + blind_spot(row, setups);
  }
}

}  // namespace benchrun::runner
