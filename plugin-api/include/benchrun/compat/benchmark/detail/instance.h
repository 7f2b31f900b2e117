// One benchmark of a family, and its name and settings as the runner sees them.
#pragma once

#include <cmath>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "family.h"

namespace benchmark {
namespace detail {

struct Instance {
  Benchmark* benchmark;
  std::vector<std::int64_t> arguments;
  std::int64_t threads;  // 0 if the family names none
};

inline std::vector<Instance> instances_of(Benchmark& benchmark) {
  auto argument_lists = family_of(benchmark).arguments;
  auto thread_counts = family_of(benchmark).thread_counts;
  if (argument_lists.empty()) argument_lists.emplace_back();
  if (thread_counts.empty()) thread_counts.push_back(0);
  std::vector<Instance> instances;
  for (const auto& arguments : argument_lists) {
    for (const std::int64_t threads : thread_counts) instances.push_back({&benchmark, arguments, threads});
  }
  return instances;
}

inline std::string with_three_decimals(double value) {
  char text[320];
  std::snprintf(text, sizeof text, "%.3f", value);
  return text;
}

inline std::string name_of(const Instance& instance) {
  const Family& family = family_of(*instance.benchmark);
  std::string name = family.name;
  for (std::size_t i = 0; i < instance.arguments.size(); ++i) {
    const bool is_named = i < family.argument_names.size() && !family.argument_names[i].empty();
    name += "/" + (is_named ? family.argument_names[i] + ":" : "") + std::to_string(instance.arguments[i]);
  }
  if (family.min_time > 0) name += "/min_time:" + with_three_decimals(family.min_time);
  if (family.min_warmup_time > 0) name += "/min_warmup_time:" + with_three_decimals(family.min_warmup_time);
  if (family.iterations > 0) name += "/iterations:" + std::to_string(family.iterations);
  if (family.repetitions > 0) name += "/repeats:" + std::to_string(family.repetitions);
  if (family.process_time) name += "/process_time";
  if (family.manual_time || family.real_time) name += family.manual_time ? "/manual_time" : "/real_time";
  if (instance.threads > 0) name += "/threads:" + std::to_string(instance.threads);
  return name;
}

using Settings = std::vector<std::pair<const char*, std::string>>;

// A fork plays the part of a repetition, so it spends the time that one repetition would.
inline void spread_over_iterations(Settings& settings, const char* count, const char* time, double seconds) {
  const int iterations = 5;
  settings.emplace_back(count, std::to_string(iterations));
  settings.emplace_back(time, std::to_string(std::llround(std::ceil(seconds * 1e6 / iterations))) + "us");
}

inline Settings settings_of(const Instance& instance) {
  const Family& family = family_of(*instance.benchmark);
  const TimeUnit unit = instance.benchmark->GetTimeUnit();
  Settings settings;
  if (family.has_unit || unit != kNanosecond) settings.emplace_back("time-unit", GetTimeUnitString(unit));
  if (instance.threads > 0) settings.emplace_back("threads", std::to_string(instance.threads));
  if (family.repetitions > 0) settings.emplace_back("forks", std::to_string(family.repetitions));
  if (family.iterations > 0) {
    // One shot of n calls, scored per call.
    settings.emplace_back("mode", "ss");
    for (const char* name : {"batch-size", "warmup-batch-size", "ops-per-invocation"}) {
      settings.emplace_back(name, std::to_string(family.iterations));
    }
    return settings;
  }
  if (family.min_time > 0) spread_over_iterations(settings, "iterations", "time", family.min_time);
  if (family.min_warmup_time > 0) {
    spread_over_iterations(settings, "warmup-iterations", "warmup-time", family.min_warmup_time);
  }
  return settings;
}

}  // namespace detail
}  // namespace benchmark
