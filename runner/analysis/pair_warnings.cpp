#include "analysis/pair_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/verdict.hpp"
#include "analysis/warning_ids.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

// Single pairs differ by a few percent even in one layout.
constexpr double least_linked_gap = 0.05;
constexpr double least_swing = 0.1;

std::string percent(double log_ratio) { return fmt::format("{:+.1f}%", 100 * std::expm1(log_ratio)); }

// Over all processes, where a few slow ones count in full.
double log_ratio_of_means(const Comparison& row) {
  const auto cost = [&row](double score) { return row.better == Better::higher ? 1 / score : score; };
  double base = 0;
  double candidate = 0;
  for (const PairReading& pair : row.pairs) {
    base += cost(pair.base_score);
    candidate += cost(pair.new_score);
  }
  return log_cost(candidate) - log_cost(base);
}

bool differs_from(const stats::BlockedSample& layouts, double linked_log_ratio, double threshold) {
  const double mean = layouts.trimmed_interval(0.01).estimate;
  return std::abs(linked_log_ratio - mean) > std::max(least_linked_gap, std::log1p(threshold));
}

}  // namespace

void warn_of_far_off_pairs(Comparison& row, const PairSamples& samples) {
  const std::vector<double>& far_off = samples.far_off;
  if (far_off.empty()) return;
  const auto by_size = [](double a, double b) { return std::abs(a) < std::abs(b); };
  row.warnings.push_back(
      {"forks-disagree",
       fmt::format(
           "its processes differ: at least {} of {} pairs lay far from the rest, one at {}; the mean {} of "
           "all changed by {}\n"
           "Something that differs between processes, such as a seed or an address, decides the speed. "
           "Such a row is never called the same. Its change is a geometric mean of the pairs' ratios, in "
           "which a few slow processes weigh less than in the plain mean. A larger --budget steadies both.",
           far_off.size(), row.pairs.size(),
           percent(*std::max_element(far_off.begin(), far_off.end(), by_size)),
           is_timed(row) ? "time" : "cost", percent(log_ratio_of_means(row)))});
}

bool differs_from_layouts(const Comparison& row, double linked_log_ratio) {
  return differs_from(sample_of(row, &PairReading::median_log_ratio), linked_log_ratio, row.threshold);
}

void warn_of_placement(Comparison& row, const PairSamples& samples, std::span<const double> linked) {
  if (row.layouts <= 1) return;
  const stats::BlockedSample& sample = samples.medians;
  const stats::Sample layouts(sample.group_means());
  const stats::Sample blocks(sample.block_means());
  // Mere noise would leave a block a quarter of the variance of a layout.
  const bool evens_out = blocks.count() > 2 && blocks.variance() < layouts.variance() / 10;
  const bool swings =
      evens_out && layouts.percentile(80) - layouts.percentile(20) > std::max(least_swing, row.threshold);
  const bool linked_differs = linked.size() > 1 && (evens_out || samples.far_off.empty()) &&
                              std::all_of(linked.begin(), linked.end(), [&](double ratio) {
                                return differs_from(sample, ratio, row.threshold);
                              });
  if (!swings && !linked_differs) return;

  std::string seen = fmt::format("in single layouts the change ranges from {} to {}",
                                 percent(layouts.percentile(0)), percent(layouts.percentile(100)));
  if (linked_differs)
    seen += "; in the files as linked it is " +
            percent(stats::Sample(std::vector(linked.begin(), linked.end())).median());
  row.warnings.push_back(
      {warning_id::placement,
       seen + "\nIts speed depends on where the linker puts its code, and any edit draws that luck anew. The "
              "verdict is about the mean over layouts. Aligning its hot loops may steady it."});
}

void warn_of_one_layout(Comparison& row, const std::string& cause) {
  if (cause.empty() || (row.verdict != Verdict::slower && row.verdict != Verdict::faster)) return;
  row.warnings.push_back(
      {"one-layout", "code has moved between the sides, and was measured in one place only: " + cause +
                         "\nThe place of a function alone can change its speed by half. To compare over many "
                         "layouts, build with "
                         "benchrun build, benchrun_add_plugin or benchrun_add_executable, or link with "
                         "-Wl,--emit-relocs; do "
                         "not strip, and leave out --layouts 1."});
}

void doubt_for_busy_cpus(Comparison& row, bool sides_use_threads_alike) {
  if (row.metric.empty()) {
    row.warnings.push_back({"noisy-host",
                            "other work kept its threads from running at the same time\n"
                            "A gain or a loss of parallelism cannot be seen then, or shows the wrong way "
                            "round. Compare threaded "
                            "code when enough CPUs are free."});
  }
  if (row.verdict == Verdict::unresolved || (row.verdict == Verdict::slower && sides_use_threads_alike))
    return;
  row.note = fmt::format("it looked {}, but the machine was too busy for its threads",
                         row.verdict == Verdict::same ? "the same" : name_of(row.verdict));
  row.verdict = Verdict::unresolved;
}

}  // namespace benchrun::runner
