#include "measure/instruction_counter.hpp"

#include "analysis/scores.hpp"

namespace benchrun::runner {
namespace {

constexpr std::uint64_t growth = 4;
// A window that reaches any of these is the last. The next would take about a quarter of a second.
constexpr double enough_instructions = 8e6;
constexpr double enough_blocks = 2e6;
constexpr double enough_system_calls = 16;   // they may sleep
constexpr double enough_written_spans = 16;  // where there are threads, each span is written to a file
// For what no count shows, such as a fixture that sleeps.
constexpr double longest_window_ns = 1e9;
constexpr std::int64_t slowdown = 50;
// Instructions that a compiler may put before and after the timed loop.
constexpr double longest_entry = 48;

constexpr std::size_t forks_of_a_varying_count = 4;
constexpr std::int64_t sampled_ns = 50'000'000;

// What is counted must not depend on the invocation, so neither may the inputs.
constexpr std::uint64_t fixed_seed = 1;

// What one fork under Valgrind counted, in its last window.
struct ForkCount {
  std::string failure;
  std::uint64_t calls = 0;  // asked of each thread
  double per_operation = not_a_number;
  std::map<std::string, double> functions;
  std::map<std::string, std::set<std::uint64_t>> addresses;  // that ran in any window, by file
  bool depends_on_time = false;  // the clock limited the calls, and fewer of them gave another count
  bool has_children = false;
};

// Makes ever more calls, until their work is enough or there are `most_calls`. With `all_calls`, only the
// latter counts.
struct CountingPlan {
  std::uint64_t most_calls = std::uint64_t{1} << 14;
  bool all_calls = false;
};

// A directed fork without profilers, in which nothing depends on time or on the invocation's seed.
ForkRequest repeatable_request(const Host& host, const Run& run) {
  ForkRequest request = host.request_for(run, host.forks.fork_seed.value_or(fixed_seed));
  request.directed = request.report_at_once = true;
  request.warm_first.clear();
  request.mixed_paths.clear();
  request.profilers.clear();
  request.trial->settings.cold = false;
  // Otherwise the worker would put stubs of its own in the way of the plugin's calls.
  request.trial->settings.warmup.count = 0;
  return request;
}

Environment repeatable_environment(const Run& run) {
  // Valgrind may not fetch symbols. OpenMP's threads would spin for as long as Valgrind lets them.
  Environment environment{.variables = {{"DEBUGINFOD_URLS", ""}}};
  if (std::getenv("OMP_WAIT_POLICY") == nullptr)
    environment.variables.emplace_back("OMP_WAIT_POLICY", "passive");
  environment.add(run.trial.settings.environment);
  return environment;
}

// Null if the fork has ended.
const WindowReading* run_window(Fork& fork, const Window& window) {
  fork.direct(window);
  return fork.next_reading();
}

// Runs what comes before any counted call. A single shot is counted as it is defined. Elsewhere one call
// takes what only the first has to do. False if the fork has ended.
bool warm_up(Fork& fork, const TrialSpec& trial) {
  if (trial.id.mode != Mode::ss) return run_window(fork, {.warmup = true, .calls = 1}) != nullptr;
  Window window{.warmup = true, .calls = static_cast<std::uint64_t>(trial.settings.warmup.batch_size)};
  for (; std::cmp_less(window.iteration, trial.settings.warmup.count); ++window.iteration) {
    if (run_window(fork, window) == nullptr) return false;
  }
  return true;
}

Window single_shot(const TrialSpec& trial) {
  return {.calls = static_cast<std::uint64_t>(trial.settings.measurement.batch_size)};
}

class Folder {
 public:
  explicit Folder(const std::string& parent) : path(parent + "/icount-XXXXXX") {
    checked(mkdtemp(path.data()) == nullptr ? -1 : 0, "make a folder for Valgrind");
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { Cleaner::remove_folder(path); }

  std::string path;
};

double value_in(const WindowReading& reading, std::string_view label) {
  const auto found = std::ranges::find(reading.probes, label, &ProbeValue::label);
  return found == reading.probes.end() ? 0 : found->amount;
}

double sum_of(const std::map<std::string, double>& functions) {
  double sum = 0;
  for (const auto& [name, instructions] : functions) sum += instructions;
  return sum;
}

class CountingFork {
 public:
  CountingFork(Host& host, const Run& run, const CountingPlan& plan)
      : host_(host), run_(run), plan_(plan), folder_(host.processes().scratch()), counts_(helper_folder()) {
    ForkRequest request = repeatable_request(host, run);
    // In this mode no loop chooses its own number of calls, and no call waits for a deadline.
    request.trial->id.mode = Mode::ss;
    request.profilers = {{"icount", {}}};
    request.emulator = callgrind_command(folder_.path, CallgrindScope::timed_calls);
    std::int64_t& timeout_ns = request.trial->settings.timeout.ns;
    timeout_ns = std::max(timeout_ns, slowdown * std::min<std::int64_t>(timeout_ns, 12e9));
    request.load_timeout_ns = timeout_ns;
    fork_ = host.launcher().start(std::move(request), repeatable_environment(run));
  }

  ForkCount count() {
    const bool is_alive = warm_up(*fork_, run_.trial);
    if (is_alive && run_.trial.id.mode == Mode::ss) {
      count_window(single_shot(run_.trial));
    } else if (is_alive) {
      count_growing_windows();
    }
    fork_->direct(std::nullopt);
    ForkMeasurement measurement = fork_->finish().measurement;
    host_.review(run_, measurement);
    if (std::string failure = failure_of(measurement); !failure.empty())
      return {.failure = std::move(failure)};
    count_.addresses = counts_.addresses();
    return count_;
  }

 private:
  struct Size {
    double calls = 0;
    double spans = 0;
    double instructions = 0;
  };

  // The earlier windows warm the last one up. All but the first share an iteration, and so its fixtures.
  void count_growing_windows() {
    Window window{.calls = 1};
    for (;; window.calls *= growth) {
      const double previous = count_.per_operation;
      const WindowReading* reading = count_window(window);
      if (reading == nullptr) return;
      if (window.calls * growth > plan_.most_calls || (is_enough_ && !plan_.all_calls)) break;
      if (!plan_.all_calls && reading->threads.front().running_ns() > longest_window_ns) {
        count_.depends_on_time = std::abs(count_.per_operation - previous) >= 1;
        break;
      }
      window.opens_iteration = std::exchange(window.closes_iteration, false);
      window.iteration = 1;
    }
    // Only a window can close the iteration. As a warmup, it is not counted.
    if (!window.closes_iteration)
      run_window(*fork_, {.warmup = true, .opens_iteration = false, .iteration = 1, .calls = 1});
  }

  const WindowReading* count_window(const Window& window) {
    const WindowReading* reading = run_window(*fork_, window);
    if (reading == nullptr) return nullptr;
    const WindowCounts counts = counts_.add_window(new_parts(*reading));
    double spans = 0;
    double calls = 0;
    for (const ThreadReading& thread : reading->threads) {
      spans += static_cast<double>(thread.spans);
      calls += static_cast<double>(thread.calls);
      // As with KeepRunningBatch(), whose loop does not turn once for each call.
      has_own_loop_ = has_own_loop_ || thread.calls != window.calls;
    }
    const double operations = window_operations(run_.trial, *reading);
    const double turns = has_own_loop_ ? 0 : calls;
    const double entry = entry_cost({calls, spans, sum_of(counts_.by_function(counts, spans, turns))});
    count_.functions = counts_.by_function(counts, spans, turns, entry);
    const double total = sum_of(count_.functions);
    for (auto& [name, instructions] : count_.functions) instructions /= operations;
    count_.per_operation = total / operations;
    count_.calls = window.calls;
    count_.has_children = count_.has_children || reading->background.children_ns > 0;
    was_counted_ = !counts.instructions.empty() || spans == 0;
    // Several threads spin while they wait for each other, for as long as the scheduler likes.
    is_enough_ = total >= enough_instructions || counts.system_calls >= enough_system_calls ||
                 (reading->threads.size() == 1 && counts.blocks >= enough_blocks) ||
                 (value_in(*reading, icount::threads_value) != 0 &&
                  spans >= enough_written_spans * static_cast<double>(reading->threads.size()));
    return reading;
  }

  // Where all calls run the same, two windows show what it costs to enter and leave the loop.
  double entry_cost(const Size& now) {
    const Size before = std::exchange(last_size_, now);
    if (before.spans != now.spans || before.calls >= now.calls) return 0;
    const double per_call = (now.instructions - before.instructions) / (now.calls - before.calls);
    const double entry = now.instructions - per_call * now.calls;
    return per_call == std::floor(per_call) && entry > 0 && entry <= longest_entry * now.spans ? entry : 0;
  }

  std::vector<CallgrindPart> new_parts(const WindowReading& reading) {
    std::ifstream file(callgrind_output(folder_.path, std::lround(value_in(reading, icount::process_value))));
    file.seekg(bytes_read_);
    const std::string text(std::istreambuf_iterator<char>(file), {});
    bytes_read_ += static_cast<std::streamoff>(text.size());
    return parse_callgrind(text);
  }

  std::string failure_of(const ForkMeasurement& measurement) const {
    const std::string skips = "it skips itself under Valgrind, which hides AVX-512 and some other features: ";
    if (measurement.skip_reason) return skips + *measurement.skip_reason;
    if (measurement.failure && measurement.failure->skip_error) return skips + measurement.failure->message;
    if (!measurement.failure) return was_counted_ ? "" : "Valgrind wrote no counts";
    if (std::string known = valgrind_failure_in(folder_.path); !known.empty()) return known;
    if (!run_.catalog->plugin.sanitizers.empty()) return "Valgrind cannot run code that has a sanitizer";
    return fmt::format("under Valgrind it failed in {}: {}", measurement.failure->phase,
                       first_line_of(measurement.failure->message));
  }

  Host& host_;
  const Run& run_;
  const CountingPlan& plan_;
  Folder folder_;
  TimedCounts counts_;
  std::unique_ptr<Fork> fork_;
  std::streamoff bytes_read_ = 0;
  ForkCount count_;
  Size last_size_;
  bool has_own_loop_ = false;
  bool was_counted_ = false;
  bool is_enough_ = false;
};

ForkCount run_counting_fork(Host& host, const Run& run, const CountingPlan& plan) try {
  return CountingFork(host, run, plan).count();
} catch (const InputError& error) {
  return {.failure = error.what()};
}

// What remains of entering the loop, spread over thousands of calls, would only hide a whole number.
double rounded(double instructions) {
  const double whole = std::round(instructions);
  return whole >= 1 && std::abs(instructions - whole) < 0.005 ? whole : instructions;
}

// Empty if the fork fails.
Samples sample_natively(Host& host, const Run& run) {
  ForkRequest request = repeatable_request(host, run);
  request.profilers = {{"stack", {{"frequency", "4999"}}}};
  const auto fork = host.launcher().start(std::move(request), repeatable_environment(run));
  if (warm_up(*fork, run.trial))
    run_window(*fork,
               run.trial.id.mode == Mode::ss ? single_shot(run.trial) : Window{.duration_ns = sampled_ns});
  fork->direct(std::nullopt);
  Samples samples;
  if (const auto summary = fork->finish().measurement.summary)
    samples.add_fork(summary->profiles.at(0).second);
  return samples;
}

void warn_if_inexact(const Run& run, const ForkCount& first, InstructionCount& count) {
  const auto [least, most] = std::minmax_element(count.forks.begin(), count.forks.end());
  std::string finding;
  if (*least != *most) {
    finding = fmt::format("{} forks counted from {} to {} instructions", count.forks.size(),
                          count_text(*least), count_text(*most));
  } else if (first.depends_on_time) {
    finding = "its calls differ from each other, and time ran out before the usual number was made";
  }
  count.is_exact = finding.empty() && count.forks.size() > 1;
  if (!finding.empty()) {
    count.warnings.push_back(
        {"icount-varies", finding + "\nThe count is not repeatable. Threads, clocks and random "
                                    "numbers that do not come from the run's seed do that."});
  }
  const auto incomplete = [&count](const char* what) {
    count.warnings.push_back(
        {"icount-incomplete", std::string(what) + "\nThe score has work that the count lacks."});
  };
  if (first.has_children) incomplete("the instructions of its child processes are not counted");
  if (run.benchmark->polls_stop_flag && run.trial.id.mode != Mode::ss)
    incomplete("the stop flag is raised while it is counted, so the body waits for nothing");
}

InstructionCount complete(Host& host, const Run& run, const ForkCount& first, const CountChoices& choices) {
  if (!first.failure.empty()) return {.failure = first.failure};
  InstructionCount count{.forks = {rounded(first.per_operation)}};
  std::vector<ForkCount> forks{first};
  while (choices.repeat &&
         forks.size() <
             (count.forks.back() == count.forks.front() && forks.size() < 3 ? 2 : forks_of_a_varying_count)) {
    forks.push_back(run_counting_fork(host, run, {first.calls, true}));
    if (!forks.back().failure.empty()) return {.failure = forks.back().failure};
    count.forks.push_back(rounded(forks.back().per_operation));
  }
  warn_if_inexact(run, first, count);

  if (count.is_exact) forks.resize(1);
  const auto share = static_cast<double>(forks.size());
  count.per_operation = 0;
  for (const ForkCount& fork : forks) {
    count.per_operation += rounded(fork.per_operation) / share;
    for (const auto& [name, instructions] : fork.functions) count.functions[name] += instructions / share;
  }
  count.method = fmt::format("{} over {} call{}{}.",
                             count.is_exact ? "Two forks counted the same"
                             : share > 1    ? "The mean of its forks"
                                            : "Counted",
                             count_text(static_cast<double>(first.calls)), first.calls == 1 ? "" : "s",
                             run.trial.id.threads > 1 ? " on each thread" : "");

  // A fork without Valgrind shows whether the same code runs there.
  const Samples native = sample_natively(host, run);
  if (auto warning = other_path_warning(native, first.addresses))
    count.warnings.push_back(std::move(*warning));
  if (native.count < 10)
    count.method += "\nThere were too few samples to tell whether it takes the same path without Valgrind.";
  return count;
}

}  // namespace

InstructionCount count_instructions(Host& host, const Run& run) {
  return complete(host, run, run_counting_fork(host, run, {}), {});
}

std::array<InstructionCount, 2> count_sides(Host& host, const Run& base, const Run& candidate,
                                            const CountChoices& choices) {
  CountingPlan plan;
  ForkCount before = run_counting_fork(host, base, plan);
  if (before.failure.empty()) plan.most_calls = before.calls;
  const ForkCount after = run_counting_fork(host, candidate, plan);
  if (after.failure.empty() && after.calls < before.calls && base.trial.id.mode != Mode::ss)
    before = run_counting_fork(host, base, {after.calls, true});
  return {complete(host, base, before, choices), complete(host, candidate, after, choices)};
}

}  // namespace benchrun::runner
