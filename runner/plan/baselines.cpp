#include "plan/plan.hpp"

namespace benchrun::runner {
namespace {

using Ratios = std::vector<std::optional<Ratio>>;
using Values = std::map<std::string, std::string>;

// The threads count as a parameter, so that "threads=1" is a baseline like any other.
Values values_of(const RunId& in_its_family) {
  Values values(in_its_family.params.begin(), in_its_family.params.end());
  values.emplace("threads", std::to_string(in_its_family.threads));
  return values;
}

// "BM_FindFlat<int>" has BM, Find, Flat and int.
std::set<std::string> words_in(std::string_view name) {
  std::set<std::string> words;
  std::string word;
  for (const unsigned char c : std::string(name) + ' ') {
    const bool starts_word =
        std::isupper(c) != 0 && !word.empty() && std::islower(static_cast<unsigned char>(word.back())) != 0;
    if ((std::isalnum(c) == 0 || starts_word) && !word.empty()) words.insert(std::exchange(word, {}));
    if (std::isalnum(c) != 0) word += static_cast<char>(c);
  }
  return words;
}

struct Marks {
  std::vector<bool> is_baseline;
  bool is_by_value = false;  // for NAME=VALUE, which holds each benchmark against itself

  bool any() const { return std::ranges::count(is_baseline, true) != 0; }
};

// The narrowest reading of the pattern that selects something, so that "std" does not take "std_fast" too.
Marks marked_by(const std::string& pattern, const std::vector<RunId>& ids) {
  Marks marks;
  const auto mark = [&](const auto& is_meant) { return (marks = {each_of(ids, is_meant)}).any(); };
  const auto ends_family = [&pattern](const RunId& id) {
    const std::string family = in_family(id).name;
    return family.ends_with("." + pattern) || family.ends_with("/" + pattern);
  };
  if (mark([&](const RunId& id) { return id.name == pattern; }) ||
      mark([&](const RunId& id) { return in_family(id).name == pattern; }) || mark(ends_family))
    return marks;

  const auto has_value = [&pattern](const RunId& id) {
    return std::ranges::any_of(values_of(in_family(id)),
                               [&](const auto& each) { return each.first + "=" + each.second == pattern; });
  };
  if (mark(has_value)) return {marks.is_baseline, true};
  const auto names = each_of(ids, [](const RunId& id) { return std::string_view(id.name); });
  return {select_names(names, {pattern}, {})};
}

// The baselines of one benchmark, or of one family of Google Benchmark.
class Family {
 public:
  explicit Family(const std::string& name) : words_(words_in(name)) {}

  void add_baseline(const RunId& id) {
    members_.emplace_back(&id, values_of(in_family(id)));
    for (const auto& [name, value] : members_.back().second) values_[name].insert(value);
  }

  // If the pattern kept one value of a parameter and not this run's, that parameter is what is compared.
  void add_other(const RunId& id) {
    for (const auto& [name, value] : values_of(in_family(id))) {
      const auto kept = values_.find(name);
      if (kept != values_.end() && kept->second.size() == 1 && !kept->second.contains(value))
        compared_.insert(name);
    }
  }

  std::size_t words_shared_with(const std::set<std::string>& words) const {
    return std::ranges::count_if(words, [this](const auto& word) { return words_.contains(word); });
  }

  Ratio ratio_for(const RunId& id) {
    Values own = values_of(in_family_like(id, *members_.front().first));
    std::erase_if(own, [this](const auto& each) {
      return !values_.contains(each.first) || compared_.contains(each.first);
    });
    const auto found = index_by(own).find({id.mode, own});
    if (found == index_by(own).end())
      return {.note = "the baseline has no run with these parameters, this mode and these threads"};
    if (found->second == nullptr) return {.note = "several runs of the baseline fit it; select fewer values"};
    return {.baseline = *found->second};
  }

 private:
  using Index = std::map<std::pair<Mode, Values>, const RunId*>;  // null where several share a key

  const Index& index_by(Values names) {
    for (auto& [name, value] : names) value.clear();
    const auto [index, is_new] = indexes_.try_emplace(names);
    for (std::size_t i = 0; is_new && i < members_.size(); ++i) {
      auto [id, values] = members_[i];
      std::erase_if(values, [&names](const auto& each) { return !names.contains(each.first); });
      const RunId*& entry = index->second.try_emplace({id->mode, values}, id).first->second;
      // Merged files may hold one run twice.
      if (entry != nullptr && *entry != *id) entry = nullptr;
    }
    return index->second;
  }

  std::set<std::string> words_;
  std::vector<std::pair<const RunId*, Values>> members_;
  std::map<std::string, std::set<std::string>> values_;
  std::set<std::string> compared_;
  std::map<Values, Index> indexes_;
};

using Families = std::map<std::string, Family>;

// "Find.flat" belongs with "Find.std", and not with "Insert.std". Null if no one is nearest.
Family* nearest_to(const std::string& name, Families& families) {
  const std::set<std::string> words = words_in(name);
  std::map<std::size_t, std::vector<Family*>, std::greater<>> by_words;
  for (auto& [other, family] : families) by_words[family.words_shared_with(words)].push_back(&family);
  return by_words.begin()->second.size() == 1 ? by_words.begin()->second.front() : nullptr;
}

Ratios held_against(const std::vector<RunId>& ids, const Marks& marks) {
  Families families;
  const std::vector<std::string> names = each_of(ids, [](const RunId& id) { return in_family(id).name; });
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (marks.is_baseline[i]) families.try_emplace(names[i], names[i]).first->second.add_baseline(ids[i]);
  }
  std::map<std::string, Family*> chosen;
  for (auto& [name, family] : families) chosen[name] = &family;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!marks.is_baseline[i] && families.contains(names[i])) families.at(names[i]).add_other(ids[i]);
  }

  Ratios ratios(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (marks.is_by_value && !families.contains(names[i])) continue;
    const auto [family, is_new] = chosen.try_emplace(names[i]);
    if (is_new) family->second = nearest_to(names[i], families);
    const Ratio none{.note = "several benchmarks are baselines, and none is nearest to it in name"};
    ratios[i] = marks.is_baseline[i]        ? Ratio{ids[i]}
                : family->second != nullptr ? family->second->ratio_for(ids[i])
                                            : none;
  }
  return ratios;
}

bool holds_any(const std::vector<RunId>& ids, const Ratios& ratios) {
  return !std::ranges::equal(ids, ratios, [](const RunId& id, const auto& ratio) {
    return !ratio || ratio->baseline.value_or(id) == id;
  });
}

// A selection may leave the baseline out, but the suite must have it.
void require_in_suite(const std::string& pattern, const Run& run) {
  std::vector<RunId> declared;
  for (const BenchmarkInfo& benchmark : run.catalog->benchmarks) {
    if (benchmark.suite == run.benchmark->suite) declared.push_back({benchmark.name});
  }
  if (pattern.find('=') != std::string::npos || marked_by(pattern, declared).any()) return;
  throw InputError(fmt::format("{}: setting baseline: no benchmark of its suite matches '{}'",
                               run.trial.id.name, pattern));
}

void plan_suite(const std::vector<Run*>& runs) {
  const std::vector<RunId> ids = each_of(runs, [](const Run* run) { return run->trial.id; });
  Marks flagged;
  std::map<std::string, std::vector<std::size_t>> askers;  // by pattern
  for (const Run* run : runs) {
    std::optional<std::string> pattern;
    for (const auto& [name, value] : run->benchmark->settings) {
      if (name == "baseline") pattern = value;
    }
    askers[pattern.value_or("")].push_back(flagged.is_baseline.size());
    flagged.is_baseline.push_back(pattern == "");
  }
  for (const auto& [pattern, asking] : askers) {
    const Marks marks = pattern.empty() ? flagged : marked_by(pattern, ids);
    if (!pattern.empty() && !marks.any()) require_in_suite(pattern, *runs[asking.front()]);
    const Ratios ratios = marks.any() ? held_against(ids, marks) : Ratios(ids.size());
    if (!holds_any(ids, ratios)) continue;
    for (const std::size_t i : asking) runs[i]->ratio = ratios[i];
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (marks.is_baseline[i] && !runs[i]->ratio) runs[i]->ratio = ratios[i];
    }
  }
}

}  // namespace

Ratios choose_baselines(const std::vector<RunId>& ids, const std::string& pattern) {
  const Marks marks = marked_by(pattern, ids);
  if (!marks.any()) throw InputError(fmt::format("--baseline: no selected benchmark matches '{}'", pattern));
  Ratios ratios = held_against(ids, marks);
  if (holds_any(ids, ratios)) return ratios;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!ratios[i] || ratios[i]->baseline) continue;
    throw InputError("--baseline: no run would get a ratio; for " + to_text(ids[i]) + ", " + ratios[i]->note);
  }
  throw InputError(fmt::format("--baseline: '{}' leaves no other run to hold against it", pattern));
}

void plan_ratios(std::vector<Run>& runs, const std::optional<std::string>& pattern) {
  if (pattern) {
    Ratios ratios = choose_baselines(ids_of(runs), *pattern);
    for (std::size_t i = 0; i < runs.size(); ++i) runs[i].ratio = std::move(ratios[i]);
    return;
  }
  std::map<std::pair<const Catalog*, std::string_view>, std::vector<Run*>> suites;
  for (Run& run : runs) suites[{run.catalog.get(), run.benchmark->suite}].push_back(&run);
  for (const auto& [suite, members] : suites) plan_suite(members);
}

}  // namespace benchrun::runner
