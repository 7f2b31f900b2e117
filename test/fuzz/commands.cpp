// Commands as they are typed, with {name} for a parameter, and ranges of values for those.
#include "model/bounds.hpp"
#include "options/option_table.hpp"
#include "plan/command_plan.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

void check_range(std::string_view text) {
  const auto range = unless_refused("", [&] { return parse_param_range(text); });
  if (!range) return;
  const std::size_t values = range->second.size();
  require(values >= 1 && values <= bounds::runs, "a range has values, and not too many");
}

bool check(std::string_view text) {
  // No argument of a program can hold one.
  if (text.find('\0') != std::string_view::npos) return false;
  check_range(text);
  const std::string unruly = "\x7f\x7f a'b\"c $(d) `e` {n} ; \\";
  const NamedValues values{{"n", "8"}, {"file", unruly}};
  require(with_values(text, {}) == text, "without parameters a command stays as it is");

  NamedValues variables;
  const std::string script = script_of_command(text, values, variables);
  require(script.find(unruly) == std::string::npos || text.find('\x7f') != std::string_view::npos,
          "a shell never reads a value as part of its script");

  const auto words = unless_refused("command", [&] { return words_of_command(text, values); });
  if (!words) return false;
  require(words->size() == words_of_command(text, {{"n", "8"}, {"file", "x"}}).size(),
          "a value never adds a word");
  return true;
}

}  // namespace

Target commands() {
  return {"commands",
          check,
          {"gzip -{n} {file}", R"(grep -e 'a b' "c \"{file}\" d" e\ f)", "./tool --size={n} {other} a[1",
           "./n=-0.5..2:0.25"},
          {"{n}", "{file}", "{", "}",  "{a,b}", "'", "\"", "\\", "`",  "$", "$(",
           "${",  ")",      " ", "\n", "\\\n",  "|", "]",  "=",  "..", ":", "999999999999999999",
           "\xff"}};
}

}  // namespace benchrun::runner::fuzz
