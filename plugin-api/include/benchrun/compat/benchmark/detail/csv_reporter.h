// Google Benchmark's CSV. The first benchmark decides which counters get a column.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "run.h"

namespace benchmark {

class CSVReporter : public BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    if (!has_header_) write_header(runs);
    for (const Run& run : runs) {
      std::ostream& out = GetOutputStream() << cell(run.benchmark_name()) << ',';
      if (run.skipped == internal::NotSkipped) {
        write_figures(out, run);
      } else {
        out << ",,,,,,," << (run.skipped == internal::SkippedWithError ? "true," : "false,")
            << cell(run.skip_message);
      }
      out << '\n';
    }
  }

  void List(const std::vector<internal::BenchmarkInstance>& benchmarks) override {
    GetOutputStream() << "name\n";
    for (const internal::BenchmarkInstance& listed : benchmarks)
      GetOutputStream() << cell(listed.name().str()) << '\n';
  }

 private:
  static std::string cell(const std::string& text) {
    std::string escaped = "\"";
    for (const char letter : text) escaped.append(letter == '"' ? 2 : 1, letter);
    return escaped += '"';
  }

  static void write_counter(std::ostream& out, const Run& run, const std::string& name) {
    const auto found = run.counters.find(name);
    out << ',';
    if (found != run.counters.end()) out << benchrun_detail::decimal(found->second.value);
  }

  void write_header(const std::vector<Run>& runs) {
    has_header_ = true;
    for (const Run& run : runs) {
      for (const auto& counter : run.counters) {
        if (counter.first != "bytes_per_second" && counter.first != "items_per_second")
          columns_.insert(counter.first);
      }
    }
    std::ostream& out = GetOutputStream();
    out << "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
           "error_occurred,error_message";
    for (const std::string& column : columns_) out << ',' << cell(column);
    out << '\n';
  }

  void write_figures(std::ostream& out, const Run& run) const {
    using namespace benchrun_detail;
    if (!is_fit(run)) out << integer(run.iterations);
    out << ',' << decimal(real_figure(run)) << ',' << decimal(cpu_figure(run)) << ',';
    if (run.report_big_o) out << curve_name(run.complexity);
    if (!is_fit(run) && !is_percentage(run)) out << GetTimeUnitString(run.time_unit);
    write_counter(out, run, "bytes_per_second");
    write_counter(out, run, "items_per_second");
    out << ',';
    if (!run.report_label.empty()) out << cell(run.report_label);
    out << ",,";
    for (const std::string& column : columns_) write_counter(out, run, column);
  }

  bool has_header_ = false;
  std::set<std::string> columns_;
};

}  // namespace benchmark
