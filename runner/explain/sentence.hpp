#pragma once

#include "explain/functions.hpp"
#include "model/explanation.hpp"
#include "profilers/icount/instruction_count.hpp"

namespace benchrun::runner::explain {
namespace measure_name {
inline constexpr const char* instructions = "instructions";
inline constexpr const char* allocations = "allocations";
inline constexpr const char* allocated = "allocated memory";
inline constexpr const char* faults = "page faults";
inline constexpr const char* waits = "waits";
inline constexpr const char* kernel = "time in the kernel";
inline constexpr const char* waiting = "time off the CPU";
inline constexpr const char* cpu = "CPU time";
}  // namespace measure_name

inline constexpr const char* same_instructions = "its own instructions are as many as before";

// Changes are fractions of the base's time.
struct Evidence {
  double change = 0;                     // of the verdict on time; 0 if only a secondary metric has changed
  double sampled_change = not_a_number;  // of the time that the profiled pairs took; NaN without any
  TimeUses uses;
  double unsampled_cpu = 0;          // the change of CPU time that the sampler could not see
  std::set<std::string> hosts;       // the symbols that hold the code of the first function
  bool doubts_instructions = false;  // the count may lack what has changed
  std::string leak;                  // in words, if memory grows with each call
  std::string counted_in;            // the function with most of the difference in instructions
};

// Whether waiting accounts for most of the change, and the functions do not.
bool blames_waiting(const Explanation& found, const Evidence& evidence);

// Whether further pairs could still show where this change in time has gone. `profile` is not empty.
bool needs_more_samples(const Profile& profile, double change, double direction, double base_ns);

// What follows from the functions and measures of an explanation, with the benchmark for its subject.
std::string sentence_for(const Explanation& found, const Evidence& evidence);

// Says why, where the functions do not add up to the row's change.
void say_if_figures_differ(Explanation& found, const Comparison& row, const Evidence& evidence);

// What one fork of each side counted.
struct CountedPair {
  std::array<double, 2> events{};
  std::array<double, 2> operations{};
};

// For one operation. It has moved if all pairs agree, by more than the fraction `least`, and by more events
// than a process has now and then anyway. Nothing if a side lacks the count.
std::optional<MeasureChange> counted_change(const char* name, const char* unit,
                                            const std::vector<CountedPair>& pairs, double least);

// Adds what both sides' counts show to an explanation that has its functions. Throws InputError if one
// failed.
void add_instructions(const std::array<InstructionCount, 2>& counts, Explanation& found, Evidence& evidence);

}  // namespace benchrun::runner::explain
