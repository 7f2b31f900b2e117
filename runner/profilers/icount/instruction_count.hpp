#pragma once

#include "model/result.hpp"
#include "profilers/sampling/samples.hpp"

namespace benchrun::runner {

// What Valgrind counted for one run.
struct InstructionCount {
  double per_operation = not_a_number;
  std::map<std::string, double> functions;  // each one's own part of that, under the names of -prof stack
  std::string failure;                      // why there is no count, and what to do
  bool is_exact = false;                    // several forks counted, and all the same
  std::vector<double> forks;                // what each counted
  std::string method;                       // a sentence for the report
  std::vector<Warning> warnings;
};

// Adds the metric, the report of the `top` functions, and the warnings. A failure gives a warning, and a
// metric that is not a number, so that no limit passes.
void add_to_result(const InstructionCount& count, Result& result, std::size_t top);

// A result that holds nothing but the count's failure, if it has one.
Result outcome_as_result(const InstructionCount& count);

// "1,234,567" or "12.25".
std::string count_text(double instructions);

// How Valgrind's Callgrind is started, and what it leaves behind.

// What the probe in a counting fork tells the host.
namespace icount {
// Labels of Callgrind's parts.
inline constexpr const char* timed_part = "timed";
inline constexpr const char* untimed_part = "untimed";
inline constexpr const char* empty_span_part = "empty span";
inline constexpr const char* empty_body_part = "empty body";
inline constexpr std::uint64_t empty_body_calls = 4096;

// Labels of a window's values.
inline constexpr const char* process_value = "process";
inline constexpr const char* threads_value = "threads";
}  // namespace icount

// Throws InputError with the remedy.
std::string find_valgrind();

enum class CallgrindScope {
  timed_calls,   // a fork, whose probe says when to count
  whole_command  // from the first instruction, in all processes
};

// The words to put before a command. Each process writes to files in `folder`. Throws InputError.
std::vector<std::string> callgrind_command(const std::string& folder, CallgrindScope scope);
std::string callgrind_output(const std::string& folder, long process);

// A function's file and its symbol, which is mangled, or an address if there is none.
using CountedFunction = std::pair<std::string, std::string>;

// The counts from one request to dump them to the next.
struct CallgrindPart {
  std::string label;  // given with the request
  double blocks = 0;  // basic blocks that ran since the last part, counted or not
  std::map<CountedFunction, double> instructions;
  std::map<CountedFunction, double> system_calls;
  std::map<std::string, std::set<std::uint64_t>> addresses;  // that ran, as each file has them
};

// For output in the form that callgrind_command asks for. A part that lacks its end is left out.
std::vector<CallgrindPart> parse_callgrind(std::string_view text);

// As -prof stack would call it.
std::string name_of(const CountedFunction& function);

// Why Valgrind could not run the code, and what to do, going by its log. Empty if that shows nothing.
std::string valgrind_failure(std::string_view log);
// The same, from the logs of all processes.
std::string valgrind_failure_in(const std::string& folder);

// After one run of a whole command, which is one operation.
InstructionCount read_whole_count(const std::string& folder);

// What one window of a counting fork ran.
struct WindowCounts {
  std::map<CountedFunction, double> instructions;  // in timed spans, the harness's too
  double system_calls = 0;
  double blocks = 0;  // timed or not
};

// Follows what a counting fork writes, and takes the harness out of it.
class TimedCounts {
 public:
  // The harness's code is what lies in `helper_folder`.
  explicit TimedCounts(const std::string& helper_folder);

  // The parts that have come since the last window.
  WindowCounts add_window(const std::vector<CallgrindPart>& parts);

  // Without the cost of `spans` empty spans, and of the timed loop: `loop_turns` calls, and `entry`
  // instructions.
  std::map<std::string, double> by_function(const WindowCounts& window, double spans, double loop_turns,
                                            double entry = 0) const;

  // Of all windows, by file.
  const std::map<std::string, std::set<std::uint64_t>>& addresses() const { return addresses_; }

 private:
  bool is_harness(const CountedFunction& function) const;
  void learn_loop(const CallgrindPart& empty_body);

  std::string helper_folder_;
  std::map<CountedFunction, double> empty_span_;
  double loop_turn_ = 0;
  double loop_entry_ = 0;
  std::map<std::string, std::set<std::uint64_t>> addresses_;
};

// Valgrind hides the features of a processor that it lacks, so code that chooses by them runs other
// instructions. A warning if many `native` samples hit addresses that never `ran` under Valgrind.
std::optional<Warning> other_path_warning(const Samples& native,
                                          const std::map<std::string, std::set<std::uint64_t>>& ran);

}  // namespace benchrun::runner
