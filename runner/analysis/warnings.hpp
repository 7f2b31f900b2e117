#pragma once

#include "model/comparison.hpp"
#include "model/measurement.hpp"
#include "model/run.hpp"

// The warnings that other code looks for.
namespace benchrun::runner {

namespace warning_id {
inline constexpr const char* accept_unmatched = "accept-unmatched";
inline constexpr const char* figure_unmatched = "figure-unmatched";
inline constexpr const char* limit_exceeded = "limit-exceeded";
inline constexpr const char* limit_unmatched = "limit-unmatched";
inline constexpr const char* limit_unchecked = "limit-unchecked";
inline constexpr const char* limit_by_pattern = "limit-by-pattern";
inline constexpr const char* little_time = "little-time";
inline constexpr const char* near_limit = "near-limit";
inline constexpr const char* metric_unmatched = "metric-unmatched";
inline constexpr const char* noisy_host = "noisy-host";
inline constexpr const char* one_process = "one-process";
inline constexpr const char* placement = "placement";
inline constexpr const char* same_files = "same-files";
inline constexpr const char* shard_problem = "shard-problem";
inline constexpr const char* statuses_differ = "statuses-differ";
inline constexpr const char* unfinished = "unfinished";
inline constexpr const char* weaker_check = "weaker-check";
}  // namespace warning_id

template <class... Values>
void add_warning(std::vector<Warning>& warnings, const char* id, fmt::format_string<Values...> message,
                 Values&&... values) {
  warnings.push_back({id, fmt::format(message, std::forward<Values>(values)...)});
}

inline bool has_warning(std::span<const Warning> warnings, std::string_view id) {
  return std::any_of(warnings.begin(), warnings.end(), [id](const Warning& w) { return w.id == id; });
}

inline bool is_about_limits(const Warning& warning) {
  return warning.id.starts_with("limit-") || warning.id == warning_id::near_limit;
}

inline bool tells_of_missing_rows(const Warning& warning) {
  return warning.id == warning_id::unfinished || warning.id == warning_id::shard_problem;
}

// Forks take turns, so every row may be there long before the end.
inline Warning unfinished_warning() {
  return {warning_id::unfinished,
          "it was saved before the work had ended\n"
          "Forks or whole rows are missing. Run it to its end before you rely on it."};
}

// What warnings need to know about a run's measurement windows, beyond their scores.
struct WarningInputs {
  struct Member {
    std::vector<float> call_ns;  // for each window, on its fastest thread
    double timed_ns = 0;
    double spans = 0;
  };

  std::vector<Member> members;
  std::vector<float> baseline_ns;  // for each window that has one
  std::vector<float> lost_shares;  // of each window's time, taken from threads that wanted to run
  double clock_ns = 0;
  double calls = 0;
  double param_lookups = 0;
  double declared_amount = 0;    // bytes or items per call
  std::vector<Detours> detours;  // of the first few forks that had any

  void add_fork(const Run& run, const ForkMeasurement& fork);
};

// What the whole invocation knows about its surroundings.
struct HostConditions {
  int cpus = 1;  // that forks may use
  std::optional<double> cpu_quota;
  bool rival_seen = false;
};

void warn_of_crowding(std::vector<Warning>& warnings, int threads, const HostConditions& conditions);

// Warnings about how a run was built, set up or timed. They apply to a side of a comparison too.
std::vector<Warning> setup_warnings(const Run& run, const WarningInputs& inputs,
                                    const HostConditions& conditions);

// Warnings about how a run's scores behaved.
std::vector<Warning> steadiness_warnings(const Result& result, const WarningInputs& inputs,
                                         const HostConditions& conditions);

// Marks results whose score ignores a size parameter. `inputs` is parallel to `results`.
void warn_of_flat_sizes(std::span<Result> results, std::span<const WarningInputs* const> inputs);

// What there is to say about a comparison and its rows, beyond the figures.

// Whether two messages tell of one fault. Times, addresses and the folders of the sides differ anyway.
bool are_alike(std::string_view fault, std::string_view other);

// Gives the row the verdict `failed` or `skipped`, and returns true, if either side has no sound score.
bool mark_unmeasured(Comparison& row, const Result& base, const Result& candidate);

// Hosts, settings and barrier versions that differ. The lengths of iterations count only between `stored`
// runs.
std::vector<Warning> differences_between(const Result& base, const Result& candidate, bool stored);

// Each marked with the side. Those about limits are left out, since a comparison applies its own.
void add_side_warnings(Comparison& row, std::string_view side, const std::vector<Warning>& warnings);

// The labels of --metric that no row has. None where no row was measured, since that is no typing error.
std::vector<std::string> metrics_without_row(const std::vector<Comparison>& rows,
                                             std::vector<std::string> metrics);
Warning unmatched_metric_warning(const std::string& metric);

// Sides that ran the same code, wholly or in a library of the user's own.
std::vector<Warning> sameness_warnings(
    const ComparisonSide& base, const ComparisonSide& candidate, bool may_be_equal,
    const std::function<bool(const std::string& path)>& is_shared_on_purpose);

// Whether the row is about time or speed, and not about a count.
bool is_timed(const Comparison& row);

void add_note(Comparison& row, const std::string& note);

void warn_of_statuses(Comparison& row);

void warn_of_far_off_pairs(Comparison& row);

// Whether a pair of the files as linked shows another change than the layouts do.
bool differs_from_layouts(const Comparison& row, double linked_log_ratio);

// `linked` has the log ratios of such pairs.
void warn_of_placement(Comparison& row, std::span<const double> linked);

// For a change whose code, or some of it, was measured only as linked. An empty cause says that none was.
void warn_of_one_layout(Comparison& row, const std::string& cause);

// For any row whose layouts have failed. Without copies, it has run from one set of pages too.
void warn_of_lost_layouts(Comparison& row, const std::string& cause, bool has_copies);

// For a row whose interval allows for other work. `undoubted` is the verdict that it would have without that.
void warn_of_busy_cpus(Comparison& row, Verdict undoubted);

// Says what the few setups that its forks are copies of cannot show.
void note_few_setups(Comparison& row);

}  // namespace benchrun::runner
