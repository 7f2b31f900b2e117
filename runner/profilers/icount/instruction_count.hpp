#pragma once

#include "analysis/scores.hpp"
#include "binary/elf_file.hpp"
#include "os/processes.hpp"
#include "os/text_file.hpp"
#include "profilers/icount/labels.hpp"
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

// "1,234,567" or "12.25".
inline std::string count_text(double instructions) {
  std::string text = fmt::format("{:.2f}", std::abs(instructions));
  if (!std::isfinite(instructions)) return text;
  for (std::size_t end = text.size() - 3; end > 3; end -= 3) text.insert(end - 3, 1, ',');
  if (text.ends_with(".00")) text.resize(text.size() - 3);
  return instructions < 0 ? "-" + text : text;
}

inline Metric metric_of(const InstructionCount& count) {
  Metric metric{.unit = icount_unit};
  for (const double fork : count.forks) metric.raw.push_back({fork});
  summarize(metric);
  metric.score = count.per_operation;
  if (count.is_exact) metric.error = metric.fork_error = 0;
  metric.confidence = {metric.score - metric.error, metric.score + metric.error};
  return metric;
}

inline std::string report_of(const InstructionCount& count, std::size_t top) {
  std::string text = fmt::format("{} instructions for one operation.{}{}\n", count_text(count.per_operation),
                                 count.method.empty() ? "" : " ", count.method);
  auto rows = heaviest(count.functions, count.functions.size());
  if (rows.size() > top + 1) {
    double rest = 0;
    for (std::size_t i = top; i < rows.size(); ++i) rest += rows[i].second;
    rows[top] = {fmt::format("{} others", rows.size() - top), rest};
    rows.resize(top + 1);
  }
  if (!(count.per_operation > 0)) return text;
  text += "\n  Instructions   Share  Function\n";
  for (const auto& [name, instructions] : rows) {
    text += fmt::format("{:>14}  {:5.1f}%  {}\n", count_text(instructions),
                        100 * instructions / count.per_operation, shortened(name));
  }
  return text;
}

// Adds the metric, the report of the `top` functions, and the warnings. A failure gives a warning, and a
// metric that is not a number, so that no limit passes.
inline void add_to_result(const InstructionCount& count, Result& result, std::size_t top) {
  const bool counted = count.failure.empty();
  result.secondary[icount_label] = counted ? metric_of(count) : Metric{.unit = icount_unit};
  if (counted) result.profiles.emplace_back("icount", report_of(count, top));
  result.warnings.insert(result.warnings.end(), count.warnings.begin(), count.warnings.end());
  if (counted) return;
  result.warnings.push_back(
      {"icount-failed", count.failure + "\nThere is no count of instructions. The score is not affected, "
                                        "since it comes from other forks."});
}

// A result that holds nothing but the count's failure, if it has one.
inline Result outcome_as_result(const InstructionCount& count) {
  Result result;
  if (!count.failure.empty()) result.failure = Failure{count.failure, "counting"};
  return result;
}

// How Valgrind's Callgrind is started, and what it leaves behind.

// Throws InputError with the remedy.
inline std::string find_valgrind() try { return find_program("valgrind"); } catch (const InputError&) {
  throw InputError("Valgrind is missing from PATH; install it, as with `apt install valgrind`");
}

enum class CallgrindScope {
  timed_calls,   // a fork, whose probe says when to count
  whole_command  // from the first instruction, in all processes
};

// The words to put before a command. Each process writes to files in `folder`. Throws InputError.
inline std::vector<std::string> callgrind_command(const std::string& folder, CallgrindScope scope) {
  std::string pattern;
  for (const char c : folder) pattern += c == '%' ? "%%" : std::string(1, c);
  std::vector<std::string> words{
      find_valgrind(), "--command-line-only=yes", "--tool=callgrind",
      scope == CallgrindScope::timed_calls ? "--instr-atstart=no" : "--trace-children=yes", "--vgdb=no",
      // Threads take turns, so one that spins must not keep the others waiting.
      "--fair-sched=yes", "--max-threads=1200", "--collect-systime=yes", "--combine-dumps=yes",
      "--compress-pos=no", "--compress-strings=no", "--demangle=no", "--dump-instr=yes", "--dump-line=no",
      "--separate-recs=1", "--callgrind-out-file=" + pattern + "/%p.out",
      "--log-file=" + pattern + "/%p.log"};
  // Or a child would start with its parent's counts, and report them again.
  if (scope == CallgrindScope::whole_command)
    words.insert(words.end(), {"--dump-before=fork", "--dump-before=fork@*"});
  return words;
}

inline std::string callgrind_output(const std::string& folder, long process) {
  return fmt::format("{}/{}.out", folder, process);
}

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

inline bool drop_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// 0 where there is none: the format leaves out zeros at the end of a line.
inline std::uint64_t take_count(std::string_view& text, int base = 10) {
  text.remove_prefix(std::min(text.find_first_not_of(" -"), text.size()));
  std::uint64_t number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number, base).ptr - text.data());
  return number;
}

// For output in the form that callgrind_command asks for. A part that lacks its end is left out.
inline std::vector<CallgrindPart> parse_callgrind(std::string_view text) {
  std::vector<CallgrindPart> parts;
  CallgrindPart part;
  CountedFunction function;
  bool is_of_callee = false;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (std::exchange(is_of_callee, line.starts_with("calls="))) continue;
    if (drop_prefix(line, "0x")) {
      part.addresses[function.first].insert(take_count(line, 16));
      part.instructions[function] += static_cast<double>(take_count(line));
      if (const std::uint64_t calls = take_count(line))
        part.system_calls[function] += static_cast<double>(calls);
    } else if (drop_prefix(line, "ob=")) {
      function.first = line;
    } else if (drop_prefix(line, "fn=")) {
      function.second = line;
    } else if (drop_prefix(line, "desc: Trigger: Client Request: ")) {
      part.label = line;
    } else if (drop_prefix(line, "desc: Timerange: Basic block")) {
      const std::uint64_t first = take_count(line);
      part.blocks = static_cast<double>(take_count(line) - first);
    } else if (line.starts_with("totals:")) {
      parts.push_back(std::exchange(part, {}));
    }
  }
  return parts;
}

// As -prof stack would call it.
inline std::string name_of(const CountedFunction& function) {
  const auto& [file, symbol] = function;
  if (!symbol.starts_with("0x") && symbol != "???") return readable_name(symbol);
  return file.starts_with('/') ? "[" + printable(fs::path(file).filename().string()) + "]" : "[unknown]";
}

// Up to the end of its line.
inline std::string text_after(std::string_view log, std::string_view words) {
  const std::size_t at = log.find(words);
  if (at == std::string_view::npos) return {};
  log.remove_prefix(at + words.size());
  return printable(trimmed(log.substr(0, log.find('\n'))));
}

inline std::vector<std::string> contents_of(const std::string& folder, std::string_view extension) {
  std::vector<std::string> texts;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == extension) texts.push_back(text_of_file(entry.path()));
  }
  return texts;
}

inline std::string unknown_instruction(std::string_view log) {
  const std::string frame = text_after(log.substr(log.find("Unrecognised instruction")), "   at 0x");
  const std::size_t name = std::min(frame.find(": "), frame.size());
  const std::string symbol = frame.substr(name, frame.find(" (") - name);
  const bool is_avx512 = text_after(log, "unhandled instruction bytes:").starts_with("0x62");
  const std::string place = symbol.size() > 2 && symbol != ": ???" ? name_of({"", symbol.substr(2)}) : "";
  return fmt::format("Valgrind lacks an instruction{}{}", place.empty() ? "" : " in " + shortened(place),
                     is_avx512 ? ", one of AVX-512; build without those, as with -march=x86-64-v3"
                               : "; build for an older processor, or try a newer Valgrind");
}

// Why Valgrind could not run the code, and what to do, going by its log. Empty if that shows nothing.
inline std::string valgrind_failure(std::string_view log) {
  const auto has = [log](std::string_view words) { return log.find(words) != std::string_view::npos; };
  // Code may try an instruction to see whether it exists, and catch the signal.
  if (has("Unrecognised instruction") && has("(SIGILL)")) return unknown_instruction(log);
  if (has("debuginfo reader"))
    return "Valgrind cannot read the debug information; build with -gdwarf-4, or try a newer Valgrind";
  if (const std::string call = text_after(log, "WARNING: unhandled "); !call.empty())
    return "Valgrind lacks a system call (" + call + "); try a newer Valgrind";
  return {};
}

// The same, from the logs of all processes.
inline std::string valgrind_failure_in(const std::string& folder) {
  for (const std::string& log : contents_of(folder, ".log")) {
    if (std::string failure = valgrind_failure(log); !failure.empty()) return failure;
  }
  return {};
}

// After one run of a whole command, which is one operation.
inline InstructionCount read_whole_count(const std::string& folder) {
  InstructionCount count{.per_operation = 0, .failure = valgrind_failure_in(folder)};
  for (const std::string& output : contents_of(folder, ".out")) {
    for (const CallgrindPart& part : parse_callgrind(output)) {
      for (const auto& [function, instructions] : part.instructions) {
        count.functions[name_of(function)] += instructions;
        count.per_operation += instructions;
      }
    }
  }
  if (count.failure.empty() && count.per_operation == 0) count.failure = "Valgrind wrote no counts";
  if (!count.failure.empty()) return {.failure = count.failure};
  count.forks = {count.per_operation};
  return count;
}

// The parts of our headers that only start and stop the clock, and ask for batches. No body is inlined into
// them.
inline constexpr std::string_view clock_functions[] = {
    "_ZN8benchrun6detail4LoopI", "_ZZN8benchrun6detail4LoopI", "_ZN9benchmark15benchrun_detail4Loop",
    "_ZN9benchmark15benchrun_detail6Clocks"};
inline constexpr std::string_view loop_functions = "_ZN8benchrun6detail6repeatI";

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
  explicit TimedCounts(const std::string& helper_folder)
      : helper_folder_(fs::weakly_canonical(helper_folder) / "") {}

  // The parts that have come since the last window.
  WindowCounts add_window(const std::vector<CallgrindPart>& parts) {
    WindowCounts window;
    bool has_begun = false;
    for (const CallgrindPart& part : parts) {
      if (part.label == icount::empty_span_part) empty_span_ = part.instructions;
      if (part.label == icount::empty_body_part) learn_loop(part);
      if (has_begun) window.blocks += part.blocks;
      has_begun = has_begun || part.label == icount::untimed_part;
      if (part.label != icount::timed_part) continue;
      for (const auto& [function, count] : part.instructions) window.instructions[function] += count;
      for (const auto& [function, count] : part.system_calls)
        window.system_calls += empty_span_.contains(function) ? 0 : count;
      for (const auto& [file, ran] : part.addresses) addresses_[file].insert(ran.begin(), ran.end());
    }
    return window;
  }

  // Without the cost of `spans` empty spans, and of the timed loop: `loop_turns` calls, and `entry`
  // instructions.
  std::map<std::string, double> by_function(const WindowCounts& window, double spans, double loop_turns,
                                            double entry = 0) const {
    std::map<std::string, double> named;
    double total = 0;
    for (const auto& [function, instructions] : window.instructions) {
      const auto empty = empty_span_.find(function);
      const double net = instructions - (empty == empty_span_.end() ? 0 : spans * empty->second);
      if (is_harness(function) || net <= 0) continue;
      named[name_of(function)] += net;
      total += net;
    }
    const double loop = std::min(total, loop_turns * loop_turn_ + spans * loop_entry_ + entry);
    // Google Benchmark's loop is part of the user's own function, which may be any of them.
    const auto ours = named.find(std::string(benchmark_name));
    (ours != named.end() && ours->second >= loop ? ours->second : named["[the timed loop itself]"]) -= loop;
    std::erase_if(named, [](const auto& part) { return part.second == 0; });
    return named;
  }

  // Of all windows, by file.
  const std::map<std::string, std::set<std::uint64_t>>& addresses() const { return addresses_; }

 private:
  bool is_harness(const CountedFunction& function) const {
    return function.first.starts_with(helper_folder_) ||
           std::ranges::any_of(clock_functions,
                               [&](std::string_view prefix) { return function.second.starts_with(prefix); });
  }

  // Other threads may have run too, so the loop is known by its name, or by having none.
  void learn_loop(const CallgrindPart& empty_body) {
    constexpr auto calls = static_cast<double>(icount::empty_body_calls);
    for (const auto& [function, instructions] : empty_body.instructions) {
      const bool is_ours = name_of(function) == benchmark_name || name_of(function).starts_with('[');
      if (!is_ours || is_harness(function) || instructions < std::max(1.0, loop_turn_) * calls) continue;
      loop_turn_ = std::floor(instructions / calls);
      loop_entry_ = function.second.starts_with(loop_functions) ? instructions - loop_turn_ * calls : 0;
    }
  }

  std::string helper_folder_;
  std::map<CountedFunction, double> empty_span_;
  double loop_turn_ = 0;
  double loop_entry_ = 0;
  std::map<std::string, std::set<std::uint64_t>> addresses_;
};

inline constexpr double least_native_percent = 5;
inline constexpr std::uint64_t fewest_samples = 3;

// Callgrind gives the addresses of this section alone.
inline Elf64_Shdr text_section_of(const std::string& path) try {
  const binary::ElfFile file(path, binary::ElfFile::Access::mapped);
  const Elf64_Shdr* text = file.find_section(".text");
  return text != nullptr ? *text : Elf64_Shdr{};
} catch (const binary::UnusableFile&) {
  return {};
}

// Valgrind hides the features of a processor that it lacks, so code that chooses by them runs other
// instructions. A warning if many `native` samples hit addresses that never `ran` under Valgrind.
inline std::optional<Warning> other_path_warning(const Samples& native,
                                                 const std::map<std::string, std::set<std::uint64_t>>& ran) {
  std::map<std::string, Elf64_Shdr> texts;
  std::map<Frame, std::uint64_t> missed;
  std::uint64_t weight = 0;
  for (const auto& [stack, stack_weight] : native.stacks) {
    const Frame& frame = stack.back();
    if (!frame.file.starts_with('/')) continue;
    if (!texts.contains(frame.file)) texts[frame.file] = text_section_of(frame.file);
    if (frame.address - texts[frame.file].sh_addr >= texts[frame.file].sh_size) continue;
    if (const auto file = ran.find(frame.file); file != ran.end() && file->second.contains(frame.address))
      continue;
    missed[frame] += stack_weight;
    weight += stack_weight;
  }
  if (weight < fewest_samples || native.percent(weight) < least_native_percent) return std::nullopt;

  Symbols symbols(native);
  std::map<std::string, std::uint64_t> functions;
  for (const auto& [frame, frame_weight] : missed)
    functions[symbols.at(frame).functions.front()] += frame_weight;
  return Warning{
      "icount-other-path",
      fmt::format(
          "it takes another path under Valgrind: {:.0f}% of its real time is in code that did not run there, "
          "most in {}\n"
          "Valgrind hides AVX-512 and some other features, so code that chooses by the processor is counted "
          "in another version. A branch that only later calls take looks the same.",
          native.percent(weight), shortened(heaviest(functions, 1).front().first))};
}

}  // namespace benchrun::runner
