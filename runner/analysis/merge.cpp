#include "analysis/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace benchrun::runner {
namespace {

constexpr const char* unfinished = "unfinished";

class ShardRoll {
 public:
  void add(std::size_t file_number, const std::string& file, const InvocationFacts* facts,
           const std::vector<Warning>& warnings) {
    if (facts == nullptr || !facts->shard) return;
    if (std::any_of(warnings.begin(), warnings.end(), [](const Warning& w) { return w.id == unfinished; }))
      unfinished_.insert(
          fmt::format("shard {}/{} did not finish: in {}", facts->shard->index, facts->shard->count, file));
    // A file that was merged earlier holds several invocations, maybe of the same shard.
    splits_[facts->shard->count][facts->shard->index].try_emplace({file_number, facts->time, facts->seed},
                                                                  file);
  }

  std::vector<std::string> problems() const {
    std::vector<std::string> problems(unfinished_.begin(), unfinished_.end());
    std::vector<int> counts;
    for (const auto& [count, shards] : splits_) {
      counts.push_back(count);
      if (static_cast<int>(shards.size()) < count) problems.push_back(missing_text(count, shards));
      for (const auto& [index, copies] : shards) {
        if (copies.size() == 1) continue;
        std::vector<std::string> files;
        for (const auto& copy : copies) files.push_back(copy.second);
        problems.push_back(
            fmt::format("shard {}/{} is repeated: in {}", index, count, fmt::join(files, " and in ")));
      }
    }
    if (counts.size() > 1) {
      problems.insert(problems.begin(), fmt::format("the shards come from different splits: into {}",
                                                    fmt::join(counts, " and into ")));
    }
    return problems;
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
    const std::string rest =
        missing > names.size() ? fmt::format(" and {} more", missing - names.size()) : "";
    return fmt::format("shards {}{} are missing", fmt::join(names, ", "), rest);
  }

  std::map<int, Shards> splits_;  // by count
  std::set<std::string> unfinished_;
};

std::string row_key(const Result& result) { return key_of(result.id); }

std::string row_key(const Comparison& row) {
  return key_of(row.id) + "/" + key_of(row.base_id.value_or(row.id)) + "/" + row.metric;
}

auto run_order(const Result& result) { return std::tie(result.id.mode, result.id.name, result.position); }

auto run_order(const Comparison& row) { return std::tie(row.id.mode, row.id.name); }

// Every shard can be there, and the rows still not be those of one whole run.
bool rows_add_up(const std::vector<Result>& results) {
  std::set<std::size_t> positions;
  std::set<std::string> runs;
  for (const Result& result : results) {
    if (!result.invocation || !result.invocation->shard) continue;
    if (!positions.insert(result.position).second || !runs.insert(row_key(result)).second) return false;
  }
  return positions.empty() || *positions.rbegin() + 1 == positions.size();
}

template <typename Row>
std::vector<Row> concatenated(NamedFiles<std::vector<Row>> files) {
  const auto is_repeat = [](const Warning& warning) { return warning.id == "repeated-run"; };
  std::map<std::string, int> occurrences;
  for (const auto& file : files) {
    for (const Row& row : file.second) ++occurrences[row_key(row)];
  }
  std::vector<Row> rows;
  rows.reserve(occurrences.size());
  for (auto& [file, content] : files) {
    for (Row& row : content) {
      if (occurrences[row_key(row)] > 1 &&
          std::none_of(row.warnings.begin(), row.warnings.end(), is_repeat)) {
        row.warnings.push_back(
            {"repeated-run", "one row is from " + file +
                                 "\nEach keeps its own row, in the order of the files; nothing is pooled. "
                                 "To judge a change between two files, use benchrun compare."});
      }
      rows.push_back(std::move(row));
    }
    content = std::vector<Row>();
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const Row& a, const Row& b) { return run_order(a) < run_order(b); });
  return rows;
}

template <typename Item>
void append(std::vector<Item>& all, const std::vector<Item>& more) {
  all.insert(all.end(), more.begin(), more.end());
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
    append(merged.plugins, side.plugins);
    append(merged.libraries, side.libraries);
  }
  const auto path_and_build = [](const auto& facts) { return std::pair(facts.path, facts.build_id); };
  drop_repeats(merged.plugins, path_and_build);
  drop_repeats(merged.libraries, path_and_build);
  drop_repeats(sources, [](const std::string& source) { return source; });
  merged.source = fmt::format("{}", fmt::join(sources, ", "));
  return merged;
}

}  // namespace

Warning unfinished_warning() {
  return {unfinished,
          "it was saved before the work had ended\n"
          "Forks or whole rows are missing. Run it to its end before you rely on it."};
}

Merged merge_results(NamedFiles<std::vector<Result>> files) {
  ShardRoll roll;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const Result& result : files[i].second)
      roll.add(i, files[i].first, result.invocation.get(), result.warnings);
  }
  Merged merged{concatenated(std::move(files)), roll.problems()};
  if (merged.problems.empty() && !rows_add_up(merged.results)) {
    merged.problems.emplace_back(
        "the shards do not add up to one run: one was cut short, or they selected different benchmarks");
  }
  return merged;
}

MergedComparison merge_comparisons(NamedFiles<ComparisonDocument> files) {
  ComparisonDocument merged{.base_side = merged_side(files, &ComparisonDocument::base_side),
                            .new_side = merged_side(files, &ComparisonDocument::new_side)};
  ShardRoll roll;
  NamedFiles<std::vector<Comparison>> rows;
  for (auto& file : files) {
    ComparisonDocument& report = file.second;
    roll.add(rows.size(), file.first, report.invocation.get(), report.warnings);
    rows.emplace_back(file.first, std::move(report.comparisons));
    merged.paired = merged.paired && report.paired;
    append(merged.added, report.added);
    append(merged.removed, report.removed);
    append(merged.warnings, report.warnings);
    if (!merged.invocation) merged.invocation = report.invocation;
  }
  merged.comparisons = concatenated(std::move(rows));
  sort_worst_first(merged.comparisons);

  // A comparison records one invocation, so once it is merged only a warning can tell of a gap.
  std::vector<std::string> problems = roll.problems();
  for (const std::string& problem : problems) {
    merged.warnings.push_back({"shard-problem", problem + "\nMerge again from one file of every shard."});
  }
  if (merged.invocation && files.size() > 1) {
    auto whole = std::make_shared<InvocationFacts>(*merged.invocation);
    whole->shard.reset();
    merged.invocation = whole;
  }
  drop_repeats(merged.added, key_of);
  drop_repeats(merged.removed, key_of);
  drop_repeats(merged.warnings,
               [](const Warning& warning) { return std::pair(warning.id, warning.message); });
  return {std::move(merged), std::move(problems)};
}

}  // namespace benchrun::runner
