// Initialize() and RunSpecifiedBenchmarks() in a program that was started by hand. Exit statuses, and the
// messages that scripts look for, are Google Benchmark's.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <string>

#include "../reporter.h"
#include "hand_run.h"

namespace benchmark {
namespace benchrun_detail {

// Returns the name of a flag whose value is none of its words, or null.
inline const char* apply_flags() {
  for (const char* name : {"benchmark_format", "benchmark_out_format"}) {
    const std::string format = flag_text(name);
    if (format != "console" && format != "json" && format != "csv") return name;
  }
  if (flag_text("benchmark_color").empty()) return "benchmark_color";

  const std::string unit_name = flag_text("benchmark_time_unit");
  for (const TimeUnit unit : {kNanosecond, kMicrosecond, kMillisecond, kSecond}) {
    if (unit_name == GetTimeUnitString(unit)) session().default_unit = unit;
  }
  if (!unit_name.empty() && unit_name != GetTimeUnitString(session().default_unit))
    return "benchmark_time_unit";

  if (flag_is_on("benchmark_dry_run")) add_context("dry_run", "true");
  for (const std::string& pair : split(flag_text("benchmark_context"), ',')) {
    if (!pair.empty()) add_context(pair.substr(0, pair.find('=')), pair.substr(pair.find('=') + 1));
  }
  return nullptr;
}

inline void initialize_by_hand(int* argc, char** argv, void (*print_help)()) {
  const int count = argc != nullptr && argv != nullptr ? *argc : 0;
  BenchmarkReporter::Context::executable_name = count > 0 ? argv[0] : "unknown";
  for (const Flag* flag = all_flags(); starts_with(flag->name, "benchmark_"); ++flag) {
    const char* const variable = variable_of(*flag);
    if (variable == nullptr || flag_accepts(*flag, variable)) continue;
    std::fprintf(stderr, "%s is ignored: it takes %s, not \"%s\"\n", in_capitals(flag->name).c_str(),
                 flag->values, variable);
  }
  bool needs_help = false;
  for (int i = 1; i < count; ++i)
    needs_help = needs_help || starts_with(std::string(argv[i]) + "=", "--help=");
  remove_arguments(argc, argv, take_flag);
  if (const char* const name = apply_flags()) {
    std::fprintf(stderr, "--%s takes %s, not \"%s\"\n", name, find_flag(name).values,
                 flag_text(name).c_str());
    needs_help = true;
  }
  if (!needs_help) return;
  print_help();
  std::exit(0);
}

inline bool wants_colour() {
  if (flag_text("benchmark_color") != "auto") return flag_is_on("benchmark_color");
  const char* const terminal = std::getenv("TERM");
  return libc::is_terminal(1) != 0 && terminal != nullptr && !starts_with(terminal, "dumb");
}

inline std::unique_ptr<BenchmarkReporter> make_reporter(const char* format_flag, bool colour) {
  using Reporter = std::unique_ptr<BenchmarkReporter>;
  const std::string format = flag_text(format_flag);
  if (format == "json") return Reporter(new JSONReporter());
  if (format == "csv") return Reporter(new CSVReporter());
  const int options = (colour ? ConsoleReporter::OO_Color : 0) |
                      (flag_is_on("benchmark_counters_tabular") ? ConsoleReporter::OO_Tabular : 0);
  return Reporter(new ConsoleReporter(static_cast<ConsoleReporter::OutputOptions>(options)));
}

[[noreturn]] inline void stop_program(const char* problem, const std::string& subject) {
  std::fprintf(stderr, "%s%s\n", problem, subject.c_str());
  std::exit(1);
}

// In place of std::ofstream, whose header Google Benchmark's does not include.
class OutputFile : std::streambuf {
 public:
  explicit OutputFile(const std::string& path)
      : path_(path), file_(std::fopen(path.c_str(), "we")), stream_(this) {
    if (file_ == nullptr) stop_program("invalid file name: ", "'" + path + "'");
  }

  ~OutputFile() override {
    const bool has_failed = std::ferror(file_) != 0;
    if (std::fclose(file_) != 0 || has_failed) stop_program("cannot write ", path_);
  }

  std::ostream* stream() { return &stream_; }

 private:
  int overflow(int letter) override { return letter == EOF ? 0 : std::fputc(letter, file_); }
  int sync() override { return std::fflush(file_); }

  std::string path_;
  std::FILE* file_;
  std::ostream stream_;
};

inline void end_after(const Failure& failure) {
  if (failure.signal != 0) {
    std::fflush(nullptr);
    libc::set_signal_handler(failure.signal, nullptr);
    libc::raise_signal(failure.signal);
  }
  if (failure.status != 0) std::exit(failure.status);
}

// Either reporter may be null.
inline std::size_t run_by_hand(BenchmarkReporter* display, BenchmarkReporter* file,
                               const std::string& filter_text) {
  if (!session().error.empty()) stop_program("", session().error);
  const std::string path = flag_text("benchmark_out");
  if (path.empty() && file != nullptr)
    stop_program("A reporter for a file needs --benchmark_out=<filename>", path);
  const auto usual_display = make_reporter("benchmark_format", wants_colour());
  const auto usual_file = make_reporter("benchmark_out_format", false);
  if (display == nullptr) display = usual_display.get();
  std::unique_ptr<OutputFile> output;
  if (!path.empty()) {
    output = internal::make_unique<OutputFile>(path);
    if (file == nullptr) file = usual_file.get();
    file->SetOutputStream(output->stream());
    file->SetErrorStream(output->stream());
  }

  const Filter filter(filter_text);
  HandRun benchmarks(filter);
  Failure failure;
  if (!filter.is_valid()) {
    display->GetErrorStream() << "Could not compile benchmark re: " << filter_text << '\n';
  } else if (benchmarks.size() == 0) {
    const bool is_all = filter_text.empty() || filter_text == "all";
    display->GetErrorStream() << "Failed to match any benchmarks against regex: "
                              << (is_all ? "." : filter_text.c_str()) << '\n';
  } else if (flag_is_on("benchmark_list_tests")) {
    benchmarks.list(*display);
  } else {
    failure = benchmarks.run(*display, file);
  }
  display->GetOutputStream().flush();
  output.reset();
  end_after(failure);
  return benchmarks.size();
}

}  // namespace benchrun_detail
}  // namespace benchmark
