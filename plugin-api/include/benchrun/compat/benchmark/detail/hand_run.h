// The benchmarks that a program was asked for by hand: their repetitions, and the rows that reporters get.
#pragma once

#include <string>
#include <vector>

#include "aggregates.h"
#include "filter.h"
#include "repetition.h"

namespace benchmark {
namespace benchrun_detail {

// A selected benchmark, with the flags applied.
struct Selected {
  const Family* family;
  RepetitionRequest request;
  Run blank;  // what all its repetitions share
  std::vector<internal::Statistics> statistics;
  std::vector<Run> runs;

  bool is_done() const { return static_cast<std::int64_t>(runs.size()) >= blank.repetitions; }

  void add_measured_to(Measured& measured) const {
    for (const Run& run : runs) {
      if (run.skipped == internal::NotSkipped) measured.push_back(&run);
    }
  }
};

// A benchmark's own setters win over the flags, except over a dry run.
inline RepetitionRequest request_for(const Family& family, std::size_t index) {
  if (flag_is_on("benchmark_dry_run")) return {index, 1, 0, 0};
  const std::string length = flag_text("benchmark_min_time");
  const bool is_count = !length.empty() && length.back() == 'x';
  RepetitionRequest request{index, family.iterations, family.min_time, family.min_warmup_time};
  if (request.iterations == 0 && is_count) request.iterations = std::atoll(length.c_str());
  if (request.seconds <= 0) request.seconds = is_count ? 0.5 : flag_number("benchmark_min_time");
  if (request.warmup_seconds <= 0) request.warmup_seconds = flag_number("benchmark_min_warmup_time");
  return request;
}

inline void describe(Selected& selected, const Instance& instance) {
  const Family& family = instance.family();
  Run& run = selected.blank;
  run.threads = instance.threads > 0 ? instance.threads : 1;
  run.time_unit = instance.benchmark->GetTimeUnit();
  run.repetitions = flag_is_on("benchmark_dry_run") ? 1
                    : family.repetitions > 0
                        ? family.repetitions
                        : static_cast<std::int64_t>(flag_number("benchmark_repetitions"));
  run.complexity = family.complexity;
  run.complexity_lambda = family.complexity_function;
  run.use_real_time_for_initial_big_o = family.manual_time;

  const char* const names[] = {"mean", "median", "stddev", "cv"};
  StatisticsFunc* const functions[] = {mean_of, median_of, deviation_of, variation_of};
  for (int i = 0; i < 4; ++i)
    selected.statistics.emplace_back(std::string(names[i]), functions[i], i == 3 ? kPercentage : kTime);
  for (const internal::Statistics& own : family.statistics) selected.statistics.push_back(own);
}

class HandRun {
 public:
  explicit HandRun(const Filter& filter) {
    const std::vector<Instance> instances = all_instances();
    for (std::size_t index = 0; index < instances.size(); ++index) {
      const BenchmarkName name = name_of(instances[index]);
      if (!filter.selects(name.str())) continue;
      std::unique_ptr<Selected> next(new Selected());
      next->family = &instances[index].family();
      next->request = request_for(*next->family, index);
      next->blank.run_name = name;
      describe(*next, instances[index]);
      if (!selected_.empty()) {
        const Selected& last = *selected_.back();
        const bool is_sibling = last.family == next->family;
        next->blank.family_index = last.blank.family_index + (is_sibling ? 0 : 1);
        next->blank.per_family_instance_index = is_sibling ? last.blank.per_family_instance_index + 1 : 0;
      }
      selected_.push_back(std::move(next));
    }
  }

  std::size_t size() const { return selected_.size(); }

  void list(BenchmarkReporter& display) const {
    std::vector<internal::BenchmarkInstance> names;
    for (const auto& selected : selected_)
      names.push_back(internal::BenchmarkInstance(selected->blank.run_name));
    display.List(names);
  }

  // `file` may be null.
  Failure run(BenchmarkReporter& display, BenchmarkReporter* file) {
    Failure failure;
    BenchmarkReporter::Context context;
    context.name_field_width = name_width();
    if (display.ReportContext(context) && (file == nullptr || file->ReportContext(context))) {
      flush(&display);
      flush(file);
      for (const std::int64_t index : order()) {
        Selected& selected = *selected_[static_cast<std::size_t>(index)];
        Run run = selected.blank;
        run.repetition_index = static_cast<std::int64_t>(selected.runs.size());
        run.statistics = &selected.statistics;
        measure_repetition(run, *selected.family, selected.request, failure);
        selected.runs.push_back(run);
        if (selected.is_done()) report(selected, display, file);
      }
    }
    display.Finalize();
    if (file != nullptr) file->Finalize();
    flush(&display);
    flush(file);
    return failure;
  }

 private:
  static void flush(const BenchmarkReporter* reporter) {
    if (reporter == nullptr) return;
    reporter->GetOutputStream().flush();
    reporter->GetErrorStream().flush();
  }

  std::size_t name_width() const {
    std::size_t longest_name = 10;
    std::size_t longest_suffix = 0;
    bool repeats = false;
    for (const auto& selected : selected_) {
      const std::size_t length = selected->blank.run_name.str().size();
      if (length > longest_name) longest_name = length;
      for (const internal::Statistics& statistic : selected->statistics) {
        if (statistic.name_.size() >= longest_suffix) longest_suffix = statistic.name_.size() + 1;
      }
      repeats = repeats || selected->blank.repetitions > 1;
    }
    return longest_name + (repeats ? longest_suffix : 0);
  }

  // An index into `selected_` for each repetition.
  std::vector<std::int64_t> order() const {
    const bool shuffles = flag_is_on("benchmark_enable_random_interleaving");
    auto seed = static_cast<unsigned>(read_clock_ns(CLOCK_REALTIME));
    std::vector<std::int64_t> indices;
    for (std::size_t index = 0; index < selected_.size(); ++index) {
      for (std::int64_t left = selected_[index]->blank.repetitions; left > 0; --left) {
        indices.push_back(static_cast<std::int64_t>(index));
        if (shuffles)
          std::swap(indices.back(), indices[static_cast<std::size_t>(rand_r(&seed)) % indices.size()]);
      }
    }
    return indices;
  }

  std::vector<Run> aggregates_of(const Selected& selected) const {
    std::vector<Run> rows;
    Measured measured;
    selected.add_measured_to(measured);
    for (const internal::Statistics& statistic : selected.statistics) {
      if (measured.size() >= 2) rows.push_back(statistic_row(measured, statistic));
    }
    if (selected.family->complexity == oNone) return rows;
    measured.clear();
    for (const auto& sibling : selected_) {
      if (sibling->family != selected.family) continue;
      if (!sibling->is_done()) return rows;
      sibling->add_measured_to(measured);
    }
    if (measured.size() >= 2) add_complexity_rows(rows, measured);
    return rows;
  }

  void report(const Selected& selected, BenchmarkReporter& display, BenchmarkReporter* file) const {
    const Family& family = *selected.family;
    const std::vector<Run> aggregates = aggregates_of(selected);
    const auto report_to = [&](BenchmarkReporter& reporter, bool aggregates_only) {
      const IterationCount fixed = selected.request.iterations;
      reporter.ReportRunsConfig(
          selected.request.seconds, fixed != 0,
          fixed != 0 ? fixed : selected.runs.front().iterations / selected.blank.threads);
      if (!aggregates_only || aggregates.empty()) reporter.ReportRuns(selected.runs);
      if (!aggregates.empty()) reporter.ReportRuns(aggregates);
      flush(&reporter);
    };
    const bool everywhere = flag_is_on("benchmark_report_aggregates_only");
    report_to(display, family.chooses_rows ? family.displays_aggregates_only
                                           : everywhere || flag_is_on("benchmark_display_aggregates_only"));
    if (file != nullptr) report_to(*file, family.chooses_rows ? family.writes_aggregates_only : everywhere);
  }

  std::vector<std::unique_ptr<Selected>> selected_;
};

}  // namespace benchrun_detail
}  // namespace benchmark
