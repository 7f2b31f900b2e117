// One benchmark of a family, and its name.
#pragma once

#include <string>
#include <vector>

#include "name.h"
#include "registry.h"

namespace benchmark {
namespace benchrun_detail {

struct Instance {
  Benchmark* benchmark;
  const std::vector<std::int64_t>* arguments;
  std::int64_t threads;       // 0 if the family names none
  IterationCount iterations;  // 0 if the time decides

  const Family& family() const { return family_of(*benchmark); }
};

// In the order of registration.
inline std::vector<Instance> all_instances() {
  static const std::vector<std::int64_t> no_arguments;
  std::vector<Instance> instances;
  for (const auto& benchmark : registry()) {
    const Family& family = family_of(*benchmark);
    if (starts_with(family.name, "DISABLED_")) continue;
    for (std::size_t list = 0; list == 0 || list < family.arguments.size(); ++list) {
      for (std::size_t count = 0; count == 0 || count < family.thread_counts.size(); ++count) {
        instances.push_back(
            {benchmark.get(), family.arguments.empty() ? &no_arguments : &family.arguments[list],
             family.thread_counts.empty() ? 0 : family.thread_counts[count], family.iterations});
      }
    }
  }
  return instances;
}

inline BenchmarkName name_of(const Instance& instance) {
  const Family& family = instance.family();
  BenchmarkName name;
  name.function_name = family.name;
  for (std::size_t i = 0; i < instance.arguments->size(); ++i) {
    if (i != 0) name.args += '/';
    const bool is_named = i < family.argument_names.size() && !family.argument_names[i].empty();
    if (is_named) name.args.append(family.argument_names[i]).append(":");
    name.args += integer((*instance.arguments)[i]);
  }
  if (family.min_time > 0) name.min_time.append("min_time:").append(with_decimals(family.min_time, 3));
  if (family.min_warmup_time > 0) {
    name.min_warmup_time.append("min_warmup_time:").append(with_decimals(family.min_warmup_time, 3));
  }
  if (family.iterations > 0) name.iterations.append("iterations:").append(integer(family.iterations));
  if (family.repetitions > 0) name.repetitions.append("repeats:").append(integer(family.repetitions));
  if (family.process_time) name.time_type = "process_time";
  if (family.manual_time || family.real_time) {
    name.time_type.append(family.process_time ? "/" : "")
        .append(family.manual_time ? "manual_time" : "real_time");
  }
  if (instance.threads > 0) name.threads.append("threads:").append(integer(instance.threads));
  return name;
}

}  // namespace benchrun_detail
}  // namespace benchmark
