// The --benchmark_ flags. A variable with a flag's name in capitals gives its default.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "session.h"
#include "text.h"

namespace benchmark {

constexpr char kDefaultMinTimeStr[] = "0.5s";

namespace benchrun_detail {

enum class FlagType { truth, text, whole, real, length, pairs };

struct Flag {
  const char* name;
  FlagType type;
  const char* fallback;
  const char* values;       // for the help
  const char* counterpart;  // among benchrun's options
};

// The last has no name.
inline const Flag* all_flags() {
  static const Flag flags[] = {
      {"benchmark_list_tests", FlagType::truth, "0", "{true|false}", "-l"},
      {"benchmark_filter", FlagType::text, "", "<regex>", nullptr},
      {"benchmark_min_time", FlagType::length, kDefaultMinTimeStr, "{<seconds>s|<iterations>x}", "-r and -i"},
      {"benchmark_min_warmup_time", FlagType::real, "0", "<seconds>", "-w and -wi"},
      {"benchmark_repetitions", FlagType::whole, "1", "<count>", "-f"},
      {"benchmark_dry_run", FlagType::truth, "0", "{true|false}", "--smoke"},
      {"benchmark_enable_random_interleaving", FlagType::truth, "0", "{true|false}", "--order"},
      {"benchmark_report_aggregates_only", FlagType::truth, "0", "{true|false}", nullptr},
      {"benchmark_display_aggregates_only", FlagType::truth, "0", "{true|false}", nullptr},
      {"benchmark_format", FlagType::text, "console", "<console|json|csv>", "-rf"},
      {"benchmark_out", FlagType::text, "", "<filename>", "-rff"},
      {"benchmark_out_format", FlagType::text, "json", "<json|console|csv>", "-rf"},
      {"benchmark_color", FlagType::text, "auto", "{auto|true|false}", nullptr},
      {"benchmark_counters_tabular", FlagType::truth, "0", "{true|false}", nullptr},
      {"benchmark_perf_counters", FlagType::text, "", "<event>,...", "-prof perfnorm"},
      {"benchmark_context", FlagType::pairs, "", "<key>=<value>,...", "--tag"},
      {"benchmark_time_unit", FlagType::text, "", "{ns|us|ms|s}", "-tu"},
      {"v", FlagType::whole, "0", "<verbosity>", nullptr},
      {nullptr, FlagType::text, "", "", nullptr}};
  return flags;
}

inline Flag find_flag(const std::string& name) {
  const Flag* flag = all_flags();
  while (flag->name != nullptr && name != flag->name) ++flag;
  return *flag;
}

inline bool flag_accepts(const Flag& flag, const std::string& value) {
  char* rest = nullptr;
  const long long whole = std::strtoll(value.c_str(), &rest, 10);
  if (flag.type == FlagType::whole) return *rest == '\0' && whole == static_cast<std::int32_t>(whole);
  if (flag.type == FlagType::length && rest[0] == 'x' && rest[1] == '\0') return whole > 0;
  if (flag.type == FlagType::length || flag.type == FlagType::real) {
    const double seconds = std::strtod(value.c_str(), &rest);
    if (flag.type == FlagType::length && *rest == 's' && rest != value.c_str()) ++rest;
    return *rest == '\0' && seconds < 1e9;
  }
  if (flag.type == FlagType::pairs) {
    for (const std::string& pair : split(value, ',')) {
      if (split(pair, '=').size() != 2) return false;
    }
  }
  return true;
}

inline std::string in_capitals(std::string text) {
  for (char& letter : text) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return text;
}

inline const char* variable_of(const Flag& flag) {
  return session().plugin_host == nullptr ? std::getenv(in_capitals(flag.name).c_str()) : nullptr;
}

inline std::string flag_text(const char* name) {
  const auto given = session().flags.find(name);
  if (given != session().flags.end()) return given->second;
  const Flag flag = find_flag(name);
  const char* const variable = variable_of(flag);
  return variable != nullptr && flag_accepts(flag, variable) ? variable : flag.fallback;
}

inline bool flag_is_on(const char* name) {
  const std::string value = in_capitals(flag_text(name));
  if (value.size() == 1) return value.find_first_of("123456789ABCDEGHIJKLMOPQRSTUVWXYZ") == 0;
  return value != "FALSE" && value != "NO" && value != "OFF";
}

inline double flag_number(const char* name) { return std::strtod(flag_text(name).c_str(), nullptr); }

// False if the argument is no flag of ours, or has a value that does not fit.
inline bool take_flag(const std::string& argument) {
  if (!starts_with(argument, "--")) return false;
  const std::size_t equals = argument.find('=');
  const Flag flag = find_flag(argument.substr(2, equals - 2));
  if (flag.name == nullptr || (equals == std::string::npos && flag.type != FlagType::truth)) return false;
  std::string value = equals == std::string::npos ? "" : argument.substr(equals + 1);
  if (!flag_accepts(flag, value)) {
    std::fprintf(stderr, "--%s takes %s, not \"%s\"\n", flag.name, flag.values, value.c_str());
    return false;
  }
  if (flag.type == FlagType::pairs) value.insert(0, flag_text(flag.name) + ",");
  session().flags[flag.name] = value;
  return true;
}

// Under the runner, its own options decide all but the filter.
inline bool take_flag_under_runner(const std::string& argument) {
  if (!starts_with(argument, "--benchmark_")) return false;
  if (starts_with(argument, "--benchmark_filter=")) return take_flag(argument);
  const std::string name = argument.substr(0, argument.find('='));
  const char* const counterpart = find_flag(name.substr(2)).counterpart;
  warn(name + " is ignored" + (counterpart != nullptr ? std::string("; benchrun has ") + counterpart : ""));
  return true;
}

inline void remove_arguments(int* argc, char** argv, bool (*take)(const std::string&)) {
  if (argc == nullptr || argv == nullptr || *argc < 2) return;
  int kept = 1;
  for (int i = 1; i < *argc; ++i) {
    if (!take(argv[i])) argv[kept++] = argv[i];
  }
  if (kept < *argc) argv[kept] = nullptr;
  *argc = kept;
}

}  // namespace benchrun_detail
}  // namespace benchmark
