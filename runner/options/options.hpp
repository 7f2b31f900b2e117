#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/facts.hpp"
#include "model/run.hpp"
#include "model/settings.hpp"

namespace benchrun::runner {

enum class Command { run, compare, report, limits };
enum class Verbosity { silent, normal, extra };
enum class ForkOrder { interleaved, sequential };

using ParamOverrides = std::vector<std::pair<std::string, std::vector<std::string>>>;

struct SideOptions {
  std::optional<std::string> pattern;
  std::optional<std::pair<std::string, std::string>> param;
  Environment environment;
};

struct FailOn {
  bool slower = true;
  bool unresolved = false;
  bool removed = false;
};

struct CompareOptions {
  SideOptions base_side;
  SideOptions new_side;
  std::optional<TimeSpan> budget;
  std::optional<TimeSpan> total_budget;
  std::optional<int> min_pairs;
  std::vector<std::string> metrics;
  FailOn fail_on;
};

// A command line whose every value has been checked on its own.
struct Options {
  Command command = Command::run;
  bool help = false, version = false;
  bool list = false, list_params = false, list_profilers = false, list_formats = false;

  std::vector<std::string> inputs;  // plugins, folders or result files
  std::vector<std::string> patterns;
  std::vector<std::string> excludes;
  ParamOverrides params;
  std::optional<Shard> shard;

  SettingChoices settings;
  WarmupMode warmup_mode = WarmupMode::indi;
  std::vector<std::string> warmup_patterns;
  ScopeOverrides scopes;
  std::vector<int> pin;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> fork_seed;
  ForkOrder order = ForkOrder::interleaved;
  std::vector<std::string> wrap;
  std::vector<std::string> plugin_args;
  std::vector<std::string> profilers;
  bool smoke = false;

  bool fail_on_error = false;
  bool strict = false;
  std::vector<std::string> allow_skip;
  std::optional<std::string> limits_file;
  double headroom = 0.25;  // a fraction

  std::optional<std::string> result_format;
  std::vector<std::string> result_files;
  std::optional<std::string> log_file;
  Verbosity verbosity = Verbosity::normal;
  NamedValues tags;

  CompareOptions compare;
  std::vector<std::string> given;  // the long names of the options that were present
};

// `arguments` leaves out the program's name. Throws InputError.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace benchrun::runner
