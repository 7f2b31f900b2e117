// Benchmark names are not completed: listing them would run a plugin's code at the press of a key.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "base/text.hpp"
#include "formats/formats.hpp"
#include "options/manual/manual.hpp"
#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

using Words = std::vector<std::string>;

std::string joined(const Words& words, std::string_view separator = " ") {
  return fmt::format("{}", fmt::join(words, separator));
}

// Of one command, or by default of all.
std::vector<OptionSpec> options_of(unsigned commands = ~0U) {
  std::vector<OptionSpec> options;
  for (const OptionGroup& group : option_groups()) {
    for (const OptionSpec& option : group.options) {
      if ((option.commands & commands) != 0) options.push_back(option);
    }
  }
  return options;
}

Words command_words() {
  Words words;
  for (const CommandSpec& command : command_specs()) {
    if (!command.word.empty()) words.emplace_back(command.word);
  }
  return words;
}

// The default command comes last, since its shell pattern matches everything.
std::vector<CommandSpec> commands_by_pattern() {
  std::vector<CommandSpec> commands;
  for (CommandSpec command : command_specs()) {
    const bool is_default = command.word.empty();
    if (is_default) command.word = "*";
    commands.insert(is_default ? commands.end() : commands.begin(), command);
  }
  return commands;
}

Words spellings(const OptionSpec& option) {
  Words words{fmt::format("--{}", option.name)};
  if (!option.short_name.empty()) words.push_back(fmt::format("-{}", option.short_name));
  return words;
}

bool takes_path(const OptionSpec& option) {
  return option.argument == "FILE" || option.argument == "LIB" || option.argument == "DIR";
}

Words choices(const OptionSpec& option) {
  if (option.argument.find('|') != std::string_view::npos) return split(option.argument, '|');
  Words words;
  if (option.argument == "FORMAT") {
    for (const Format& format : all_formats()) words.emplace_back(format.name);
  } else if (option.argument == "MODES") {
    for (const Mode mode : {Mode::thrpt, Mode::avgt, Mode::sample, Mode::ss})
      words.emplace_back(name_of(mode));
    words.emplace_back("all");
  }
  return words;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string zsh_spec(const OptionSpec& option, const std::string& spelling) {
  const bool may_have_equals = !option.argument.empty() && spelling.starts_with("--");
  std::string spec = fmt::format("{}{}{}[{}]", option.repeatable ? "*" : "", spelling,
                                 may_have_equals ? "=" : "", with_backslashes(option.help, "[]:"));
  if (option.argument.empty()) return spec;
  const Words values = choices(option);
  const std::string action = takes_path(option) ? "_files"
                             : values.empty()   ? " "
                                                : "(" + joined(values) + ")";
  return fmt::format("{}:{}:{}", spec, with_backslashes(option.argument, ":"), action);
}

std::string fish_condition(const OptionSpec& option) {
  Words taking, refusing;
  for (const CommandSpec& command : command_specs()) {
    if (command.word.empty()) continue;
    ((option.commands & bit_of(command.command)) != 0 ? taking : refusing).emplace_back(command.word);
  }
  if ((option.commands & bit_of(Command::run)) == 0) {
    return fmt::format(" -n '__fish_seen_subcommand_from {}'", joined(taking));
  }
  return refusing.empty() ? "" : fmt::format(" -n 'not __fish_seen_subcommand_from {}'", joined(refusing));
}

}  // namespace

std::string bash_completion() {
  std::string values;
  for (const OptionSpec& option : options_of()) {
    if (option.argument.empty()) continue;
    values += fmt::format("    {}) {} ;;\n", joined(spellings(option), " | "),
                          takes_path(option) ? "files=1" : "words='" + joined(choices(option)) + "'");
  }
  std::string names;
  for (const CommandSpec& command : commands_by_pattern()) {
    Words words;
    for (const OptionSpec& option : options_of(bit_of(command.command)))
      words.push_back(joined(spellings(option)));
    names += fmt::format("    {}) options='{}' ;;\n", command.word, joined(words));
  }
  return fmt::format(R"(# shellcheck shell=bash
_benchrun() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} options words='' files=''
  # Bash splits --name=value into three words.
  [[ $current != = ]] || current=''
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  case ${{COMP_WORDS[1]}} in
{}  esac
  case $previous in
{}    *)
      if [[ $current == -* ]]; then words=$options; else files=1; fi
      ((COMP_CWORD > 1)) || words+=' {}'
      ;;
  esac
  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$current"
    [[ -z $files ]] || compgen -f -- "$current"
  )
  # Where nothing matched, the shell's own completion also understands quoting and variables.
  [[ -z $files ]] || compopt -o filenames -o default 2>/dev/null
  return 0
}}
complete -F _benchrun benchrun
)",
                     names, values, joined(command_words()));
}

std::string zsh_completion() {
  std::string script = "#compdef benchrun\n\nlocal -a specs\ncase $words[2] in\n";
  for (const CommandSpec& command : commands_by_pattern()) {
    script += fmt::format("  {}) specs=(\n", command.word);
    for (const OptionSpec& option : options_of(bit_of(command.command))) {
      for (const std::string& spelling : spellings(option)) {
        script += fmt::format("    {}\n", shell_quoted(zsh_spec(option, spelling)));
      }
    }
    script += "  ) ;;\n";
  }
  return script + fmt::format(R"zsh(esac
_arguments -S $specs '1: :_alternative "commands:command:({})" "files:plugin:_files"' '*:file:_files'
)zsh",
                              joined(command_words()));
}

std::string fish_completion() {
  std::string script =
      fmt::format("complete -c benchrun -n __fish_is_first_arg -a '{}'\n", joined(command_words()));
  for (const OptionSpec& option : options_of()) {
    script += fmt::format("complete -c benchrun{} -l {}", fish_condition(option), option.name);
    if (!option.short_name.empty()) script += fmt::format(" -o {}", option.short_name);
    if (!option.argument.empty()) script += takes_path(option) ? " -r" : " -x";
    if (const Words values = choices(option); !values.empty())
      script += fmt::format(" -a '{}'", joined(values));
    script += fmt::format(" -d '{}'\n", with_backslashes(option.help, "'"));
  }
  return script;
}

}  // namespace benchrun::runner
