// A value's whole way: from -p, through the plan, to the plugin that reads it.
#include <benchrun/detail/param_text.hpp>

#include <charconv>
#include <cmath>
#include <memory>
#include <set>

#include "model/bounds.hpp"
#include "options/option_table.hpp"
#include "plan/plan.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

using Values = std::vector<std::string>;

std::string as_typed(const Values& values) {
  std::string text;
  for (const std::string& value : values) {
    for (const char c : value) text += c == ',' || c == '\\' ? std::string{'\\', c} : std::string{c};
    text += ',';
  }
  return text;
}

// The values that the plan makes of these for a parameter of this type; none if it refuses them.
Values planned(ParamType type, const Values& given) {
  const BenchmarkInfo benchmark{.params = {{"p", {"declared"}, type}}};
  const auto params = unless_refused("'p' takes", [&] {
    return effective_params(benchmark, {{"p", given}});
  });
  if (!params) return {};
  const Values& values = params->at(0).values;
  require(!values.empty() && std::set(values.begin(), values.end()).size() == values.size(),
          "there are values, and none twice");
  return values;
}

template <class T>
bool same(T a, T b) {
  return a == b || (std::isnan(a) && std::isnan(b));
}

// Any text may be read as any type. What is read can be declared, and then is read the same.
template <class T>
std::optional<T> read_by_plugin(const std::string& text) {
  T value{};
  if (!detail::parse_value(text.c_str(), value)) return std::nullopt;

  const std::unique_ptr<char, void (*)(void*)> declared(const_cast<char*>(detail::keep_value(value)),
                                                        std::free);
  const Values passed = planned(static_cast<ParamType>(detail::param_type<T>()), {declared.get()});
  T again{};
  require(passed.size() == 1 && detail::parse_value(passed[0].c_str(), again) && same(value, again),
          "a declared value reaches the benchmark unchanged");
  return value;
}

template <class... T>
void read_as_each(const std::string& text) {
  (read_by_plugin<T>(text), ...);
}

template <class T>
void require_agreement(const std::string& text) {
  if (std::is_unsigned_v<T> && text.starts_with('-')) {
    require(!read_by_plugin<T>(text), "a negative number never wraps around");
    return;
  }
  T expected{};
  const bool fits = std::from_chars(text.data(), text.data() + text.size(), expected).ec == std::errc();
  const std::optional<T> read = read_by_plugin<T>(text);
  require(read.has_value() == fits, "a plugin takes exactly the numbers that fit its type");
  require(!fits || same(*read, expected), "a plugin reads the number that was typed");
}

bool check_parameters(std::string_view text) {
  text = text.substr(0, text.find('\0'));  // as in any argument
  const auto values =
      unless_refused("expected ", [&] { return parse_param_values(parse_assignment(text).second); });
  if (!values) return false;
  require(parse_param_values(as_typed(*values)) == *values, "any values can be typed");
  require(planned(ParamType::text, *values).front() == values->front(), "text is left as it is");

  for (const std::string& value : *values) {
    require(value.size() <= bounds::name_bytes, "a value is within the bound");
    read_as_each<signed char, unsigned, std::int64_t, float, double>(value);
    for (const std::string& whole : planned(ParamType::integer, {value})) {
      require_agreement<short>(whole);
      require_agreement<unsigned>(whole);
      require_agreement<std::int64_t>(whole);
      require_agreement<std::uint64_t>(whole);
    }
    for (const std::string& real : planned(ParamType::real, {value})) {
      require_agreement<float>(real);
      require_agreement<double>(real);
    }
    for (const std::string& word : planned(ParamType::boolean, {value})) {
      bool flag = false;
      require(detail::parse_value(word.c_str(), flag) && flag == (word == "true"),
              "a plugin reads a boolean");
    }
  }
  return true;
}

}  // namespace

Target parameters() {
  return {"parameters",
          check_parameters,
          {"size=1,10,1000", "n=-32768, 4294967295,18446744073709551615", "x=0.1,1e3,-2.5E-7,inf",
           "on=TRUE,false", "text=a\\,b,,c\\\\,=", "empty="},
          {",", "\\", "=", "-", "+", " ", "0", ".", "e", "0x1p4", "nan", "nan(1)", "-0", "1e39", "1e-46",
           "5e-324", "1e309", "9223372036854775808", "true"}};
}

}  // namespace benchrun::runner::fuzz
