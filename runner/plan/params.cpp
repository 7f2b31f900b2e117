#include "plan/params.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/bounds.hpp"

namespace benchrun::runner {
namespace {

template <class Number>
bool reads_as(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

std::string checked_value(const ParamInfo& param, const std::string& given) {
  if (param.type == ParamType::text) return given;
  std::string value = lower_case(trimmed(given));
  const char* expected = nullptr;
  if (param.type == ParamType::boolean && value != "true" && value != "false") expected = "true or false";
  if (param.type == ParamType::real && !reads_as<double>(value)) expected = "a number";
  if (param.type == ParamType::integer && !reads_as<std::int64_t>(value) && !reads_as<std::uint64_t>(value)) {
    expected = "a whole number";
  }
  if (expected != nullptr)
    throw InputError(fmt::format("parameter '{}' takes {}, not '{}'", param.name, expected, given));
  return value;
}

}  // namespace

std::vector<ParamInfo> effective_params(const BenchmarkInfo& benchmark, const ParamOverrides& overrides) {
  std::vector<ParamInfo> params = benchmark.params;
  std::sort(params.begin(), params.end(),
            [](const ParamInfo& a, const ParamInfo& b) { return a.name < b.name; });
  for (ParamInfo& param : params) {
    std::vector<std::string> given;
    for (const auto& [name, values] : overrides) {
      if (name == param.name) given.insert(given.end(), values.begin(), values.end());
    }
    if (given.empty()) given = param.values;
    param.values.clear();
    std::unordered_set<std::string> seen;
    for (const std::string& text : given) {
      std::string value = checked_value(param, text);
      if (seen.insert(value).second) param.values.push_back(std::move(value));
    }
  }
  return params;
}

std::size_t combination_count(const std::vector<ParamInfo>& params) {
  std::size_t count = 1;
  for (const ParamInfo& param : params) count = std::min(count * param.values.size(), bounds::runs + 1);
  return count;
}

NamedValues combination(const std::vector<ParamInfo>& params, std::size_t index) {
  NamedValues values(params.size());
  for (std::size_t i = params.size(); i-- > 0;) {
    values[i] = {params[i].name, params[i].values[index % params[i].values.size()]};
    index /= params[i].values.size();
  }
  return values;
}

}  // namespace benchrun::runner
