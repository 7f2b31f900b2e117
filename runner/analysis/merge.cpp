#include <boost/range/adaptor/map.hpp>
#include <boost/range/algorithm_ext/push_back.hpp>

#include "analysis/unpaired.hpp"
#include "analysis/warnings.hpp"

namespace benchrun::runner {
namespace {

bool is_shard_problem(const Warning& warning) { return warning.id == warning_id::shard_problem; }

class ShardList {
 public:
  void add(std::size_t file_number, const std::string& file, const InvocationFacts* facts,
           const std::vector<Warning>& warnings) {
    if (facts == nullptr || !facts->shard) return;
    const auto [index, count] = *facts->shard;
    if (!facts->selection.digest.empty()) selections_.insert(facts->selection.digest);
    if (has_warning(warnings, warning_id::unfinished))
      unfinished_.insert(fmt::format("shard {}/{} did not finish: in {}", index, count, file));
    // A file that was merged earlier holds several invocations, maybe of the same shard.
    splits_[count][index].try_emplace({file_number, facts->time, facts->seed}, file);
  }

  // `rows_are_whole` counts only where the shards themselves show no problem.
  void add_problems_to(std::vector<Warning>& warnings, bool rows_are_whole) const {
    const std::size_t others = warnings.size();
    const auto add_problem = [&warnings](const std::string& problem) {
      add_warning(warnings, warning_id::shard_problem, "{}\nMerge again from one file of every shard.",
                  problem);
    };
    if (splits_.size() > 1)
      add_problem(fmt::format("the shards come from different splits: into {}",
                              fmt::join(boost::adaptors::keys(splits_), " and into ")));
    std::ranges::for_each(unfinished_, add_problem);
    for (const auto& [count, shards] : splits_) {
      if (std::ssize(shards) < count) add_problem(missing_text(count, shards));
      for (const auto& [index, copies] : shards) {
        if (copies.size() == 1) continue;
        add_problem(fmt::format("shard {}/{} is repeated: in {}", index, count,
                                fmt::join(boost::adaptors::values(copies), " and in ")));
      }
    }
    if (selections_.size() > 1 || (warnings.size() == others && !rows_are_whole))
      add_problem(
          "the shards do not add up to one whole: one was cut short, or they selected different benchmarks");
  }

 private:
  using Copies = std::map<std::tuple<std::size_t, std::string, std::uint64_t>, std::string>;
  using Shards = std::map<int, Copies>;  // by index

  static std::string missing_text(int count, const Shards& present) {
    constexpr std::size_t most_named = 20;
    const std::size_t missing = count - present.size();
    std::vector<std::string> names;
    for (int index = 1; index <= count && names.size() < most_named; ++index) {
      if (!present.contains(index)) names.push_back(fmt::format("{}/{}", index, count));
    }
    if (missing == 1) return fmt::format("shard {} is missing", names.front());
    if (missing > most_named) names.back() += fmt::format(" and {} more", missing - most_named);
    return fmt::format("shards {} are missing", fmt::join(names, ", "));
  }

  std::map<int, Shards> splits_;  // by count
  std::set<std::string> unfinished_;
  std::set<std::string> selections_;
};

std::string row_key(const Result& result) { return key_of(result.id); }

std::string row_key(const Comparison& row) {
  return key_of(row.id) + "/" + key_of(row.base_id.value_or(row.id)) + "/" + row.metric;
}

// Every shard can be there, and the rows still not be those of one whole run.
bool rows_add_up(const std::vector<Result>& results) {
  std::set<std::size_t> positions;
  std::set<std::string> runs;
  std::size_t selected = 0;
  for (const Result& result : results) {
    if (!result.invocation || !result.invocation->shard) continue;
    if (!positions.insert(result.position).second || !runs.insert(row_key(result)).second) return false;
    selected = std::max({selected, result.position + 1, result.invocation->selection.runs});
  }
  return positions.size() == selected;
}

template <typename Row>
std::vector<Row> concatenated(NamedFiles<std::vector<Row>> files) {
  std::map<std::string, int> occurrences;
  for (const auto& file : files) {
    for (const Row& row : file.second) ++occurrences[row_key(row)];
  }
  std::vector<Row> rows;
  rows.reserve(occurrences.size());
  for (auto& [file, content] : files) {
    for (Row& row : content) {
      if (occurrences[row_key(row)] > 1 && !has_warning(row.warnings, "repeated-run")) {
        add_warning(
            row.warnings, "repeated-run",
            "one row is from {}\nEach keeps its own row, in the order of the files; nothing is pooled. To "
            "judge a change between two files, use benchrun compare.",
            file);
      }
      rows.push_back(std::move(row));
    }
    content = std::vector<Row>();
  }
  return rows;
}

template <typename Item, typename Key>
void drop_repeats(std::vector<Item>& items, Key key_for) {
  std::set<decltype(key_for(items.front()))> seen;
  std::erase_if(items, [&](const Item& item) { return !seen.insert(key_for(item)).second; });
}

ComparisonSide merged_side(const NamedFiles<ComparisonDocument>& files,
                           ComparisonSide ComparisonDocument::*which) {
  ComparisonSide merged;
  std::vector<std::string> sources;
  for (const auto& file : files) {
    const ComparisonSide& side = file.second.*which;
    sources.push_back(side.source);
    boost::push_back(merged.plugins, side.plugins);
    boost::push_back(merged.libraries, side.libraries);
  }
  const auto path_and_build = [](const auto& facts) { return std::pair(facts.path, facts.build_id); };
  drop_repeats(merged.plugins, path_and_build);
  drop_repeats(merged.libraries, path_and_build);
  drop_repeats(sources, [](const std::string& source) { return source; });
  merged.source = fmt::format("{}", fmt::join(sources, ", "));
  return merged;
}

// A function that one shard does not run, another may.
void join_functions(std::vector<ChangedFunction>& list) {
  const auto place_of = [](const ChangedFunction& each) {
    return std::tuple(each.name, each.file, each.line);
  };
  std::map<decltype(place_of(list[0])), decltype(list[0].runs)> runs;
  for (ChangedFunction& each : list) runs[place_of(each)].merge(each.runs);
  drop_repeats(list, place_of);
  for (ChangedFunction& each : list) each.runs = runs[place_of(each)];
  std::stable_partition(list.begin(), list.end(), [](const auto& each) { return !each.runs.empty(); });
}

// What any of the files was to fail on.
Criteria joined(const Criteria& a, const Criteria& b) {
  return {a.strict || b.strict,
          a.fail_on_error || b.fail_on_error,
          {a.fail_on.slower || b.fail_on.slower, a.fail_on.unresolved || b.fail_on.unresolved,
           a.fail_on.removed || b.fail_on.removed}};
}

}  // namespace

RunDocument merge_results(NamedFiles<RunDocument> files) {
  ShardList shards;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (Result& result : files[i].second) {
      // Each row keeps its shard, so the problems are found anew; but not one that went through -rf gbench.
      if (!result.invocation || !result.invocation->version.starts_with("benchrun "))
        std::erase_if(result.warnings, is_shard_problem);
      shards.add(i, files[i].first, result.invocation.get(), result.warnings);
    }
  }
  RunDocument merged = concatenated(std::move(files));
  sort_rows(merged);
  if (!merged.empty()) shards.add_problems_to(merged.front().warnings, rows_add_up(merged));
  return merged;
}

ComparisonDocument merge_comparisons(NamedFiles<ComparisonDocument> files) {
  ComparisonDocument merged{.base_side = merged_side(files, &ComparisonDocument::base_side),
                            .new_side = merged_side(files, &ComparisonDocument::new_side),
                            .criteria = files.front().second.criteria};
  if (files.size() == 1) {
    merged.bisection = files.front().second.bisection;
    merged.history = files.front().second.history;
  }
  ShardList shards;
  NamedFiles<std::vector<Comparison>> rows;
  std::set<std::string> rows_of_shards;
  bool shards_overlap = false;
  for (auto& [file, part] : files) {
    if (part.invocation && part.invocation->shard) {
      std::erase_if(part.warnings, is_shard_problem);
      for (const Comparison& row : part.comparisons)
        shards_overlap = !rows_of_shards.insert(row_key(row)).second || shards_overlap;
    }
    shards.add(rows.size(), file, part.invocation.get(), part.warnings);
    rows.emplace_back(file, std::move(part.comparisons));
    merged.paired = merged.paired && part.paired;
    merged.is_gate |= part.is_gate;
    merged.criteria = joined(merged.criteria, part.criteria);
    boost::push_back(merged.added, part.added);
    boost::push_back(merged.added_results, part.added_results);
    boost::push_back(merged.removed, part.removed);
    boost::push_back(merged.warnings, part.warnings);
    if (!merged.invocation) merged.invocation = part.invocation;
    if (!part.changed) continue;
    if (!merged.changed) merged.changed.emplace();
    merged.changed->unwatched += part.changed->unwatched;
    boost::push_back(merged.changed->list, part.changed->list);
  }
  if (merged.changed) join_functions(merged.changed->list);
  merged.comparisons = concatenated(std::move(rows));
  sort_worst_first(merged.comparisons);

  // A comparison records one invocation, so once it is merged only a warning can tell of a gap.
  shards.add_problems_to(merged.warnings, !shards_overlap);
  if (merged.invocation && files.size() > 1) {
    auto whole = std::make_shared<InvocationFacts>(*merged.invocation);
    whole->shard.reset();
    merged.invocation = whole;
  }
  drop_repeats(merged.added, key_of);
  drop_repeats(merged.removed, key_of);
  drop_repeats(merged.warnings,
               [](const Warning& warning) { return std::pair(warning.id, warning.message); });
  return merged;
}

}  // namespace benchrun::runner
