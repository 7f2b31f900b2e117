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

// Each of these reads one value as a user types it, or throws an InputError that says what was expected.

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
bool parse_boolean(std::string_view text);
// "2" and "2%" both give 0.02.
double parse_percent(std::string_view text);
// "200ms", "1.5 s", "10µs", "2hr"; seconds where there is no unit.
TimeSpan parse_time(std::string_view text);
TimeUnit parse_time_unit(std::string_view text);
std::vector<Mode> parse_modes(std::string_view text, std::vector<Mode> modes = {});  // adds to `modes`
std::vector<int> parse_thread_counts(std::string_view text);
std::vector<int> parse_thread_groups(std::string_view text);
// "0,2-3"
std::vector<int> parse_cpus(std::string_view text);
Shard parse_shard(std::string_view text);
// "NAME=VALUE", split at the first equals sign.
std::pair<std::string, std::string> parse_assignment(std::string_view text);
// "a,b\,c" gives "a" and "b,c". Trailing empty values vanish, as in JMH, unless nothing else is left.
std::vector<std::string> parse_param_values(std::string_view text);
// "n=1..8" or "n=0..1:0.25" gives the name and its values.
std::pair<std::string, std::vector<std::string>> parse_param_range(std::string_view text);
// The words of a command, with a shell's quotes and backslashes but none of its expansions.
std::vector<std::string> parse_command(std::string_view text);
std::vector<std::string> parse_shell(std::string_view text);  // no words for "none"
std::string parse_path(std::string_view text);

// The position of `text` among `words`, in any letter case.
std::size_t parse_word(std::string_view text, std::initializer_list<std::string_view> words);

// The options that were given: on the command line, and in benchrun.ini, where a project keeps its usual
// ones.

struct GivenOption {
  const OptionSpec* spec;
  std::string value;  // empty for a switch
};

struct CommandLine {
  std::vector<GivenOption> options;
  std::vector<std::string> words;  // all that is no option
};

// Takes JMH's spellings and the long ones. Throws InputError for an unknown option or a missing value.
CommandLine split_command_line(const std::vector<std::string>& arguments);

// "-f (--forks)", for messages.
std::string both_spellings(const OptionSpec& spec);

// The project that holds the current folder: the nearest folder of the checkout with a benchrun.ini, or with
// a CMakeLists.txt that calls project(). The current one if there is none, or it has another build system.
fs::path current_project(bool uses_cmake);

// Those options of the project's file that apply to the command, and that `given` does not replace.
// Throws InputError.
std::vector<GivenOption> options_of_project(const fs::path& project, Command command,
                                            const std::vector<GivenOption>& given);

// What help, the manual page and completion say about each command.

// What the words that are no options stand for, as far as a shell can complete them.
enum class Operands { files, folders, revisions, none };

struct CommandUsage {
  Command command;
  std::string_view name;  // "run" for the default command
  std::string_view arguments;
  Operands operands;
  std::string_view summary;  // for the list of commands
  std::string_view purpose;
  std::vector<Described> examples;
  std::vector<Described> main_options;  // by long name, each with a text of one line
  std::vector<Described> statuses;
};

// In the order in which a newcomer should meet them.
const std::vector<CommandUsage>& command_usages();
const CommandUsage& usage_of(Command command);
const CommandUsage* usage_named(std::string_view name);  // null if there is none
bool builds(Command command);

std::string_view product_purpose();
std::vector<Described> exit_statuses();

struct ListedOption {
  const OptionSpec* spec;
  std::string_view help;  // in the words that fit the command
};

std::string_view help_of(const OptionSpec& spec, Command command);
std::vector<ListedOption> options_of(Command command);
std::vector<ListedOption> main_options_of(const CommandUsage& usage);

// All help is at most 80 columns wide, and opens with one screen of at most 24 lines.

// What benchrun is for, and its commands. `in_full` adds the options of all commands.
std::string overview_text(bool in_full);

// How to do the command's task. `in_full` adds every option that it takes, and its exit statuses.
std::string help_text(Command command, bool in_full);

}  // namespace benchrun::runner
