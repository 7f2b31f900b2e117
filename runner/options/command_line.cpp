#include "options/option_table.hpp"

#include <boost/program_options.hpp>

namespace benchrun::runner {
namespace {

namespace po = boost::program_options;

// JMH's options for the JVM, and Google Benchmark's.
constexpr Described foreign_options[] = {
    {"gc", "native code has no collector; -prof alloc counts allocations"},
    {"jvm", "--wrap COMMAND chooses what starts each fork"},
    {"jvmArgs", "use --env NAME=VALUE, --preload LIB or -- ARGS"},
    {"jvmArgsPrepend", "use --env NAME=VALUE, --preload LIB or -- ARGS"},
    {"jvmArgsAppend", "use --env NAME=VALUE, --preload LIB or -- ARGS"},
    {"benchmark_filter", "give the pattern as a plain argument"},
    {"benchmark_list_tests", "use -l"},
    {"benchmark_repetitions", "use -f for processes and -i for iterations"},
    {"benchmark_min_time", "use -r TIME"},
    {"benchmark_format", "use -rf FORMAT -rff -"},
    {"benchmark_out", "use -rff FILE"},
    {"benchmark_out_format", "use -rf FORMAT"},
};

struct Token {
  const OptionSpec* spec = nullptr;
  std::string_view name;
  std::optional<std::string_view> value;
};

bool looks_like_option(std::string_view text) { return text.size() > 1 && text.front() == '-'; }

const OptionSpec* find_spec(std::string_view name) {
  for (const OptionGroup& group : option_groups()) {
    for (const OptionSpec& spec : group.options) {
      if (!name.empty() && (spec.name == name || spec.short_name == name)) return &spec;
    }
  }
  return nullptr;
}

Token read_token(std::string_view text) {
  if (!looks_like_option(text)) return {};
  text.remove_prefix(text.starts_with("--") ? 2 : 1);
  Token token{.name = text.substr(0, text.find('='))};
  if (token.name.size() < text.size()) token.value = text.substr(token.name.size() + 1);
  token.spec = find_spec(token.name);

  // -f1 and -wi5
  const std::size_t digit = text.find_first_of("0123456789");
  if (token.spec == nullptr && !token.value && digit != std::string_view::npos) {
    const OptionSpec* spec = find_spec(text.substr(0, digit));
    if (spec != nullptr && (spec->argument == "N" || spec->argument == "TIME")) {
      return {spec, text.substr(0, digit), text.substr(digit)};
    }
  }
  return token;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string nearest_option(std::string_view typed) {
  const std::string name = lower_case(typed.substr(0, 64));
  std::pair<std::size_t, std::string> best{std::string::npos, ""};
  const auto consider = [&](std::string_view candidate, std::string_view dashes) {
    if (candidate.empty()) return;
    // An abbreviation is nearer than any typo; among typos, one of the same length is nearest.
    const bool abbreviates = name.size() > 2 && candidate.starts_with(name);
    const std::size_t distance =
        abbreviates ? candidate.size()
                    : 100 * edit_distance(name, candidate) + (candidate.size() == name.size() ? 0 : 1);
    if (distance < best.first) best = {distance, fmt::format("{}{}", dashes, candidate)};
  };
  for (const OptionGroup& group : option_groups()) {
    for (const OptionSpec& spec : group.options) {
      consider(spec.short_name, "-");
      consider(spec.name, "--");
    }
  }
  return best.second;
}

[[noreturn]] void refuse_unknown(std::string_view text, std::string_view name) {
  for (const Described& option : foreign_options) {
    if (option.subject != name) continue;
    throw InputError(name.starts_with("benchmark_")
                         ? fmt::format("--{} is Google Benchmark's: {}", name, option.help)
                         : fmt::format("-{} is for the JVM only: {}", name, option.help));
  }
  throw InputError(
      fmt::format("unknown option {}; the nearest is {}", text.substr(0, 200), nearest_option(name)));
}

[[noreturn]] void refuse_value(const OptionSpec& spec) {
  throw InputError(both_spellings(spec) + (spec.argument.empty()
                                               ? " takes no value"
                                               : fmt::format(" needs a value: {}", spec.argument)));
}

// The library's own short options would read the typo -wj as -w, so they stay off.
std::pair<std::string, std::string> in_long_form(const std::string& text) {
  const Token token = read_token(text);
  if (token.spec == nullptr || token.value == "") return {};
  return {std::string(token.spec->name), std::string(token.value.value_or(""))};
}

std::vector<po::option> parse(const std::vector<std::string>& arguments) {
  po::options_description known;
  for (const OptionGroup& group : option_groups()) {
    for (const OptionSpec& spec : group.options)
      known.add_options()(std::string(spec.name).c_str(), new po::untyped_value(spec.argument.empty()));
  }
  namespace style = po::command_line_style;
  try {
    return po::command_line_parser(arguments)
        .options(known)
        .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
        .extra_parser(in_long_form)
        .allow_unregistered()
        .run()
        .options;
  } catch (const po::invalid_command_line_syntax& error) {
    if (const OptionSpec* spec = read_token(error.get_option_name()).spec) refuse_value(*spec);
    throw InputError(error.what());
  }
}

}  // namespace

std::string both_spellings(const OptionSpec& spec) {
  return spec.short_name.empty() ? fmt::format("--{}", spec.name)
                                 : fmt::format("-{} (--{})", spec.short_name, spec.name);
}

CommandLine split_command_line(const std::vector<std::string>& arguments) {
  CommandLine line;
  for (const po::option& found : parse(arguments)) {
    const std::string written = found.original_tokens.empty() ? "" : found.original_tokens.back();
    if (!found.string_key.empty() && !found.unregistered) {
      line.options.push_back(
          {option_named(found.string_key), found.value.empty() ? "" : found.value.front()});
      const auto& [spec, value] = line.options.back();
      // The library would take the option after -rff for a file name.
      const bool took_option = written == value && read_token(value).spec != nullptr;
      if (!spec->argument.empty() && (value.empty() || took_option)) refuse_value(*spec);
    } else if (looks_like_option(written)) {
      const Token token = read_token(written);
      token.spec != nullptr ? refuse_value(*token.spec) : refuse_unknown(written, token.name);
    } else {
      line.words.push_back(written);
    }
  }
  return line;
}

}  // namespace benchrun::runner
