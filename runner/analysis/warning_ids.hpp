#pragma once

#include "model/result.hpp"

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

}  // namespace benchrun::runner
