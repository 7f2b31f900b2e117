#include "options/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace benchrun::runner {
namespace {

constexpr Described jvm_only[] = {
    {"gc", "native code has no collector; -prof alloc counts allocations"},
    {"jvm", "--wrap COMMAND chooses what starts each fork"},
    {"jvmArgs", "use --env NAME=VALUE, --preload LIB or -- ARGS"},
    {"jvmArgsPrepend", "use --env NAME=VALUE, --preload LIB or -- ARGS"},
    {"jvmArgsAppend", "use --env NAME=VALUE, --preload LIB or -- ARGS"},
};

constexpr Described from_google_benchmark[] = {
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
  for (const Described& option : jvm_only) {
    if (option.subject == name)
      throw InputError(fmt::format("-{} is for the JVM only: {}", name, option.help));
  }
  for (const Described& option : from_google_benchmark) {
    if (option.subject == name)
      throw InputError(fmt::format("--{} is Google Benchmark's: {}", name, option.help));
  }
  throw InputError(
      fmt::format("unknown option {}; the nearest is {}", text.substr(0, 200), nearest_option(name)));
}

}  // namespace

std::string both_spellings(const OptionSpec& spec) {
  return spec.short_name.empty() ? fmt::format("--{}", spec.name)
                                 : fmt::format("-{} (--{})", spec.short_name, spec.name);
}

std::vector<std::string> respell(const std::vector<std::string>& arguments) {
  std::vector<std::string> respelt;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!looks_like_option(arguments[i])) {
      respelt.push_back(arguments[i]);
      continue;
    }
    Token token = read_token(arguments[i]);
    if (token.spec == nullptr) refuse_unknown(arguments[i], token.name);
    const OptionSpec& spec = *token.spec;
    respelt.push_back(fmt::format("--{}", spec.name));
    if (spec.argument.empty()) {
      if (token.value) throw InputError(both_spellings(spec) + " takes no value");
      continue;
    }
    if (!token.value) {
      const bool has_next = ++i < arguments.size();
      if (!has_next || (looks_like_option(arguments[i]) && read_token(arguments[i]).spec != nullptr)) {
        throw InputError(fmt::format("{} needs a value: {}", both_spellings(spec), spec.argument));
      }
      token.value = arguments[i];
    }
    if (token.value->empty())
      throw InputError(fmt::format("{} needs a value: {}", both_spellings(spec), spec.argument));
    respelt.back() += fmt::format("={}", *token.value);
  }
  return respelt;
}

}  // namespace benchrun::runner
