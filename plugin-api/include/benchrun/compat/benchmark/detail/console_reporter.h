// The table for people.
#pragma once

#include <string>
#include <vector>

#include "run.h"

namespace benchmark {
namespace benchrun_detail {

// Such as 1.5k, 2Mi or 250u
inline std::string with_prefix(double value, Counter::OneK one_k) {
  const double base = one_k == Counter::kIs1024 ? 1024 : 1000;
  const bool is_large = __builtin_fabs(value) > base - 1;
  if (!is_large && __builtin_fabs(value) >= 0.01) return decimal(value);
  double scaled = value;
  for (const char* prefix = is_large ? "kMGTPEZY" : "munpfazy"; *prefix != '\0'; ++prefix) {
    scaled = is_large ? scaled / base : scaled * base;
    if (!(is_large ? __builtin_fabs(scaled) <= base - 1 : __builtin_fabs(scaled) >= 1)) continue;
    const bool is_binary = is_large && one_k == Counter::kIs1024;
    return decimal(scaled) + (is_binary && *prefix == 'k' ? 'K' : *prefix) + (is_binary ? "i" : "");
  }
  return decimal(value);
}

inline std::string counter_text(const Run& run, const Counter& counter) {
  if (is_percentage(run)) return with_decimals(100 * counter.value, 2) + "%";
  const char* const rate_unit = (counter.flags & Counter::kInvert) != 0 ? "s" : "/s";
  return with_prefix(counter.value, counter.oneK) +
         ((counter.flags & Counter::kIsRate) != 0 ? rate_unit : "");
}

// With its unit, 16 columns wide.
inline std::string time_text(const Run& run, double figure) {
  int decimals = figure < 1 ? 3 : figure < 10 ? 2 : figure < 100 ? 1 : 0;
  const char* unit = GetTimeUnitString(run.time_unit);
  if (run.report_big_o) {
    decimals = 2;
    unit = curve_name(run.complexity);
  } else if (run.report_rms || is_percentage(run)) {
    decimals = run.report_rms ? 0 : 2;
    figure *= 100;
    unit = "%";
  }
  const bool is_too_wide = decimals == 0 && figure > 9999999999.0;
  const std::string number =
      is_too_wide ? decimal(figure, Notation::scientific, 4) : with_decimals(figure, decimals);
  return right_aligned(number, 10) + " " + left_aligned(unit, 5);
}

}  // namespace benchrun_detail

class ConsoleReporter : public BenchmarkReporter {
 public:
  enum OutputOptions { OO_None, OO_Color, OO_Tabular, OO_ColorTabular, OO_Defaults = OO_ColorTabular };

  explicit ConsoleReporter(OutputOptions options = OO_Defaults) : output_options_(options) {}

  bool ReportContext(const Context& context) override {
    name_field_width_ = context.name_field_width;
    printed_header_ = false;
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (!printed_header_ || (is_tabular() && !header_fits(run))) {
        printed_header_ = true;
        prev_counters_ = UserCounters(run.counters);
        PrintHeader(run);
      }
      PrintRunData(run);
    }
  }

 protected:
  virtual void PrintHeader(const Run& run) {
    std::string titles = benchrun_detail::left_aligned("Benchmark", name_field_width_);
    titles += "          Time             CPU   Iterations";
    if (is_tabular()) {
      for (const auto& counter : run.counters)
        titles += " " + benchrun_detail::right_aligned(counter.first, 10);
    } else if (!run.counters.empty()) {
      titles += " UserCounters...";
    }
    const std::string rule(titles.size(), '-');
    GetOutputStream() << rule << '\n' << titles << '\n' << rule << '\n';
  }

  virtual void PrintRunData(const Run& run) {
    using namespace benchrun_detail;
    print_in(is_fit(run) ? Colour::blue : Colour::green,
             left_aligned(run.benchmark_name(), name_field_width_) + " ");
    if (run.skipped == internal::SkippedWithError) {
      print_in(Colour::red, "ERROR OCCURRED: '" + run.skip_message + "'");
    } else if (run.skipped == internal::SkippedWithMessage) {
      print_in(Colour::white, "SKIPPED: '" + run.skip_message + "'");
    } else {
      print_in(Colour::yellow, time_text(run, real_figure(run)) + time_text(run, cpu_figure(run)));
      if (!is_fit(run)) print_in(Colour::cyan, right_aligned(integer(run.iterations), 10));
      print_counters(run);
      if (!run.report_label.empty()) GetOutputStream() << ' ' << run.report_label;
    }
    GetOutputStream() << '\n';
  }

  OutputOptions output_options_;
  std::size_t name_field_width_ = 0;
  UserCounters prev_counters_;
  bool printed_header_ = false;

 private:
  enum class Colour { red = 31, green, yellow, blue, cyan = 36, white };

  bool is_tabular() const { return (output_options_ & OO_Tabular) != 0; }

  bool header_fits(const Run& run) const {
    std::size_t known = 0;
    for (const auto& counter : run.counters) known += prev_counters_.count(counter.first);
    return known == run.counters.size() && known == prev_counters_.size();
  }

  void print_in(Colour colour, const std::string& text) const {
    if ((output_options_ & OO_Color) == 0) {
      GetOutputStream() << text;
    } else {
      GetOutputStream() << "\033[0;" << static_cast<int>(colour) << 'm' << text << "\033[m";
    }
  }

  void print_counters(const Run& run) const {
    for (const auto& counter : run.counters) {
      const std::string text = benchrun_detail::counter_text(run, counter.second);
      const std::size_t width = counter.first.size() > 10 ? counter.first.size() : 10;
      if (is_tabular()) {
        GetOutputStream() << ' ' << benchrun_detail::right_aligned(text, width);
      } else {
        GetOutputStream() << ' ' << counter.first << '=' << text;
      }
    }
  }
};

}  // namespace benchmark
