#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t page_width = 80;

// `text` wrapped in a column that starts at `indent`, with `line` in front of it.
std::string wrapped(std::string_view text, std::size_t indent = 0, std::string line = "") {
  std::string lines;
  const auto break_line = [&] {
    lines += line + "\n";
    line.clear();
  };
  if (!line.empty() && line.size() + 2 > indent) break_line();
  for (const std::string& word : split(text, ' ')) {
    if (line.size() + 1 + word.size() > page_width) break_line();
    line.resize(std::max(line.empty() ? 0 : line.size() + 1, indent), ' ');
    line += word;
  }
  break_line();
  return lines;
}

std::string entry(std::string_view subject, std::string_view help, std::size_t indent) {
  return wrapped(help, indent, fmt::format("  {}", subject));
}

std::string with_argument(const std::string& spelling, const OptionSpec& spec) {
  return spec.argument.empty() ? spelling : fmt::format("{} {}", spelling, spec.argument);
}

// A gate takes most options of plain runs too. These are the ones that its users need.
constexpr std::string_view options_of_maintainers[] = {
    "exclude", "shard",        "cmake-arg",   "target",    "build",  "project",    "suite",
    "against", "revision",     "clear-cache", "jobs",      "all",    "no-explain", "threshold",
    "budget",  "total-budget", "command",     "setup",     "figure", "fail-on",    "accept",
    "strict",  "limits",       "result-file", "verbosity", "env"};

bool is_listed(const OptionSpec& spec, Command command) {
  return spec.applies_to(command) &&
         (command != Command::gate || std::ranges::count(options_of_maintainers, spec.name) != 0);
}

// The options of one command, or of all, group by group.
std::string groups_text(std::optional<Command> command) {
  std::string text;
  for (const OptionGroup& group : option_groups()) {
    std::string entries;
    for (const OptionSpec& spec : group.options) {
      if (command && !is_listed(spec, *command)) continue;
      const std::string short_form = spec.short_name.empty() ? "" : fmt::format("-{}, ", spec.short_name);
      entries += entry(with_argument(fmt::format("{}--{}", short_form, spec.name), spec),
                       command ? help_of(spec, *command) : spec.help, 28);
    }
    if (!entries.empty()) text += fmt::format("\n{}:\n{}", group.title, entries);
  }
  return text;
}

std::string status_text(std::span<const Described> statuses) {
  std::string text = "\nExit status:\n";
  for (const Described& status : statuses) text += entry(status.subject, status.help, 9);
  return text;
}

std::string example_text(const Described& example) {
  return fmt::format("  # {}\n  {}\n", example.help, example.subject);
}

}  // namespace

std::string overview_text(bool in_full) {
  std::string text =
      wrapped(product_purpose()) +
      "\n  cd my-project && benchrun gate\n\nUsage: benchrun COMMAND [ARGUMENTS] [options]\n\nCommands:\n";
  for (const CommandUsage& usage : command_usages()) text += entry(usage.name, usage.summary, 12);
  text += "\nbenchrun COMMAND -h shows how to use one, and man benchrun has them all.\n";
  if (!in_full) return text;

  text += "\nExamples:\n";
  for (const CommandUsage& usage : command_usages()) text += example_text(usage.examples.front());
  text += "\nThe options of all commands follow, with their defaults in brackets.\n";
  return text + groups_text(std::nullopt) + status_text(exit_statuses());
}

std::string help_text(Command command, bool in_full) {
  const CommandUsage& usage = usage_of(command);
  std::string text = fmt::format("Usage: benchrun {} {}\n\n{}\nExamples:\n",
                                 usage.command == Command::run ? "[run]" : usage.name, usage.arguments,
                                 wrapped(usage.purpose));
  for (const Described& example : usage.examples) text += example_text(example);
  text += "\nMain options:\n";
  for (const auto& [spec, help] : main_options_of(usage)) {
    const std::string spelling =
        spec->short_name.empty() ? fmt::format("--{}", spec->name) : fmt::format("-{}", spec->short_name);
    text += entry(with_argument(spelling, *spec), help, 24);
  }
  if (!in_full) return text + fmt::format("\nMore options: benchrun {} --help\n", usage.name);

  text += "\nMore options follow, with their defaults in brackets.\n" + groups_text(command);
  if (command == Command::gate) {
    text +=
        "\nFor threads, profilers, iterations and the rest, see man benchrun or\nbenchrun --help | less.\n";
  }
  return text + status_text(usage.statuses);
}

}  // namespace benchrun::runner
