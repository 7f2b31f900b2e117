// Benchmark names are not completed: listing them would run a plugin's code at the press of a key.
#include "formats/formats.hpp"
#include "options/manual/manual.hpp"
#include "options/option_table.hpp"

namespace benchrun::runner {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view list_revisions = "git for-each-ref --format='%(refname:short)' 2>/dev/null";

std::string joined(const Words& words, std::string_view separator = " ") {
  return fmt::format("{}", fmt::join(words, separator));
}

Words command_names() {
  Words words;
  for (const CommandUsage& usage : command_usages()) words.emplace_back(usage.name);
  return words;
}

// The default command comes last, since its shell pattern matches everything.
std::vector<CommandUsage> commands_by_pattern() {
  std::vector<CommandUsage> usages = command_usages();
  std::stable_partition(usages.begin(), usages.end(),
                        [](const CommandUsage& usage) { return usage.command != Command::run; });
  usages.back().name = "*";
  return usages;
}

Words spellings(const OptionSpec& option) {
  Words words{fmt::format("--{}", option.name)};
  if (!option.short_name.empty()) words.push_back(fmt::format("-{}", option.short_name));
  return words;
}

Operands operands_of(const OptionSpec& option) {
  if (option.argument == "FILE" || option.argument == "LIB") return Operands::files;
  if (option.argument == "DIR") return Operands::folders;
  return option.argument == "REV" ? Operands::revisions : Operands::none;
}

Words choices(const OptionSpec& option) {
  if (option.argument.find('|') != std::string_view::npos) return split(option.argument, '|');
  Words words;
  if (option.argument == "FORMAT") {
    for (const Format& format : all_formats()) words.emplace_back(format.name);
  } else if (option.argument == "MODES") {
    words.assign(mode_names.begin(), mode_names.end());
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

std::string_view name_of(Operands operands) {
  return std::array{"files", "folders", "revisions", "none"}.at(static_cast<std::size_t>(operands));
}

std::string zsh_action(Operands operands) {
  return std::array{"_files", "_files -/", "_benchrun_revisions", " "}.at(static_cast<std::size_t>(operands));
}

std::string zsh_spec(const ListedOption& listed, const std::string& spelling) {
  const OptionSpec& option = *listed.spec;
  const bool may_have_equals = !option.argument.empty() && spelling.starts_with("--");
  std::string spec = fmt::format("{}{}{}[{}]", option.repeatable ? "*" : "", spelling,
                                 may_have_equals ? "=" : "", with_backslashes(listed.help, "[]:"));
  if (option.argument.empty()) return spec;
  const Words values = choices(option);
  return fmt::format("{}:{}:{}", spec, with_backslashes(option.argument, ":"),
                     values.empty() ? zsh_action(operands_of(option)) : "(" + joined(values) + ")");
}

std::string fish_values(Operands operands) {
  return std::array{"-F", "-f -a '(__fish_complete_directories)'", "-f -a '(__benchrun_revisions)'", "-f"}.at(
      static_cast<std::size_t>(operands));
}

}  // namespace

std::string bash_completion() {
  std::string values;
  for (const OptionGroup& group : option_groups()) {
    for (const OptionSpec& option : group.options) {
      if (option.argument.empty()) continue;
      values += fmt::format("    {}) kind={} words='{}' ;;\n", joined(spellings(option), " | "),
                            name_of(operands_of(option)), joined(choices(option)));
    }
  }
  std::string names;
  for (const CommandUsage& usage : commands_by_pattern()) {
    Words words;
    for (const ListedOption& option : options_of(usage.command))
      words.push_back(joined(spellings(*option.spec)));
    names +=
        fmt::format("    {}) kind={} options='{}' ;;\n", usage.name, name_of(usage.operands), joined(words));
  }
  return fmt::format(R"(# shellcheck shell=bash
_benchrun() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} command='' options kind words='' name
  # Bash splits --name=value into three words.
  [[ $current != = ]] || current=''
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  ((COMP_CWORD == 1)) || command=${{COMP_WORDS[1]}}
  case $command in
{}  esac
  case $previous in
{}    *)
      [[ $current != -* ]] || words=$options kind=none
      ((COMP_CWORD > 1)) || words+=' {}'
      ;;
  esac
  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$current"
    case $kind in
      files) compgen -f -- "$current" ;;
      folders) compgen -d -- "$current" ;;
      # compgen -W would expand what a branch's name holds.
      revisions) {} | while IFS= read -r name; do
        [[ $name != "${{current##*..}}"* ]] || printf '%s%q\n' "${{current%"${{current##*..}}"}}" "$name"
      done ;;
    esac
  )
  # Where nothing matched, the shell's own completion also understands quoting and variables.
  [[ $kind != files ]] || compopt -o filenames -o default 2>/dev/null
  [[ $kind != folders ]] || compopt -o filenames -o dirnames 2>/dev/null
  return 0
}}
complete -F _benchrun benchrun
)",
                     names, values, joined(command_names()), list_revisions);
}

std::string zsh_completion() {
  std::string script = fmt::format(R"zsh(#compdef benchrun

_benchrun_revisions() {{
  compset -P '*..'
  compadd -- ${{(f)"$({})"}}
}}

_benchrun_commands() {{
  local -a names=(
)zsh",
                                   list_revisions);
  for (const CommandUsage& usage : command_usages())
    script += fmt::format("    {}\n", shell_quoted(fmt::format("{}:{}", usage.name, usage.summary)));
  script += "  )\n  _describe command names\n}\n\nlocal -a specs\nlocal command=\n";
  script += "((CURRENT == 2)) || command=$words[2]\ncase $command in\n";
  for (const CommandUsage& usage : commands_by_pattern()) {
    script += fmt::format("  {}) specs=(\n    '*:argument:{}'\n", usage.name, zsh_action(usage.operands));
    for (const ListedOption& option : options_of(usage.command)) {
      for (const std::string& spelling : spellings(*option.spec))
        script += fmt::format("    {}\n", shell_quoted(zsh_spec(option, spelling)));
    }
    script += "  ) ;;\n";
  }
  return script + R"zsh(esac
_arguments -S $specs '1: :_alternative "commands:command:_benchrun_commands" "files:plugin:_files"'
)zsh";
}

std::string fish_completion() {
  // Only the first word is a command: `benchrun gate --target build` is no build.
  std::string script = fmt::format(R"(function __benchrun_is
  set -l words (commandline -opc)
  contains -- "$words[2]" {} || set words[2] run
  test $words[2] = $argv[1]
end

function __benchrun_revisions
  set -l start (commandline -ct | string replace -r '^-[^=]*=' '' | string match -r '^.*\.\.')
  for name in ({})
    echo "$start$name"
  end
end

)",
                                   joined(command_names()), list_revisions);
  for (const CommandUsage& usage : command_usages()) {
    script += fmt::format("complete -c benchrun -n __fish_is_first_arg -a {} -d '{}'\n", usage.name,
                          with_backslashes(usage.summary, "'"));
    const std::string start = fmt::format("complete -c benchrun -n '__benchrun_is {}'", usage.name);
    if (usage.operands != Operands::files)
      script += fmt::format("{} {}\n", start, fish_values(usage.operands));
    for (const auto& [option, help] : options_of(usage.command)) {
      script += fmt::format("{} -l {}", start, option->name);
      if (!option->short_name.empty()) script += fmt::format(" -o {}", option->short_name);
      if (!option->argument.empty()) script += " -r " + fish_values(operands_of(*option));
      if (const Words values = choices(*option); !values.empty())
        script += fmt::format(" -a '{}'", joined(values));
      script += fmt::format(" -d '{}'\n", with_backslashes(help, "'"));
    }
  }
  return script;
}

}  // namespace benchrun::runner
