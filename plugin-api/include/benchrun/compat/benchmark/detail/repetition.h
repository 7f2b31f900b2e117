// One repetition for a program that was started by hand. The program asks the runner for it, and the runner
// starts the program again, as a fork. runner/by_hand/ is the other side.
#pragma once

#include <benchrun/program.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "flags.h"
#include "manifest.h"
#include "run.h"

namespace benchmark {
namespace benchrun_detail {

struct Start {
  char* folder;
  char** arguments;  // without the program's name
};

BENCHRUN_GBENCH_LOCAL inline Start& start() {
  static Start noted;
  return noted;
}

// A fork starts as this process did, whatever main() has made of its arguments and folder since.
__attribute__((constructor(102))) static void note_start(int argc, char** argv) {
  if (start().arguments != nullptr) return;
  start().folder = realpath(".", nullptr);
  start().arguments = static_cast<char**>(std::calloc(static_cast<std::size_t>(argc) + 1, sizeof(char*)));
  for (int i = 1; i < argc; ++i) start().arguments[i - 1] = __builtin_strdup(argv[i]);
}

// In a fork: which call of RunSpecifiedBenchmarks(), which of its instances, the count of calls, and the
// name.
inline const char* requested_repetition() { return std::getenv("BENCHRUN_GBENCH_REPETITION"); }

// Without destructors of statics, which threads that main() has started may still use.
[[noreturn]] inline void exit_at_once() {
  std::cout.flush();
  std::fflush(nullptr);
  std::_Exit(0);
}

// Returns only from a call of RunSpecifiedBenchmarks() that comes before the requested one.
inline void serve_repetition(const benchrun_host& host, const benchrun_build& build) {
  char* rest = nullptr;
  if (std::strtoll(requested_repetition(), &rest, 10) != session().calls_to_run) return;
  const auto index = static_cast<std::size_t>(std::strtoll(rest, &rest, 10));
  const IterationCount iterations = std::strtoll(rest, &rest, 10);
  const std::string name = rest + 1;
  std::vector<Instance> instances = all_instances();
  if (index < instances.size() && name_of(instances[index]).str() == name) {
    instances[index].iterations = iterations;
    Manifest manifest;
    manifest.add(name, instances[index], true);
    // The user has seen what main() prints, so the runner passes on only what follows this mark.
    std::cout.flush();
    std::fflush(nullptr);
    std::fputs("\036benchrun\036\n", stderr);
    manifest.serve(host, build);
  } else {
    host.fail(&host, "its main() must register the same benchmarks each time that it runs");
  }
  // The rest of main() is for the process that has the results.
  exit_at_once();
}

struct RepetitionRequest {
  std::size_t index;          // among all instances
  IterationCount iterations;  // 0 if the time decides
  double seconds;
  double warmup_seconds;
};

// How Google Benchmark would have ended, had it met the same failure in its own process.
struct Failure {
  int signal = 0;
  int status = 0;
};

inline void add_word(std::string& command, const char* start_of_word, const char* rest = "") {
  command.append(" '").append(start_of_word);
  for (; *rest != '\0'; ++rest) *rest == '\'' ? command += "'\\''" : command += *rest;
  command += '\'';
}

// Names and values take turns, each followed by a zero byte.
inline std::vector<std::string> ask_runner(const RepetitionRequest& request, const std::string& name) {
  char selector[80];
  std::snprintf(selector, sizeof selector, "repetition=%lld %zu %lld ",
                static_cast<long long>(session().calls_to_run), request.index,
                static_cast<long long>(request.iterations));
  std::string command = "exec";
  add_word(command, "", benchrun_program_runner());
  add_word(command, "--google-benchmark-repetition");
  add_word(command, selector, name.c_str());
  add_word(command, "iterations=", integer(request.iterations).c_str());
  add_word(command, "seconds=", decimal(request.seconds).c_str());
  add_word(command, "warmup-seconds=", decimal(request.warmup_seconds).c_str());
  add_word(command, "events=", flag_text("benchmark_perf_counters").c_str());
  add_word(command, "folder=", start().folder != nullptr ? start().folder : "");
  add_word(command, "program=", benchrun_program_path());
  for (char** argument = start().arguments; *argument != nullptr; ++argument)
    add_word(command, "argument=", *argument);

  std::vector<std::string> reply;
  if (std::FILE* const runner = popen(command.c_str(), "re")) {
    reply = split(read_all(runner), '\0');
    pclose(runner);
  }
  if (reply.size() < 3) {
    std::fprintf(
        stderr,
        "This program measures with the benchrun runner, and %s gave no result. Put the runner in PATH, "
        "or set BENCHRUN_RUNNER to its path.\n",
        benchrun_program_runner());
    std::exit(2);
  }
  return reply;
}

// Numbers travel as their bits, which no locale can change.
inline double number_from(const char* bits) {
  const unsigned long long whole = std::strtoull(bits, nullptr, 10);
  double value = 0;
  __builtin_memcpy(&value, &whole, sizeof value);
  return value;
}

inline void take_metric(Run& run, const std::string& name, double value) {
  MemoryManager::Result& memory = run.memory_result;
  if (starts_with(name, "counter ")) {
    char* rest = nullptr;
    const auto flags = static_cast<Counter::Flags>(std::strtol(name.c_str() + sizeof "counter", &rest, 10));
    const auto base = static_cast<Counter::OneK>(std::strtol(rest, &rest, 10));
    run.counters[rest + 1] = Counter(value, flags, base);
    return;
  }
  if (name == "real_ns") run.real_accumulated_time = value / 1e9;
  if (name == "cpu_ns") run.cpu_accumulated_time = value / 1e9;
  if (name == "allocs_per_iter") run.allocs_per_iter = value;
  if (name == "iterations") run.iterations = static_cast<IterationCount>(value);
  if (name == "complexity_n") run.complexity_n = static_cast<ComplexityN>(value);
  if (name == "memory_iterations") memory.memory_iterations = static_cast<IterationCount>(value);
  if (name == "max_bytes_used") memory.max_bytes_used = static_cast<std::int64_t>(value);
  if (name == "total_allocated_bytes") memory.total_allocated_bytes = static_cast<std::int64_t>(value);
  if (name == "net_heap_growth") memory.net_heap_growth = static_cast<std::int64_t>(value);
}

// From times for one call and counters as the benchmark left them.
inline void finish_figures(Run& run, const Family& family) {
  const auto calls = static_cast<double>(run.iterations);
  const auto threads = static_cast<double>(run.threads);
  run.real_accumulated_time *= calls;
  run.cpu_accumulated_time *= calls;
  run.memory_result.num_allocs =
      __builtin_llround(run.allocs_per_iter * static_cast<double>(run.memory_result.memory_iterations));
  const bool uses_cpu_time = !family.manual_time && !family.real_time;
  const double seconds = (uses_cpu_time ? run.cpu_accumulated_time : run.real_accumulated_time) / threads;
  for (auto& entry : run.counters) {
    Counter& counter = entry.second;
    counter.value = scaled_value(counter, calls, threads);
    if ((counter.flags & Counter::kIsRate) != 0) counter.value /= seconds;
    if ((counter.flags & Counter::kInvert) != 0) counter.value = 1 / counter.value;
  }
}

inline void take_failure(Run& run, const std::string& message, Failure& failure) {
  const bool is_reported = starts_with(message, error_prefix);
  run.skipped = internal::SkippedWithError;
  run.error_occurred = true;
  run.skip_message = run.error_message = is_reported ? message.substr(message.find(' ') + 1) : message;
  if (is_reported || message == no_loop || message == unfinished_loop) return;
  const int abort_signal = 6;
  if (starts_with(message, exception_prefix) || message == other_exception) failure.signal = abort_signal;
  if (failure.status == 0) failure.status = 1;
}

// Fills in a run that has its name and threads.
inline void measure_repetition(Run& run, const Family& family, const RepetitionRequest& request,
                               Failure& failure) {
  const std::string name = run.run_name.str();
  const std::vector<std::string> reply = ask_runner(request, name);
  run.iterations = 0;
  for (std::size_t i = 0; i + 1 < reply.size(); i += 2) {
    const std::string& key = reply[i];
    const std::string& value = reply[i + 1];
    if (key == "refusal") std::exit(2);
    if (key == "label") run.report_label = value;
    if (key == "failure") take_failure(run, value, failure);
    if (key == "signal") failure.signal = std::atoi(value.c_str());
    if (key == "status") failure.status = std::atoi(value.c_str());
    if (key == "skip") {
      run.skipped = internal::SkippedWithMessage;
      run.skip_message = value;
    }
    if (key == "warning" && flag_number("v") > 0)
      std::fprintf(stderr, "%s: %s\n", name.c_str(), value.c_str());
    if (key == "metric") take_metric(run, value.substr(value.find(' ') + 1), number_from(value.c_str()));
  }
  finish_figures(run, family);
}

}  // namespace benchrun_detail
}  // namespace benchmark
