// benchmark::Benchmark: a function, with the arguments and thread counts that make it a family of benchmarks.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "../state.h"
#include "libc.h"
#include "ranges.h"

namespace benchmark {

class Benchmark;

struct ThreadRunnerBase {
  virtual ~ThreadRunnerBase() = default;
  virtual void RunThreads(const std::function<void(int)>& function) = 0;
};

using threadrunner_factory = std::function<std::unique_ptr<ThreadRunnerBase>(int)>;

namespace benchrun_detail {

// Zero or empty means "not set".
struct Family {
  std::string name;
  std::vector<std::vector<std::int64_t>> arguments;
  std::vector<std::string> argument_names;
  std::vector<std::int64_t> thread_counts;
  int range_multiplier = 8;
  bool has_unit = false;
  TimeUnit unit = kNanosecond;
  double min_time = 0;
  double min_warmup_time = 0;
  IterationCount iterations = 0;
  int repetitions = 0;
  bool real_time = false;
  bool manual_time = false;
  bool process_time = false;
  bool has_thread_runner = false;
  bool chooses_rows = false;  // the next two then win over the flags
  bool displays_aggregates_only = false;
  bool writes_aggregates_only = false;
  BigO complexity = oNone;
  BigOFunc* complexity_function = nullptr;
  std::vector<internal::Statistics> statistics;
  callback_function setup;
  callback_function teardown;
};

inline const Family& family_of(const Benchmark& benchmark);

}  // namespace benchrun_detail

class Benchmark {
 public:
  Benchmark(const Benchmark&) = delete;
  Benchmark& operator=(const Benchmark&) = delete;
  virtual ~Benchmark() = default;

  virtual void Run(State& state) = 0;

  Benchmark* Name(const std::string& name) { return assign_setting(family_.name, name); }
  const char* GetName() const { return family_.name.c_str(); }

  Benchmark* Args(const std::vector<std::int64_t>& arguments) {
    family_.arguments.push_back(arguments);
    return this;
  }

  Benchmark* Arg(std::int64_t argument) { return Args({argument}); }
  Benchmark* ArgPair(std::int64_t first, std::int64_t second) { return Args({first, second}); }

  // The first list varies fastest.
  Benchmark* ArgsProduct(const std::vector<std::vector<std::int64_t>>& lists) {
    std::size_t combinations = 1;
    for (const auto& list : lists) combinations *= list.size();
    expect_setting(combinations != 0, "ArgsProduct() has an empty list");
    for (std::size_t combination = 0; combination < combinations; ++combination) {
      std::vector<std::int64_t> arguments;
      std::size_t rest = combination;
      for (const auto& list : lists) {
        arguments.push_back(list[rest % list.size()]);
        rest /= list.size();
      }
      Args(arguments);
    }
    return this;
  }

  Benchmark* Ranges(const std::vector<std::pair<std::int64_t, std::int64_t>>& ranges) {
    std::vector<std::vector<std::int64_t>> lists;
    lists.reserve(ranges.size());
    for (const auto& ends : ranges) {
      lists.push_back(CreateRange(ends.first, ends.second, family_.range_multiplier));
    }
    return ArgsProduct(lists);
  }

  Benchmark* Range(std::int64_t low, std::int64_t high) { return Ranges({{low, high}}); }

  Benchmark* RangePair(std::int64_t low1, std::int64_t high1, std::int64_t low2, std::int64_t high2) {
    return Ranges({{low1, high1}, {low2, high2}});
  }

  Benchmark* DenseRange(std::int64_t low, std::int64_t high, int step = 1) {
    return ArgsProduct({CreateDenseRange(low, high, step)});
  }

  Benchmark* RangeMultiplier(int multiplier) { return assign_setting(family_.range_multiplier, multiplier); }

  Benchmark* ArgNames(const std::vector<std::string>& names) {
    return assign_setting(family_.argument_names, names);
  }

  Benchmark* ArgName(const std::string& name) { return ArgNames({name}); }
  const char* GetArgName(int index) const { return family_.argument_names.at(std::size_t(index)).c_str(); }

  // -1 until arguments or their names are given.
  int ArgsCnt() const {
    if (!family_.arguments.empty()) return static_cast<int>(family_.arguments.front().size());
    return family_.argument_names.empty() ? -1 : static_cast<int>(family_.argument_names.size());
  }

  // The default lets the name of an overloaded function be resolved.
  template <class Configure = void (*)(Benchmark*)>
  Benchmark* Apply(Configure configure) {
    configure(this);
    return this;
  }

  Benchmark* Threads(int count) { return add_thread_counts({count}); }
  Benchmark* ThreadRange(int low, int high) { return add_thread_counts(CreateRange(low, high, 2)); }
  Benchmark* ThreadPerCpu() { return Threads(benchrun_detail::libc::online_cpus()); }
  Benchmark* ThreadRunner(const threadrunner_factory&) {
    return assign_setting(family_.has_thread_runner, true);
  }

  Benchmark* DenseThreadRange(int low, int high, int step = 1) {
    std::vector<std::int64_t> counts = CreateDenseRange(low, high, step);
    if (!counts.empty() && counts.back() != high) counts.push_back(high);
    return add_thread_counts(counts);
  }

  Benchmark* Unit(TimeUnit unit) {
    family_.has_unit = true;
    return assign_setting(family_.unit, unit);
  }

  TimeUnit GetTimeUnit() const {
    return family_.has_unit ? family_.unit : benchrun_detail::session().default_unit;
  }

  Benchmark* MinTime(double seconds) {
    expect_setting(seconds > 0, "MinTime() needs a positive time");
    return assign_setting(family_.min_time, seconds);
  }

  Benchmark* MinWarmUpTime(double seconds) {
    expect_setting(seconds >= 0, "MinWarmUpTime() needs a time that is not negative");
    return assign_setting(family_.min_warmup_time, seconds);
  }

  Benchmark* Iterations(IterationCount count) {
    expect_setting(count > 0, "Iterations() needs a positive count");
    return assign_setting(family_.iterations, count);
  }

  Benchmark* Repetitions(int count) {
    expect_setting(count > 0, "Repetitions() needs a positive count");
    return assign_setting(family_.repetitions, count);
  }

  Benchmark* UseRealTime() { return assign_setting(family_.real_time, true); }
  Benchmark* UseManualTime() { return assign_setting(family_.manual_time, true); }

  Benchmark* MeasureProcessCPUTime() { return assign_setting(family_.process_time, true); }

  Benchmark* Setup(const callback_function& callback) { return assign_setting(family_.setup, callback); }

  Benchmark* Teardown(const callback_function& callback) {
    return assign_setting(family_.teardown, callback);
  }

  Benchmark* ReportAggregatesOnly(bool only = true) {
    family_.writes_aggregates_only = only;
    return DisplayAggregatesOnly(only);
  }

  Benchmark* DisplayAggregatesOnly(bool only = true) {
    family_.chooses_rows = true;
    return assign_setting(family_.displays_aggregates_only, only);
  }

  Benchmark* Complexity(BigO curve = oAuto) { return assign_setting(family_.complexity, curve); }

  Benchmark* Complexity(BigOFunc* curve) {
    family_.complexity_function = curve;
    return Complexity(oLambda);
  }

  Benchmark* ComputeStatistics(const std::string& name, StatisticsFunc* function,
                               StatisticUnit unit = kTime) {
    family_.statistics.emplace_back(name, function, unit);
    return this;
  }

 protected:
  explicit Benchmark(const std::string& name) { SetName(name); }
  void SetName(const std::string& name) { family_.name = name; }

 private:
  friend const benchrun_detail::Family& benchrun_detail::family_of(const Benchmark& benchmark);

  template <class T>
  Benchmark* assign_setting(T& setting, const T& value) {
    setting = value;
    return this;
  }

  void expect_setting(bool holds, const char* problem) const {
    if (!holds) benchrun_detail::refuse(family_.name + ": " + problem);
  }

  Benchmark* add_thread_counts(const std::vector<std::int64_t>& counts) {
    for (const std::int64_t count : counts) {
      expect_setting(count > 0, "a thread count must be positive");
      family_.thread_counts.push_back(count);
    }
    return this;
  }

  benchrun_detail::Family family_;
};

inline const benchrun_detail::Family& benchrun_detail::family_of(const Benchmark& benchmark) {
  return benchmark.family_;
}

}  // namespace benchmark
