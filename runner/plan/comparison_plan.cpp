#include "plan/comparison_plan.hpp"

#include <boost/range/adaptor/map.hpp>

namespace benchrun::runner {
namespace {

using Names = std::set<std::string_view>;

Names names_in(const std::vector<RunId>& ids) {
  Names names;
  for (const RunId& id : ids) names.insert(id.name);
  return names;
}

Names chosen(const Names& all, const std::vector<std::string>& patterns,
             const std::vector<std::string>& excludes) {
  const std::vector<std::string_view> names(all.begin(), all.end());
  const std::vector<bool> selected = select_names(names, patterns, excludes);
  Names kept;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (selected[i]) kept.insert(names[i]);
  }
  return kept;
}

NamedValues params_and_arguments(const RunId& id) {
  NamedValues all = name_parts(id.name).arguments;
  all.insert(all.end(), id.params.begin(), id.params.end());
  return all;
}

// Names by their family. A pattern that is a family's name means that family alone.
std::map<std::string, Names> families_among(const Names& names, const std::string& pattern) {
  std::map<std::string, Names> families;
  for (const std::string_view name : names) families[name_parts(name).family].insert(name);
  if (families.contains(pattern))
    std::erase_if(families, [&](const auto& each) { return each.first != pattern; });
  return families;
}

// For a --base that selects several names: they must be one family, which the new side leaves out.
void keep_to_families(Names& base, Names& candidate, const ComparisonChoices& sides) {
  auto families = families_among(base, sides.base.pattern.value());
  if (families.size() > 1) {
    throw InputError(fmt::format("--base must select one benchmark, or one family, not: {}",
                                 fmt::join(families | boost::adaptors::map_keys, ", ")));
  }
  base = families.begin()->second;
  const std::string base_family = families.begin()->first;
  families = families_among(std::exchange(candidate, {}), sides.candidate.pattern.value());
  if (families.size() > 1) families.erase(base_family);
  for (auto& [name, members] : families) candidate.merge(members);
}

Names names_of_side(const std::vector<RunId>& ids, const Names& selected, const SideChoices& side,
                    const char* option) {
  Names names = names_in(ids);
  std::erase_if(names, [&selected](std::string_view name) { return !selected.contains(name); });
  if (!side.pattern) return names;
  names = chosen(names, {*side.pattern}, {});
  if (names.empty()) throw InputError(fmt::format("{}: no benchmark matches '{}'", option, *side.pattern));
  return names;
}

std::vector<std::size_t> rows_of(const std::vector<RunId>& ids, const Names& names, const SideChoices& side,
                                 const ParamOverrides& overrides) {
  // Stored results were not planned with -p, so here it chooses among them.
  const auto is_wanted = [&overrides, &side](const auto& param) {
    bool named = false;
    for (const auto& [name, values] : overrides) {
      if (name == param.first && std::count(values.begin(), values.end(), param.second) != 0) return true;
      named = named || name == param.first;
    }
    return !named || param == side.param;
  };
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const NamedValues params = params_and_arguments(ids[i]);
    if (!names.contains(ids[i].name) || !std::all_of(params.begin(), params.end(), is_wanted)) continue;
    if (!side.param || std::count(params.begin(), params.end(), *side.param) != 0) rows.push_back(i);
  }
  return rows;
}

// Among stored results -p only chooses, so each of its values must be there.
void require_params(const std::array<const std::vector<RunId>*, 2>& sides, const Names& selected,
                    const ParamOverrides& overrides) {
  std::map<std::string, std::set<std::string>> present;
  for (const std::vector<RunId>* ids : sides) {
    for (const RunId& id : *ids) {
      if (overrides.empty() || !selected.contains(id.name)) continue;
      for (const auto& [name, value] : params_and_arguments(id)) present[name].insert(value);
    }
  }
  for (const auto& [name, values] : overrides) {
    if (!present.contains(name)) throw InputError(fmt::format("-p: no run has a parameter '{}'", name));
    for (const std::string& value : values) {
      if (!present[name].contains(value)) throw InputError(fmt::format("-p: no run has {}={}", name, value));
    }
  }
}

// What must be equal on both sides of a match.
class MatchKey {
 public:
  MatchKey(const ComparisonChoices& sides, bool pairs_families, const RunId* any_base, const RunId* any_new)
      : by_name_(!sides.base.pattern) {
    if (sides.base.param) ignored_.insert(sides.base.param->first);
    if (any_base == nullptr || any_new == nullptr) return;
    if (pairs_families) model_ = any_base;
    if (by_name_) return;
    std::map<std::string, int> sides_with;
    for (const RunId* id : {any_base, any_new}) {
      for (const auto& [name, value] : as_matched(*id).params) ++sides_with[name];
    }
    for (const auto& [name, count] : sides_with) {
      if (count == 1) ignored_.insert(name);
    }
  }

  std::string of(const RunId& run) const {
    RunId id = as_matched(run);
    if (!by_name_) id.name.clear();
    std::erase_if(id.params, [this](const auto& param) { return ignored_.contains(param.first); });
    return key_of(id);
  }

 private:
  RunId as_matched(const RunId& id) const {
    if (model_ == nullptr) return id;
    return by_name_ ? in_family(id) : in_family_like(id, *model_);
  }

  bool by_name_;
  const RunId* model_ = nullptr;  // set where arguments act as parameters, and take their names from it
  std::set<std::string> ignored_;
};

std::vector<Run> runs_of_side(const std::vector<Listed>& all, const std::set<const BenchmarkInfo*>& chosen,
                              const std::vector<RunId>& wanted, const SideChoices& own, RunRules rules) {
  rules.choices.settings.environment.add(own.environment);
  if (own.param) {
    std::erase_if(rules.params, [&own](const auto& param) { return param.first == own.param->first; });
    rules.params.push_back({own.param->first, {own.param->second}});
  }
  std::vector<Listed> selected = all;
  std::erase_if(selected, [&chosen](const Listed& listed) { return !chosen.contains(listed.benchmark); });
  std::vector<Run> runs = make_runs(selected, all, rules);
  std::set<std::string> keys;
  for (const RunId& id : wanted) keys.insert(key_of(id));
  std::erase_if(runs, [&](const Run& run) { return !keys.empty() && !keys.contains(key_of(run.trial.id)); });
  return runs;
}

// Throws InputError for a pattern that selects none of the names of both sides.
void require_patterns(const std::vector<std::string_view>& names, const std::vector<std::string>& patterns) {
  if (const auto unmatched = unmatched_patterns(names, patterns); !unmatched.empty())
    throw InputError(fmt::format("no benchmark on either side matches '{}'", fmt::join(unmatched, "' or '")));
}

}  // namespace

Pairing pair_runs(const std::vector<RunId>& base, const std::vector<RunId>& candidate,
                  const Selection& selection, const ComparisonChoices& sides) {
  Names all = names_in(base);
  all.merge(names_in(candidate));
  const Names selected = chosen(all, selection.patterns, selection.excludes);
  if (selected.empty()) refuse_empty_selection(selection.patterns, !all.empty());

  require_patterns({all.begin(), all.end()}, selection.patterns);
  require_params({&base, &candidate}, selected, selection.params);

  Names base_names = names_of_side(base, selected, sides.base, "--base");
  Names new_names = names_of_side(candidate, selected, sides.candidate, "--new");
  const bool pairs_families = sides.base.pattern && base_names.size() > 1;
  if (pairs_families) {
    keep_to_families(base_names, new_names, sides);
  } else if (sides.base.pattern && new_names.size() > 1) {
    new_names.erase(*base_names.begin());
  }

  const std::vector<std::size_t> base_rows = rows_of(base, base_names, sides.base, selection.params);
  const std::vector<std::size_t> new_rows = rows_of(candidate, new_names, sides.candidate, selection.params);
  for (const auto& [rows, side] : {std::pair(&base_rows, &sides.base), {&new_rows, &sides.candidate}}) {
    if (side->param && rows->empty())
      throw InputError(fmt::format("no run has {}={}", side->param->first, side->param->second));
  }
  const auto varies_an_argument = [&](std::size_t row) {
    return sides.base.param &&
           std::count(base[row].params.begin(), base[row].params.end(), *sides.base.param) == 0;
  };
  const MatchKey key(sides,
                     pairs_families || std::any_of(base_rows.begin(), base_rows.end(), varies_an_argument),
                     base_rows.empty() ? nullptr : &base[base_rows[0]],
                     new_rows.empty() ? nullptr : &candidate[new_rows[0]]);
  std::map<std::string, std::size_t> base_by_key;
  for (const std::size_t row : base_rows) {
    if (const auto [other, is_new] = base_by_key.emplace(key.of(base[row]), row); !is_new) {
      throw InputError(fmt::format("both {} and {} could be the base of one row; choose one with -p",
                                   to_text(base[other->second]), to_text(base[row])));
    }
  }

  Pairing pairing;
  std::vector<bool> matched(base.size());
  for (const std::size_t row : new_rows) {
    if (const auto partner = base_by_key.find(key.of(candidate[row])); partner != base_by_key.end()) {
      pairing.matches.emplace_back(partner->second, row);
      matched[partner->second] = true;
    } else {
      pairing.added.push_back(row);
    }
  }
  for (const std::size_t row : base_rows) {
    if (!matched[row]) pairing.removed.push_back(base[row]);
  }
  // A benchmark that is only new, or only old, is news. Two sides with nothing in common are a mistake.
  if (pairing.matches.empty() && pairing.added.empty() == pairing.removed.empty() && sides.tables == 1) {
    throw InputError("the two sides have no run in common: names, parameters, mode and threads must agree" +
                     (pairing.added.empty()
                          ? ""
                          : fmt::format("; base has {}, and new has {}", to_text(pairing.removed[0]),
                                        to_text(candidate[pairing.added[0]]))));
  }
  return pairing;
}

ComparisonPlan plan_comparison(const std::vector<Listed>& base, const std::vector<Listed>& candidate,
                               const CompareRequest& request, int cpus) {
  const ComparisonChoices& sides = request.comparison;
  std::vector<Listed> both = base;
  both.insert(both.end(), candidate.begin(), candidate.end());
  const std::vector<Listed> selected = choose_benchmarks(both, request.selection, request.trials);
  require_patterns(names_of(both), request.selection.patterns);
  if (sides.base.param) require_param("--base-param", sides.base.param->first, selected);

  std::set<const BenchmarkInfo*> chosen;
  for (const Listed& listed : selected) chosen.insert(listed.benchmark);
  const RunRules rules{request.selection.params, request.trials, cpus, ForkUse::paired};
  const std::vector<RunId>& wanted = request.selection.runs;
  const std::vector<Run> base_runs = runs_of_side(base, chosen, wanted, sides.base, rules);
  const std::vector<Run> candidate_runs = runs_of_side(candidate, chosen, wanted, sides.candidate, rules);
  const Pairing pairing = pair_runs(ids_of(base_runs), ids_of(candidate_runs), {}, sides);

  ComparisonPlan plan;
  const std::optional<Shard>& shard = request.selection.shard;
  std::vector<RunId> ids = pairing.removed;
  std::vector<RunId> matched(pairing.matches.size());
  std::ranges::transform(pairing.matches, matched.begin(),
                         [&](auto match) { return candidate_runs[match.second].trial.id; });
  const std::vector<bool> own = in_shard(shard, matched);
  for (const auto& [from, to] : pairing.matches) {
    const bool is_own = own[plan.candidates.size()];
    (is_own ? plan.matches : plan.other_matches).push_back({base_runs[from], candidate_runs[to]});
    plan.candidates.push_back(candidate_runs[to]);
    plan.table_rows += row_labels(candidate_runs[to], sides.metrics).size();
    ids.push_back(base_runs[from].trial.id);
  }
  const bool is_first_shard = !shard || shard->index == 1;
  if (is_first_shard) plan.removed = pairing.removed;
  for (const std::size_t added : pairing.added) {
    plan.candidates.push_back(candidate_runs[added]);
    if (is_first_shard) plan.added.push_back(unpaired(candidate_runs[added]));
  }

  for (const Run& run : plan.candidates) ids.push_back(run.trial.id);
  for (const std::string& metric : std::set(sides.metrics.begin(), sides.metrics.end()))
    ids.push_back({metric});
  plan.selection = {plan.candidates.size(), describe_selection(ids).digest};
  return plan;
}

std::vector<std::string> row_labels(const Run& candidate, const std::vector<std::string>& metrics) {
  std::vector<std::string> labels{""};
  const std::vector<MemberInfo>& members = candidate.benchmark->members;
  for (std::size_t i = 0; members.size() > 1 && i < members.size(); ++i) labels.push_back(members[i].name);
  for (const std::string& metric : metrics) {
    if (std::count(labels.begin(), labels.end(), metric) == 0) labels.push_back(metric);
  }
  return labels;
}

Run unpaired(Run run) {
  Settings& settings = run.trial.settings;
  settings.forks = 3;
  settings.warmup_forks = 0;
  if (settings.measurement.time.ns == 0) {
    settings.measurement.time = time_span(50, TimeUnit::ms);
    settings.measurement.count = std::max(settings.measurement.count, 3);
  }
  return run;
}

}  // namespace benchrun::runner
