#include "plan/plan.hpp"

#include "model/pattern.hpp"
#include "plan/command_plan.hpp"

namespace benchrun::runner {
namespace {

// For a file and the name of a benchmark in it: its new name, or the one that it was declared with.
using OtherNames = std::map<std::pair<std::string, std::string>, std::string>;

std::string without_extension(const std::string& path) {
  const std::size_t versioned = path.find(".so.", path.rfind('/') + 1);
  return path.ends_with(".so") ? path.substr(0, path.size() - 3) : path.substr(0, versioned);
}

bool fits(std::string_view qualifier, const std::string& path) {
  const std::string ending = "/" + std::string(qualifier);
  return path.ends_with(ending) || without_extension(path).ends_with(ending);
}

// Never with a folder that holds all the files of that name, since the sides of a comparison differ in those.
std::string qualifier_of(const std::string& path, const std::set<std::string>& files) {
  const std::string stem = without_extension(path);
  std::size_t start = stem.rfind('/') + 1;
  std::vector<std::string> namesakes;
  std::size_t shared = start;
  bool needs_extension = false;
  for (const std::string& other : files) {
    if (other == path || !fits(stem.substr(start), other)) continue;
    const std::size_t common = std::ranges::mismatch(path, other).in1 - path.begin();
    shared = std::min(shared, path.rfind('/', common - 1) + 1);
    needs_extension = needs_extension || without_extension(other) == stem;
    namesakes.push_back(other);
  }
  const std::string& whole = needs_extension ? path : stem;
  const auto is_ambiguous = [&](const std::string& other) { return fits(whole.substr(start), other); };
  while (start > shared && std::ranges::any_of(namesakes, is_ambiguous))
    start = whole.rfind('/', start - 2) + 1;
  return whole.substr(start);
}

Catalogs renamed(Catalogs catalogs, const OtherNames& names) {
  for (std::shared_ptr<const Catalog>& catalog : catalogs) {
    const std::string path = catalog->plugin.path;
    const auto first = names.lower_bound({path, ""});
    if (first == names.end() || first->first.first != path) continue;
    Catalog copy = *catalog;
    copy.declared_names.clear();
    for (BenchmarkInfo& benchmark : copy.benchmarks) {
      const std::string declared = catalog->declared_name(benchmark.name);
      if (names.contains({path, benchmark.name})) benchmark.name = names.at({path, benchmark.name});
      if (benchmark.name != declared) copy.declared_names.emplace_back(benchmark.name, declared);
    }
    std::sort(copy.declared_names.begin(), copy.declared_names.end());
    catalog = std::make_shared<const Catalog>(std::move(copy));
  }
  return catalogs;
}

OtherNames names_to_adopt(const OtherNames& own, const OtherNames& other) {
  std::multimap<std::string, std::string> qualified;  // by declared name
  for (const auto& [place, declared] : other) {
    if (place.second != declared) qualified.emplace(declared, place.second);
  }
  std::set<std::string> taken;
  for (const auto& [place, declared] : own) taken.insert(place.second);

  OtherNames adopted;
  for (const auto& [place, declared] : own) {
    std::string longest = place.second;
    for (auto [match, end] = qualified.equal_range(declared); match != end; ++match) {
      const std::string& name = match->second;
      const std::string qualifier = name.substr(0, name.size() - declared.size() - 1);
      if (name.size() > longest.size() && fits(qualifier, place.first)) longest = name;
    }
    if (taken.insert(longest).second) adopted.emplace(place, longest);
  }
  return adopted;
}

OtherNames declared_in(const std::vector<Listed>& side) {
  OtherNames names;
  for (const auto& [catalog, benchmark] : side)
    names[{catalog->plugin.path, benchmark->name}] = catalog->declared_name(benchmark->name);
  return names;
}

OtherNames declared_in(const RunDocument& side) {
  OtherNames names;
  for (const Result& result : side) {
    if (!result.plugin) continue;
    const std::string& name = result.id.name;
    std::size_t colon = name.find(':');
    while (colon != std::string::npos && !fits(name.substr(0, colon), result.plugin->path))
      colon = name.find(':', colon + 1);
    names[{result.plugin->path, name}] = colon == std::string::npos ? name : name.substr(colon + 1);
  }
  return names;
}

void rename(std::vector<Listed>& side, const OtherNames& names) {
  if (names.empty()) return;
  Catalogs catalogs;
  for (const Listed& listed : side) {
    if (std::ranges::find(catalogs, listed.catalog) == catalogs.end()) catalogs.push_back(listed.catalog);
  }
  side = all_benchmarks(renamed(catalogs, names));
}

void rename(RunDocument& side, const OtherNames& names) {
  for (Result& result : side) {
    const auto found = result.plugin ? names.find({result.plugin->path, result.id.name}) : names.end();
    if (found != names.end()) result.id.name = found->second;
  }
}

Catalogs with_collisions_qualified(const Catalogs& catalogs) {
  if (catalogs.size() < 2) return catalogs;
  std::map<std::string, std::vector<std::string>> owners;
  for (const auto& catalog : catalogs) {
    for (const BenchmarkInfo& benchmark : catalog->benchmarks) {
      if (!benchmark.warmup_only) owners[benchmark.name].push_back(catalog->plugin.path);
    }
  }
  std::erase_if(owners, [](const auto& entry) { return entry.second.size() < 2; });
  std::set<std::string> files;
  for (const auto& [name, paths] : owners) files.insert(paths.begin(), paths.end());
  OtherNames names;
  for (const auto& [name, paths] : owners) {
    for (const std::string& path : paths) names[{path, name}] = qualifier_of(path, files) + ":" + name;
  }
  return renamed(catalogs, names);
}

// Lets a name be pasted as -l prints it, with its control characters escaped.
std::string as_declared(const std::string& pattern, const std::vector<std::string_view>& names) {
  if (pattern.find('\\') == std::string::npos) return pattern;
  const auto pasted = std::ranges::find(names, pattern, printable);
  return pasted != names.end() ? std::string(*pasted) : pattern;
}

}  // namespace

std::vector<Listed> all_benchmarks(const Catalogs& catalogs) {
  std::vector<Listed> all;
  for (const auto& catalog : with_collisions_qualified(catalogs)) {
    for (const BenchmarkInfo& benchmark : catalog->benchmarks) {
      if (!benchmark.warmup_only) all.push_back({catalog, &benchmark});
    }
  }
  const auto name_of = [](const Listed& listed) -> const std::string& { return listed.benchmark->name; };
  std::ranges::stable_sort(all, {}, name_of);
  const auto twin = std::ranges::adjacent_find(all, {}, name_of);
  if (twin == all.end()) return all;
  throw InputError(fmt::format("both {} and {} have a benchmark named '{}'; rename one of the files",
                               twin[0].catalog->plugin.path, twin[1].catalog->plugin.path, name_of(*twin)));
}

std::vector<std::string_view> names_of(const std::vector<Listed>& benchmarks) {
  return each_of(benchmarks, [](const Listed& listed) { return std::string_view(listed.benchmark->name); });
}

std::vector<std::string> split_pattern_lists(const std::vector<std::string>& lists,
                                             const std::vector<std::string_view>& names) {
  std::vector<std::string> patterns;
  for (const std::string& list : lists) {
    const bool is_name = std::ranges::count(names, as_declared(list, names)) != 0;
    patterns.emplace_back();
    int depth = 0;
    for (const char c : list) {
      if (c == '{' || c == '[' || c == '(') ++depth;
      if (c == '}' || c == ']' || c == ')') --depth;
      if (c == ',' && depth <= 0 && !is_name)
        patterns.emplace_back();
      else
        patterns.back() += c;
    }
  }
  // An empty expression would match everything.
  std::erase(patterns, "");
  return patterns;
}

std::vector<bool> select_names(const std::vector<std::string_view>& names,
                               const std::vector<std::string>& patterns,
                               const std::vector<std::string>& exclusion_lists) {
  std::vector<bool> chosen(names.size(), patterns.empty());
  const auto mark = [&](const std::string& pattern, bool as) {
    const std::vector<bool> matched = match_names(as_declared(pattern, names), names);
    for (std::size_t i = 0; i < names.size(); ++i) chosen[i] = matched[i] ? as : chosen[i];
  };
  for (const std::string& pattern : patterns) mark(pattern, true);
  for (const std::string& pattern : split_pattern_lists(exclusion_lists, names)) mark(pattern, false);
  return chosen;
}

std::vector<std::string> unmatched_patterns(const std::vector<std::string_view>& names,
                                            std::vector<std::string> patterns) {
  std::erase_if(patterns, [&](const std::string& each) {
    return std::ranges::count(select_names(names, {each}, {}), true);
  });
  return patterns;
}

std::vector<Listed> select_benchmarks(const std::vector<Listed>& all,
                                      const std::vector<std::string>& patterns,
                                      const std::vector<std::string>& exclusion_lists) {
  const std::vector<bool> chosen = select_names(names_of(all), patterns, exclusion_lists);
  std::vector<Listed> selected;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (chosen[i]) selected.push_back(all[i]);
  }
  return selected;
}

void refuse_empty_selection(const std::vector<std::string>& patterns, bool any_declared) {
  if (!any_declared) throw InputError("there are no benchmarks in what was given");
  if (patterns.empty()) throw InputError("no benchmark is left: -e excludes them all");
  throw InputError(fmt::format("no benchmark matches '{}'; benchrun FILE -l lists them all",
                               fmt::join(patterns, "' or '")));
}

void qualify_alike(std::vector<Listed>& base, std::vector<Listed>& candidate) {
  const OtherNames before = declared_in(base), after = declared_in(candidate);
  rename(base, names_to_adopt(before, after));
  rename(candidate, names_to_adopt(after, before));
}

void qualify_alike(RunDocument& base, RunDocument& candidate) {
  const OtherNames before = declared_in(base), after = declared_in(candidate);
  rename(base, names_to_adopt(before, after));
  rename(candidate, names_to_adopt(after, before));
  std::map<std::string, std::array<std::vector<RunId*>, 2>> commands;
  for (const std::size_t side : {0, 1}) {
    for (Result& result : side == 0 ? base : candidate) {
      const RunId as_run{with_values(result.id.name, result.id.params), result.id.params};
      if (is_of_command(result)) commands[key_of(as_run)][side].push_back(&result.id);
    }
  }
  for (const auto& [key, sides] : commands) {
    if (sides[0].size() == 1 && sides[1].size() == 1) sides[0][0]->name = sides[1][0]->name;
  }
}

}  // namespace benchrun::runner
