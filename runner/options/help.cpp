#include "options/help.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t page_width = 100;

// `subject` on the left, and `help` wrapped in a column that starts at `indent`.
std::string entry(std::string_view subject, std::string_view help, std::size_t indent) {
  std::string text;
  std::string line = fmt::format("  {}", subject);
  const auto break_line = [&] {
    text += line + "\n";
    line.clear();
  };
  if (line.size() + 2 > indent) break_line();
  for (const std::string& word : split(help, ' ')) {
    if (line.size() + 1 + word.size() > page_width) break_line();
    line.resize(std::max(line.size() + 1, indent), ' ');
    line += word;
  }
  break_line();
  return text;
}

std::string spelling(const OptionSpec& spec) {
  std::string text = spec.short_name.empty() ? "" : fmt::format("-{}, ", spec.short_name);
  text += fmt::format("--{}", spec.name);
  return spec.argument.empty() ? text : fmt::format("{} {}", text, spec.argument);
}

}  // namespace

std::string help_text(Command command) {
  const bool all = command == Command::run;
  std::string text = "benchrun measures benchmarks that are built as plugins.\n\nUsage:\n";
  for (const CommandSpec& spec : command_specs()) {
    if (!all && spec.command != command) continue;
    text += entry(fmt::format("benchrun {}{}{}", spec.word, spec.word.empty() ? "" : " ", spec.arguments),
                  spec.help, 6);
  }
  text += "\nExamples:\n";
  for (const Described& example : example_commands()) text += entry(example.subject, example.help, 52);

  for (const OptionGroup& group : option_groups()) {
    std::string entries;
    for (const OptionSpec& spec : group.options) {
      if (all || (spec.commands & bit_of(command)) != 0) entries += entry(spelling(spec), spec.help, 33);
    }
    if (!entries.empty()) text += fmt::format("\n{}:\n{}", group.title, entries);
  }
  text +=
      "\nDefaults are in brackets. The command line overrides a benchmark's own settings.\n\nExit status:\n";
  for (const Described& status : exit_statuses()) text += entry(status.subject, status.help, 9);
  return text;
}

}  // namespace benchrun::runner
