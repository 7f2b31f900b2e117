#include "model/bounds.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {
namespace {

std::string checked_value(const ParamInfo& param, const std::string& given) {
  if (param.type == ParamType::text) return given;
  std::string value = lower_case(trimmed(given));
  const auto require = [&](bool fits, const char* expected) {
    if (!fits)
      throw InputError(fmt::format("parameter '{}' takes {}, not '{}'", param.name, expected, given));
  };
  if (param.type == ParamType::boolean) require(value == "true" || value == "false", "true or false");
  if (param.type == ParamType::real) require(as_number<double>(value).has_value(), "a number");
  if (param.type == ParamType::integer)
    require(as_number<std::int64_t>(value) || as_number<std::uint64_t>(value), "a whole number");
  return value;
}

std::string choices_text(const std::set<std::string>& present) {
  constexpr std::size_t most_named = 30;
  std::vector<std::string> values(present.begin(), present.end());
  std::ranges::sort(values, [](const auto& a, const auto& b) { return naturally_before("=" + a, "=" + b); });
  values.resize(std::min(values.size(), most_named));
  return fmt::format("{}{}", fmt::join(values, ", "), present.size() > most_named ? ", ..." : "");
}

void require_known(std::string_view option, std::string_view kind, const std::string& name,
                   const std::set<std::string>& known) {
  if (known.contains(name)) return;
  throw InputError(
      fmt::format("{}: no selected benchmark has a {} '{}'; {}", option, kind, name,
                  known.empty() ? "they have none" : fmt::format("they have: {}", fmt::join(known, ", "))));
}

// An argument's values are compiled in, so -p can only choose among them. A benchmark without that argument
// stays, as one without a parameter does. Throws InputError for a value that no benchmark has.
void choose_by_arguments(std::vector<Listed>& benchmarks, const ParamOverrides& overrides) {
  if (overrides.empty()) return;
  std::map<std::string, std::set<std::string>> wanted, present;
  for (const auto& [name, values] : overrides) {
    for (const std::string& value : values) wanted[name].emplace(trimmed(value));
  }
  std::set<std::string> replaceable;
  std::erase_if(benchmarks, [&](const Listed& listed) {
    NamedValues arguments = name_parts(listed.benchmark->name).arguments;
    for (const ParamInfo& param : listed.benchmark->params) {
      replaceable.insert(param.name);
      std::erase_if(arguments, [&param](const auto& argument) { return argument.first == param.name; });
    }
    bool is_unwanted = false;
    for (const auto& [name, value] : arguments) {
      present[name].insert(value);
      is_unwanted = is_unwanted || (wanted.contains(name) && !wanted[name].contains(value));
    }
    return is_unwanted;
  });
  for (const auto& [name, values] : wanted) {
    for (const std::string& value : values) {
      if (replaceable.contains(name) || present[name].contains(value)) continue;
      throw InputError(
          fmt::format("-p: no selected benchmark has {}={}; an argument can only be chosen among: {}", name,
                      value, choices_text(present[name])));
    }
  }
  if (benchmarks.empty()) throw InputError("-p: no selected benchmark has these arguments together");
}

}  // namespace

std::vector<ParamInfo> effective_params(const BenchmarkInfo& benchmark, const ParamOverrides& overrides) {
  std::vector<ParamInfo> params = benchmark.params;
  std::ranges::sort(params, {}, &ParamInfo::name);
  for (ParamInfo& param : params) {
    std::vector<std::string> given;
    for (const auto& [name, values] : overrides) {
      if (name == param.name) given.insert(given.end(), values.begin(), values.end());
    }
    if (given.empty()) given = param.values;
    param.values.clear();
    std::set<std::string> seen;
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

std::vector<NamedValues> combinations(const std::vector<ParamInfo>& params) {
  std::vector<NamedValues> all(combination_count(params));
  std::size_t stride = all.size();
  for (const ParamInfo& param : params) {
    stride /= std::max<std::size_t>(1, param.values.size());
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i].emplace_back(param.name, param.values[i / stride % param.values.size()]);
  }
  return all;
}

void require_param(std::string_view option, const std::string& name, const std::vector<Listed>& selected) {
  std::set<std::string> names;
  for (const auto& [catalog, benchmark] : selected) {
    for (const ParamInfo& param : benchmark->params) names.insert(param.name);
    for (const auto& argument : name_parts(benchmark->name).arguments) names.insert(argument.first);
  }
  require_known(option, "parameter", name, names);
}

std::vector<Listed> choose_benchmarks(const std::vector<Listed>& all, const Selection& selection,
                                      const TrialChoices& choices) {
  std::vector<Listed> selected = select_benchmarks(all, selection.patterns, selection.excludes);
  if (selected.empty()) refuse_empty_selection(selection.patterns, !all.empty());

  for (const auto& [name, values] : selection.params) require_param("-p", name, selected);
  choose_by_arguments(selected, selection.params);

  std::set<std::string> states;
  bool any_group = false;
  for (const auto& [catalog, benchmark] : selected) {
    for (const StateInfo& state : benchmark->states) states.insert(state.name);
    any_group = any_group || !benchmark->members.empty();
  }
  for (const auto& [name, scope] : choices.scopes) require_known("--scope", "state", name, states);
  if (choices.settings.thread_groups && choices.settings.thread_groups->size() > 1 && !any_group)
    throw InputError("-tg: no selected benchmark is a group");
  return selected;
}

}  // namespace benchrun::runner
