#pragma once

#include "model/comparison.hpp"
#include "profilers/icount/instruction_count.hpp"

namespace benchrun::runner::explain {

// What the sampled pairs of one match gave. Side 0 is the base.

enum class Origin {
  own,
  header,  // of the system, such as std::sort, but compiled into the user's file
  system,  // in a library of the system
  kernel
};

// A function, and how far it had got.
struct Call {
  std::string name;  // without parameters or template arguments, which an edit may change
  Origin origin = Origin::own;
  bool inlined = false;
  std::string file;
  int line = 0;
  std::string line_key;     // equal on both sides for one line, even if lines were added above it
  bool is_edited = false;   // the base lacks that line
  bool is_changed = false;  // the function, anywhere
};

struct SampledStack {
  std::vector<std::uint32_t> calls;  // indexes into Profile::calls, the outermost first; never empty
  std::size_t side = 0;
  std::size_t pair = 0;
  double samples = 0;
};

// Times are for one operation, as a fraction of the base's in the same pair. So the machine's drift cancels.
struct SampledPair {
  std::size_t layout = 0;
  std::array<double, 2> sample_time{};  // that one sample stands for
  double new_time = 1;
  bool waited = false;  // a side slept or blocked
};

struct Profile {
  std::vector<Call> calls;
  std::vector<SampledStack> stacks;
  std::vector<SampledPair> pairs;
  double base_ns = 0;  // of a whole command

  // What a stack adds to the mean over the pairs.
  double time_of(const SampledStack& stack) const {
    return stack.samples * pairs[stack.pair].sample_time[stack.side] / static_cast<double>(pairs.size());
  }
};

// Marks the calls of functions that were edited or are among `changed`, and completes the names of inlined
// ones.
void mark_changed(Profile& profile, const std::vector<ChangedFunction>& changed);

// The functions whose time differs beyond the noise, the largest share of the difference first. `direction`
// is 1 for a row that is slower and -1 for one that is faster; `base_ns` is the base's time for an operation.
std::vector<FunctionChange> changed_functions(const Profile& profile, double direction, double base_ns);

// The functions with a symbol that hold the code of this one: itself, or those that it was inlined into.
std::set<std::string> hosts_of(const Profile& profile, const std::string& function);

// In fractions of the base's time.
struct Difference {
  double base = 0;
  double candidate = 0;
  bool is_clear = false;  // of the noise

  double change() const { return candidate - base; }
};

// The sampled time by what it was spent on.
struct TimeUses {
  Difference cpu;  // all of it, on all threads
  Difference kernel;
  Difference allocating;
  Difference copying;
  // The rest of the time, where the benchmark sleeps or blocks. Negative with threads that work.
  Difference waiting;
};

TimeUses time_uses(const Profile& profile);

// For a flame graph: callers before their callees, without those too small to draw.
std::vector<CallNode> call_nodes(const Profile& profile, double base_ns);

bool allocates(std::string_view name);
bool copies(std::string_view name);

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
