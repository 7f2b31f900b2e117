#include "options/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "options/spelling.hpp"

namespace benchrun::runner {
namespace {

namespace po = boost::program_options;

std::vector<po::option> tokenize(const std::vector<std::string>& arguments) {
  po::options_description known;
  for (const OptionGroup& group : option_groups()) {
    for (const OptionSpec& spec : group.options) {
      known.add_options()(std::string(spec.name).c_str(), new po::untyped_value(spec.argument.empty()));
    }
  }
  namespace style = po::command_line_style;
  try {
    return po::command_line_parser(respell(arguments))
        .options(known)
        .style(style::allow_long | style::long_allow_adjacent)
        .run()
        .options;
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

const CommandSpec& take_command(std::vector<std::string>& words) {
  for (const CommandSpec& spec : command_specs()) {
    if (!spec.word.empty() && !words.empty() && words.front() == spec.word) {
      words.erase(words.begin());
      return spec;
    }
  }
  return command_specs().front();
}

void apply(const po::option& found, const CommandSpec& command, Options& options) {
  const OptionSpec& spec = *option_named(found.string_key);
  if ((spec.commands & bit_of(command.command)) == 0) {
    throw InputError(
        fmt::format("{} does not apply to {}", both_spellings(spec),
                    command.word.empty() ? "a plain run" : fmt::format("benchrun {}", command.word)));
  }
  const bool repeated =
      std::find(options.given.begin(), options.given.end(), spec.name) != options.given.end();
  if (repeated && !spec.repeatable && !spec.argument.empty()) {
    throw InputError(both_spellings(spec) + " is given more than once");
  }
  if (!repeated) options.given.emplace_back(spec.name);
  try {
    spec.apply(options, found.value.empty() ? std::string_view() : found.value.front());
  } catch (const InputError& error) {
    throw InputError(both_spellings(spec) + ": " + error.what());
  }
}

bool has_sides_within_one_plugin(const CompareOptions& compare) {
  const auto says_something = [](const SideOptions& side) {
    return side.pattern || side.param || !side.environment.variables.empty() ||
           !side.environment.preload.empty();
  };
  return says_something(compare.base_side) || says_something(compare.new_side);
}

bool is_input(const std::string& word, std::size_t position, const Options& options) {
  if (position == 0 || options.command == Command::report || options.command == Command::limits) return true;
  const bool named_like_one = word.ends_with(".so") || word.ends_with('/');
  if (options.command == Command::run) return named_like_one;
  if (position > 1) return false;
  // With options that tell the sides apart, NEW is optional, and the second word may be a pattern.
  std::error_code ignored;
  return named_like_one || !has_sides_within_one_plugin(options.compare) ||
         std::filesystem::is_regular_file(word, ignored) ||
         (word.ends_with(".json") && options.inputs[0].ends_with(".json")) ||
         (std::filesystem::is_directory(word, ignored) &&
          std::filesystem::is_directory(options.inputs[0], ignored));
}

void check_sides(const Options& options) {
  const SideOptions& base = options.compare.base_side;
  const SideOptions& candidate = options.compare.new_side;
  if (base.pattern.has_value() != candidate.pattern.has_value())
    throw InputError("--base and --new go together");
  if (base.param.has_value() != candidate.param.has_value() ||
      (base.param && base.param->first != candidate.param->first)) {
    throw InputError("--base-param and --new-param go together, and name the same parameter");
  }
  if (options.inputs.size() < 2 && !has_sides_within_one_plugin(options.compare)) {
    throw InputError(
        "compare needs BASE and NEW, or one plugin with --base and --new; see benchrun compare -h");
  }
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  const auto separator = std::find(arguments.begin(), arguments.end(), "--");
  if (separator != arguments.end()) options.plugin_args.assign(separator + 1, arguments.end());

  const std::vector<po::option> found = tokenize({arguments.begin(), separator});
  std::vector<std::string> words;
  for (const po::option& option : found) {
    if (option.string_key.empty()) words.push_back(option.value.front());
  }
  const CommandSpec& command = take_command(words);
  options.command = command.command;
  for (const po::option& option : found) {
    if (!option.string_key.empty()) apply(option, command, options);
  }
  for (std::size_t i = 0; i < words.size(); ++i) {
    (is_input(words[i], i, options) ? options.inputs : options.patterns).push_back(words[i]);
  }

  if (options.help || options.version || options.list_profilers || options.list_formats) return options;
  const bool asks_profiler = std::any_of(options.profilers.begin(), options.profilers.end(),
                                         [](const std::string& spec) { return spec.ends_with(":help"); });
  if (asks_profiler) return options;
  if (options.inputs.empty()) {
    const bool reads_results = options.command == Command::report || options.command == Command::limits;
    throw InputError(fmt::format("no {} given; benchrun -h shows how to use it",
                                 reads_results ? "result file" : "plugin"));
  }
  if (options.command == Command::compare) check_sides(options);
  return options;
}

}  // namespace benchrun::runner
