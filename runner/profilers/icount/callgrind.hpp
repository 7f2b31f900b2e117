#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "profilers/icount/instruction_count.hpp"

// How Valgrind's Callgrind is started, and what it leaves behind.
namespace benchrun::runner {

// Throws InputError with the remedy.
void check_valgrind();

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

}  // namespace benchrun::runner
