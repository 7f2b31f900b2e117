#pragma once

#include "options/requests.hpp"

// The one description of the command line: parsing, help, the manual page and completion all come from it.
namespace benchrun::runner {

constexpr unsigned bit_of(Command command) { return 1U << static_cast<unsigned>(command); }

// What the options of a command line say, before each command's request takes its parts.
struct OptionValues {
  bool help = false, version = false;
  bool list = false, list_params = false, list_profilers = false, list_formats = false;
  double headroom = 0.25;
  Selection selection;
  TrialChoices trials;
  ForkChoices forks;
  ComparisonChoices comparison;
  CheckChoices checks;
  OutputChoices output;
  BuildChoices build;
  CommandChoices commands;
  bool clear_cache = false;
  std::size_t commits = 20;
  std::vector<std::string> suites;
  std::optional<std::string> against, revision;
};

struct OptionSpec {
  std::string_view name;        // the long form, without its dashes
  std::string_view short_name;  // JMH's spelling, without its dash; may be empty
  std::string_view argument;    // empty for a switch; FILE and LIB are paths; A|B lists all the choices
  std::string_view help;
  unsigned commands;  // the bit_of() each command that takes it
  void (*apply)(OptionValues&, std::string_view value);
  bool repeatable = false;
  bool is_setting = false;  // a plugin may give a default for it, under the same name

  bool applies_to(Command command) const { return (commands & bit_of(command)) != 0; }
};

struct OptionGroup {
  std::string_view title;
  std::span<const OptionSpec> options;
};

std::span<const OptionGroup> option_groups();

// By long name; null if there is none.
const OptionSpec* option_named(std::string_view name);

struct Described {
  std::string_view subject;
  std::string_view help;
};

// Reads the defaults that a plugin declares. Throws InputError.
SettingChoices parse_declared_settings(const NamedValues& declared);

}  // namespace benchrun::runner
