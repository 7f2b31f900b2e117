#include <fmt/format.h>

#include "formats/formats.hpp"
#include "options/manual/manual.hpp"
#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

// Plain text as roff. The empty character in front keeps a leading dot or quote from being a request.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '-') {
      escaped += "\\-";
    } else if (c == '\\') {
      escaped += "\\e";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string bold(std::string_view text) { return "\\fB" + roff(text) + "\\fR"; }

std::string item(std::string_view roff_subject, std::string_view help) {
  return fmt::format(".TP\n{}\n{}\n", roff_subject, roff(help));
}

std::string invocation(const CommandSpec& command) {
  return bold(command.word.empty() ? "benchrun" : fmt::format("benchrun {}", command.word));
}

std::string commands_taking(const OptionSpec& option) {
  std::string words;
  bool all = true;
  for (const CommandSpec& command : command_specs()) {
    if ((option.commands & bit_of(command.command)) == 0) {
      all = false;
    } else {
      words += fmt::format("{}{}", words.empty() ? "" : ", ", command.word.empty() ? "a run" : command.word);
    }
  }
  return all ? "" : fmt::format(" Applies to: {}.", words);
}

std::string option_item(const OptionSpec& option) {
  std::string subject = bold(fmt::format("--{}", option.name));
  if (!option.short_name.empty()) subject = bold(fmt::format("-{}", option.short_name)) + ", " + subject;
  if (!option.argument.empty()) subject += " \\fI" + roff(option.argument) + "\\fR";
  return item(subject, fmt::format("{}.{}{}", option.help, commands_taking(option),
                                   option.repeatable ? " May be repeated." : ""));
}

std::string section(std::string_view title, std::span<const Described> entries) {
  std::string text = fmt::format(".SH {}\n", title);
  for (const Described& entry : entries) text += item(bold(entry.subject), entry.help);
  return text;
}

}  // namespace

std::string man_page() {
  std::string page = ".TH BENCHRUN 1 \"\" \"benchrun " BENCHRUN_MANUAL_VERSION
                     "\" \"User Commands\"\n.nh\n.ad l\n"
                     ".SH NAME\nbenchrun \\- measure and compare benchmarks of native code\n.SH SYNOPSIS\n";
  for (const CommandSpec& command : command_specs()) {
    page += fmt::format("{} {}\n.br\n", invocation(command), roff(command.arguments));
  }
  page +=
      ".SH DESCRIPTION\nBenchmarks are built as shared libraries, called plugins. Each is measured in "
      "several "
      "fresh processes, called forks. The log goes to standard error, and the table to standard output.\n";
  for (const CommandSpec& command : command_specs()) page += item(invocation(command), command.help);

  page += ".SH OPTIONS\nDefaults are in brackets. The command line overrides a benchmark's own settings.\n";
  for (const OptionGroup& group : option_groups()) {
    page += fmt::format(".SS {}\n", roff(group.title));
    for (const OptionSpec& option : group.options) page += option_item(option);
  }
  page += ".SH RESULT FORMATS\n";
  for (const Format& format : all_formats()) page += item(bold(format.name), format.description);
  return page + section("EXIT STATUS", exit_statuses()) + section("EXAMPLES", example_commands());
}

}  // namespace benchrun::runner
