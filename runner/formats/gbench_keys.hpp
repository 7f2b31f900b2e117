#pragma once

#include "formats/json/fields.hpp"

// What the writer and the reader of Google Benchmark's JSON must agree on.
namespace benchrun::runner {

// Every other number in an entry is a counter.
inline bool is_gbench_key(std::string_view key) {
  // clang-format off
  static const std::set<std::string_view> keys{
      "name", "family_index", "per_family_instance_index", "run_name", "run_type", "repetitions",
      "repetition_index", "threads", "aggregate_name", "aggregate_unit",
      "iterations", "real_time", "cpu_time", "time_unit", "label", "big_o",
      "error_occurred", "error_message", "skipped", "skip_message"};
  // clang-format on
  return keys.contains(key);
}

// In front of a counter that is named like one of those keys.
inline constexpr std::string_view counter_prefix = "counter.";

// Everything else in the context is a tag.
inline bool is_gbench_context_key(std::string_view key) {
  static const std::set<std::string_view> keys{
      "date",        "host_name",           "executable",         "num_cpus",
      "mhz_per_cpu", "cpu_scaling_enabled", "aslr_enabled",       "caches",
      "load_avg",    "library_version",     "library_build_type", "json_schema_version"};
  return keys.contains(key);
}

inline void gbench_caches_field(const Record& context, std::vector<CacheFacts>& caches) {
  context["caches"].list(caches,
                         [](const Record& each, CacheFacts& cache) { fields(each, cache, "num_sharing"); });
}

struct GbenchRate {
  const char* key;
  const char* label;  // of our metric
  const char* unit;
};

inline constexpr std::array gbench_rates{GbenchRate{"bytes_per_second", "bytes", "B/s"},
                                         GbenchRate{"items_per_second", "items", "items/s"}};

inline bool is_gbench_time_unit(std::string_view unit) {
  return unit == "ns" || unit == "us" || unit == "ms" || unit == "s";
}

// Iterations(n) shows in the name, and makes a benchmark single-shot.
inline Mode default_mode_of_gbench(std::string_view name) {
  return name.find("/iterations:") != std::string_view::npos ? Mode::ss : Mode::avgt;
}

}  // namespace benchrun::runner
