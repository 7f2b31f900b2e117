#include "formats/formats.hpp"
#include "options/manual/manual.hpp"
#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

// Plain text as roff. The empty character in front keeps a leading dot or quote from being a request.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text)
    escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\'' ? "\\(aq" : std::string(1, c);
  return escaped;
}

std::string bold(std::string_view text) { return "\\fB" + roff(text) + "\\fR"; }

std::string item(std::string_view roff_subject, std::string_view help) {
  return fmt::format(".TP\n{}\n{}\n", roff_subject, roff(help));
}

std::string items(std::span<const Described> entries) {
  std::string text;
  for (const Described& entry : entries) text += item(bold(entry.subject), entry.help);
  return text;
}

std::string synopsis(const CommandUsage& usage) {
  const std::string name = bold(usage.name);
  return fmt::format("{} {} {}\n", bold("benchrun"), usage.command == Command::run ? "[" + name + "]" : name,
                     roff(usage.arguments));
}

std::string subject_of(const OptionSpec& option) {
  std::string subject = bold(fmt::format("--{}", option.name));
  if (!option.short_name.empty()) subject = bold(fmt::format("-{}", option.short_name)) + ", " + subject;
  return option.argument.empty() ? subject : subject + " \\fI" + roff(option.argument) + "\\fR";
}

std::string command_section(const CommandUsage& usage) {
  std::string text = fmt::format(".SS {}\n{}.PP\n{}\n", usage.name, synopsis(usage), roff(usage.purpose));
  text += items(usage.examples) + ".PP\nMain options:\n";
  for (const auto& [spec, help] : main_options_of(usage)) text += item(subject_of(*spec), help);
  std::vector<std::string> names;
  for (const ListedOption& option : options_of(usage.command))
    names.push_back(roff(fmt::format("--{}", option.spec->name)));
  return text + fmt::format(".PP\nAll options: {}.\n", fmt::join(names, ", "));
}

// With the commands that take it, and what it means to those for which it has other words.
std::string option_item(const OptionSpec& option) {
  std::vector<std::string_view> names;
  std::map<std::string_view, std::vector<std::string_view>> other_words;
  for (const CommandUsage& usage : command_usages()) {
    if (!option.applies_to(usage.command)) continue;
    names.push_back(usage.name);
    const std::string_view help = help_of(option, usage.command);
    if (help != option.help) other_words[help].push_back(usage.name);
  }
  std::string own_words;
  for (const auto& [help, users] : other_words)
    own_words += fmt::format(".br\n{}\n", roff(fmt::format("In {}: {}.", fmt::join(users, ", "), help)));
  const std::string commands =
      names.size() == command_usages().size() ? "" : fmt::format(" For {}.", fmt::join(names, ", "));
  return item(subject_of(option),
              fmt::format("{}.{}{}", option.help, option.repeatable ? " May be repeated." : "", commands)) +
         own_words;
}

}  // namespace

std::string man_page() {
  std::string page = ".TH BENCHRUN 1 \"\" \"benchrun " BENCHRUN_MANUAL_VERSION
                     "\" \"User Commands\"\n.nh\n.ad l\n"
                     ".SH NAME\nbenchrun \\- a performance gate for C and C++ projects\n.SH SYNOPSIS\n";
  for (const CommandUsage& usage : command_usages()) page += synopsis(usage) + ".br\n";
  page += fmt::format(".SH DESCRIPTION\n{}\n.IP\n{}\n", roff(product_purpose()),
                      bold("cd my-project && benchrun gate"));
  page +=
      ".PP\nBenchmarks are built into programs, or into shared libraries called plugins. Each is measured in "
      "several fresh processes, called forks. The log goes to standard error, and the table to standard "
      "output.\n";

  page += ".SH COMMANDS\n";
  for (const CommandUsage& usage : command_usages()) page += command_section(usage);
  page += ".SH OPTIONS\nDefaults are in brackets. The command line overrides a benchmark's own settings.\n";
  for (const OptionGroup& group : option_groups()) {
    page += fmt::format(".SS {}\n", roff(group.title));
    for (const OptionSpec& option : group.options) page += option_item(option);
  }
  page += ".SH RESULT FORMATS\n";
  for (const Format& format : all_formats()) page += item(bold(format.name), format.description);
  page +=
      ".SH FILES\n" + item(bold("benchrun.ini"),
                           "In a project's folder: the usual options of the commands that build, as lines "
                           "of long name = value. A section such as [gate] is for that command only.");
  return page + ".SH EXIT STATUS\n" + items(exit_statuses());
}

}  // namespace benchrun::runner
