#pragma once

#include "os/machine.hpp"
#include "protocol/messages.hpp"

// How the engines start forks. Unit tests put a fake behind it.
namespace benchrun::runner {

// What one worker has reported so far.
class ForkRecord {
 public:
  explicit ForkRecord(const ForkRequest& request) {
    if (!request.trial) return;
    threads_ = request.trial->id.threads;
    members_ = request.trial->distribution.size();
  }

  // Throws ProtocolError for a report that does not fit the request.
  void add(ForkMessage report) {
    // The first outcome is the cause; what follows it is fallout.
    if (complete()) return;
    bool fits = true;
    if (auto* window = std::get_if<WindowReading>(&report)) {
      fits = window->threads.size() == threads_ &&
             (window->histograms.empty() || window->histograms.size() == members_) &&
             std::ranges::all_of(window->threads,
                                 [this](const ThreadReading& thread) { return thread.member < members_; });
      if (fits) measurement.windows.push_back(std::move(*window));
    } else if (auto* summary = std::get_if<TrialSummary>(&report)) {
      fits = std::ranges::all_of(summary->metrics,
                                 [this](const DeclaredMetric& metric) { return metric.thread < threads_; });
      if (fits) measurement.summary = std::move(*summary);
    } else if (auto* listed = std::get_if<Catalog>(&report)) {
      catalog = std::move(*listed);
    } else if (auto* of_copy = std::get_if<CopyReport>(&report)) {
      copy_report = std::move(*of_copy);
    } else if (auto& ending = std::get<EarlyEnd>(report); ending.skipped) {
      measurement.skip_reason = std::move(ending.message);
    } else {
      // The ABI carries only a text, so built plugins tag it: error_prefix in <benchmark/state.h>.
      constexpr std::string_view tag = "SkipWithError: ";
      measurement.failure = Failure{ending.message, ending.phase};
      if (ending.message.starts_with(tag))
        measurement.failure->skip_error = ending.message.substr(tag.size());
    }
    if (!fits) throw ProtocolError("a report does not fit its request");
  }

  bool complete() const {
    return catalog || measurement.summary || measurement.skip_reason || measurement.failure;
  }

  ForkMeasurement measurement;
  std::optional<Catalog> catalog;
  std::optional<CopyReport> copy_report;  // the latest

 private:
  std::size_t threads_ = 0;
  std::size_t members_ = 0;
};

// Its waits throw Interrupted on Ctrl-C. Destroying it ends the process and its children.
class Fork {
 public:
  virtual ~Fork() = default;

  // Waits for the next window's reading. Null if none will come; otherwise valid until the next call.
  virtual const WindowReading* next_reading() = 0;
  // Waits, for so long at most, until it has sent a reading or its outcome.
  virtual bool has_news_within(double) { return true; }
  // Waits for the process to end, and names the cause if it did not end well.
  virtual ForkRecord finish() = 0;

  // For a directed fork.
  virtual void direct(const Direction& direction) = 0;
  // Stops every thread and child until the next direction. Declines, with false, if that could break one.
  virtual bool freeze() = 0;
  // Whether a thread or child of the benchmark's own is running or ready to.
  virtual bool is_running() const = 0;
  // Whether it has a child, or more threads than the worker's own.
  virtual bool has_background_work(std::size_t own_threads) const = 0;

  // For an original. Waits until it is set up, and says why it cannot be copied; empty if it can. Nothing if
  // it has ended early.
  virtual std::optional<std::string> await_setup() { return "only plugins and programs can be copied"; }
  struct Copy {
    std::unique_ptr<Fork> fork;
    std::string obstacle;  // if there is no fork
  };
  // Not to outlive the original. A shared original's copies take any request, and may live side by side.
  // Others live one at a time, and of the request only the CPUs may differ from the first.
  virtual Copy copy(const ForkRequest&) { return {}; }
  // Lets an original that has made no copy run as an ordinary fork, and a shared one run to its end.
  virtual void go_on() {}

  // For a fork that runs many trials: runs one, or ends the process if the request has none.
  virtual ForkMeasurement run_next(const ForkRequest&) { return {}; }
};

class Launcher {
 public:
  virtual ~Launcher() = default;

  // Throws InputError if no process can be started.
  virtual std::unique_ptr<Fork> start(ForkRequest request, const Environment& environment) = 0;
  // Whether another benchrun is at work on this machine.
  virtual bool has_rival() const = 0;

  // The clock that budgets are spent by.
  virtual double now_ns() const { return static_cast<double>(read_clock_ns()); }

  virtual CpuTimes cpu_times(const std::vector<int>& cpus) const { return read_cpu_times(cpus); }

  // Receives what forks print.
  std::function<void(std::string_view)> on_output;
  // Called about once a second during a long wait.
  std::function<void()> on_tick;
};

// Changes when the file is replaced or rewritten.
inline std::string file_stamp(const LibraryFacts& library) {
  struct stat facts {};
  if (stat(library.path.c_str(), &facts) != 0) return {};
  // `cp -p` can keep all but the time of the last status change. A mere new hard link moves that too, so it
  // counts only where no build id can tell.
  const timespec time = library.build_id.empty() ? facts.st_ctim : facts.st_mtim;
  return fmt::format("{} {} {}.{}", facts.st_ino, facts.st_size, time.tv_sec, time.tv_nsec);
}

}  // namespace benchrun::runner
