// What a reporter is given.
#pragma once

#include <time.h>

#include <iostream>
#include <string>
#include <vector>

#include "../counter.h"
#include "../managers.h"
#include "../statistics.h"
#include "../sysinfo.h"
#include "name.h"

namespace benchmark {

// That of the API which these headers follow.
inline std::string GetBenchmarkVersion() { return "v1.9.5+benchrun"; }

namespace internal {

class BenchmarkInstance {
 public:
  explicit BenchmarkInstance(const BenchmarkName& its_name) : name_(&its_name) {}
  const BenchmarkName& name() const { return *name_; }

 private:
  const BenchmarkName* name_;
};

}  // namespace internal

namespace benchrun_detail {

// A template, since C++11 has no other static member that a header can define.
template <class = void>
struct ExecutableName {
  static const char* executable_name;
};

template <class Unused>
const char* ExecutableName<Unused>::executable_name = nullptr;

// Such as 2026-01-31T14:05:00+01:00
inline std::string local_time() {
  const time_t now = time(nullptr);
  tm parts{};
  char text[40];
  std::string written(text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S%z", localtime_r(&now, &parts)));
  return written.insert(written.size() - 2, 1, ':');
}

inline const char* curve_name(BigO curve) {
  const char* const names[] = {"f(N)", "(1)", "N", "N^2", "N^3", "lgN", "NlgN", "f(N)", "f(N)"};
  return names[curve];
}

}  // namespace benchrun_detail

class BenchmarkReporter {
 public:
  struct Context : benchrun_detail::ExecutableName<> {
    const CPUInfo& cpu_info = CPUInfo::Get();
    const SystemInfo& sys_info = SystemInfo::Get();
    std::size_t name_field_width = 0;
  };

  // One repetition, or a figure that is computed from several.
  struct Run {
    static const std::int64_t no_repetition_index = -1;
    enum RunType { RT_Iteration, RT_Aggregate };

    std::string benchmark_name() const {
      return run_type == RT_Aggregate ? run_name.str() + "_" + aggregate_name : run_name.str();
    }

    // For one iteration, in `time_unit`.
    double GetAdjustedRealTime() const { return adjusted(real_accumulated_time); }
    double GetAdjustedCPUTime() const { return adjusted(cpu_accumulated_time); }

    BenchmarkName run_name;
    std::int64_t family_index = 0;
    std::int64_t per_family_instance_index = 0;
    std::int64_t threads = 1;
    std::int64_t repetitions = 1;
    std::int64_t repetition_index = 0;

    // Iterations and seconds are summed over the threads.
    IterationCount iterations = 1;
    double real_accumulated_time = 0;
    double cpu_accumulated_time = 0;
    TimeUnit time_unit = kNanosecond;
    UserCounters counters;
    std::string report_label;

    internal::Skipped skipped = internal::NotSkipped;
    std::string skip_message;
    bool error_occurred = false;  // these two are for reporters that were written before version 1.8
    std::string error_message;

    RunType run_type = RT_Iteration;
    std::string aggregate_name;
    StatisticUnit aggregate_unit = kTime;
    const std::vector<internal::Statistics>* statistics = nullptr;

    BigO complexity = oNone;
    BigOFunc* complexity_lambda = nullptr;
    ComplexityN complexity_n = 0;
    bool use_real_time_for_initial_big_o = false;
    bool report_big_o = false;
    bool report_rms = false;

    MemoryManager::Result memory_result;
    double allocs_per_iter = 0;
    double max_heapbytes_used = 0;

   private:
    double adjusted(double seconds) const {
      return seconds * GetTimeUnitMultiplier(time_unit) /
             static_cast<double>(iterations != 0 ? iterations : 1);
    }
  };

  virtual ~BenchmarkReporter() = default;

  // False stops the run before it has begun.
  virtual bool ReportContext(const Context& context) = 0;
  virtual void ReportRunsConfig(double /*min_time*/, bool /*has_fixed_count*/, IterationCount /*count*/) {}
  virtual void ReportRuns(const std::vector<Run>& runs) = 0;
  virtual void Finalize() {}

  virtual void List(const std::vector<internal::BenchmarkInstance>& benchmarks) {
    for (const internal::BenchmarkInstance& listed : benchmarks)
      GetOutputStream() << listed.name().str() << '\n';
  }

  void SetOutputStream(std::ostream* stream) { output_stream_ = stream; }
  void SetErrorStream(std::ostream* stream) { error_stream_ = stream; }
  std::ostream& GetOutputStream() const { return *output_stream_; }
  std::ostream& GetErrorStream() const { return *error_stream_; }

  static void PrintBasicContext(std::ostream* stream, const Context& context) {
    using benchrun_detail::integer;
    std::ostream& out = *stream;
    const CPUInfo& cpu = context.cpu_info;
    out << benchrun_detail::local_time() << '\n';
    if (Context::executable_name != nullptr) out << "Running " << Context::executable_name << '\n';
    out << "Run on (" << integer(cpu.num_cpus) << " X "
        << benchrun_detail::decimal(cpu.cycles_per_second / 1e6) << " MHz CPU "
        << (cpu.num_cpus > 1 ? "s)\n" : ")\n");
    if (!cpu.caches.empty()) out << "CPU Caches:\n";
    for (const CPUInfo::CacheInfo& cache : cpu.caches) {
      out << "  L" << cache.level << ' ' << cache.type << ' ' << integer(cache.size / 1024) << " KiB";
      if (cache.num_sharing != 0) out << " (x" << cpu.num_cpus / cache.num_sharing << ')';
      out << '\n';
    }
    for (const double& load : cpu.load_avg) {
      out << (&load == &cpu.load_avg.front() ? "Load Average: " : ", ")
          << benchrun_detail::with_decimals(load, 2) << (&load == &cpu.load_avg.back() ? "\n" : "");
    }
    for (const auto& entry : benchrun_detail::session().custom_context) {
      out << entry.first << ": " << entry.second << '\n';
    }
    if (cpu.scaling == CPUInfo::ENABLED) out << "***WARNING*** CPU scaling is enabled, so times may vary.\n";
  }

 private:
  std::ostream* output_stream_ = &std::cout;
  std::ostream* error_stream_ = &std::cerr;
};

namespace benchrun_detail {

using Run = BenchmarkReporter::Run;

// Its times and counters are then fractions.
inline bool is_percentage(const Run& run) {
  return run.run_type == Run::RT_Aggregate && run.aggregate_unit == kPercentage && !run.report_rms;
}

inline bool is_fit(const Run& run) { return run.report_big_o || run.report_rms; }

inline double real_figure(const Run& run) {
  return is_percentage(run) ? run.real_accumulated_time : run.GetAdjustedRealTime();
}

inline double cpu_figure(const Run& run) {
  return is_percentage(run) ? run.cpu_accumulated_time : run.GetAdjustedCPUTime();
}

}  // namespace benchrun_detail
}  // namespace benchmark
