#include "analysis/checks.hpp"
#include "commands/revisions.hpp"
#include "search/bisection.hpp"

namespace benchrun::runner {
namespace {

// Runs `work`. After a signal, says so and returns the exit status; otherwise 0.
int until_interrupted(const std::function<void()>& work, Log& log) {
  try {
    work();
    return 0;
  } catch (const Interrupted&) {
    return until_stopped([] { throw; }, log);
  }
}

void say_passed_over(std::string_view error, Log& log) {
  log.line(fmt::format("# Passing over {}", error.substr(0, error.find('\n'))), Log::Tone::bad);
}

// Builds the commits of a range as they are asked for, and keeps only those that the next step needs.
class BuiltCommits {
 public:
  BuiltCommits(Revisions& revisions, const std::vector<Commit>& commits)
      : revisions_(revisions), commits_(commits) {}

  // Throws InputError if it does not build, or lacks the benchmarks that it needs.
  const Side& at(std::size_t index, bool needs_benchmarks = true) {
    if (!sides_.contains(index)) {
      ++builds_;
      const Commit& commit = commits_[index];
      sides_.emplace(index,
                     needs_benchmarks ? revisions_.build_with_benchmarks(commit) : revisions_.build(commit));
    }
    return sides_.at(index);
  }

  std::vector<Comparison> compare(std::size_t from, std::size_t to, const std::vector<Comparison>& rows,
                                  int effort) {
    try {
      const Side& base = at(from);
      return revisions_.compare_rows(base, at(to), rows, effort);
    } catch (const BuildFailed& error) {
      say_passed_over(error.what(), revisions_.log());
      return {};
    }
  }

  // With benchmarks or without.
  bool can_build(std::size_t index) {
    try {
      if (!at(index, false).revision.why_none.empty()) sides_.erase(index);
      return true;
    } catch (const BuildFailed& error) {
      say_passed_over(error.what(), revisions_.log());
      return false;
    }
  }

  void keep_only(const std::set<std::size_t>& needed) {
    std::erase_if(sides_, [&needed](const auto& side) { return !needed.contains(side.first); });
  }

  void narrow(std::size_t from, std::size_t to) {
    keep_only({from, to});
    const auto now = std::chrono::steady_clock::now();
    if (steps_ == 0) start_ = now;
    const auto left = std::bit_width(to - from - 1) + 1;
    const std::chrono::duration<double> spent = now - start_;
    const std::string time =
        steps_ == 0
            ? ""
            : fmt::format(", or {}", duration_text(spent.count() / steps_ * static_cast<double>(left)));
    revisions_.log().line(to - from == 1
                              ? "# Confirming " + to_text(commits_[to])
                              : fmt::format("# Searching {} commits in {:.8}..{:.8}: about {} steps left{}",
                                            to - from, commits_[from].hash, commits_[to].hash, left, time));
    ++steps_;
  }

  std::size_t builds() const { return builds_; }

 private:
  Revisions& revisions_;
  const std::vector<Commit>& commits_;
  std::map<std::size_t, Side> sides_;
  std::size_t builds_ = 0;
  int steps_ = 0;
  std::chrono::steady_clock::time_point start_;
};

// What the trailers between two commits say of a benchmark. One that is malformed was the gate's to refuse.
std::string reason_for(const RunId& id, const Checkout& checkout, const Commit& from, const Commit& to) {
  std::vector<std::string> reasons;
  for (const auto& [hash, text] : accept_trailers(checkout, from.hash, to.hash)) {
    try {
      const Acceptance acceptance = parse_acceptance(text);
      if (!acceptances_by_name({acceptance}, {id.name}).empty()) reasons.push_back(acceptance.reason);
    } catch (const InputError&) {
      continue;
    }
  }
  return fmt::to_string(fmt::join(reasons, "; "));
}

void say_what_is_left(const Bisection& findings, const std::string& whole, Log& log) {
  std::set<std::string> ranges;
  for (const RangeChange& left : findings.unresolved) ranges.insert(left.from.hash + ".." + left.to.hash);
  if (ranges.empty()) ranges.insert(whole);
  for (const std::string& range : ranges) log.alert("left to search: " + range);
}

// Gives each row the explanation of its first culprit's own step.
void explain_culprits(Revisions& revisions, std::size_t most_rows, ComparisonDocument& document) try {
  revisions.outputs().save([&document] { return document; }, revisions.log(), true);
  for (const RangeChange& culprit : document.bisection->culprits) {
    const auto row = std::ranges::find_if(document.comparisons, [&culprit](const Comparison& one) {
      return one.id == culprit.id && one.metric == culprit.metric;
    });
    if (row == document.comparisons.end() || row->explanation || std::isnan(culprit.change.fraction))
      continue;
    Explanation found{.why_omitted = "--explain-rows was reached"};
    if (most_rows > 0) {
      --most_rows;
      const Side base = revisions.build_with_benchmarks(culprit.from);
      const auto step =
          revisions.compare_rows(base, revisions.build_with_benchmarks(culprit.to), {*row}, 1, true);
      found = !step.empty() && step.front().explanation
                  ? *step.front().explanation
                  : Explanation{.why_omitted = "the step did not show again"};
      found.missing.push_back(fmt::format("This is the step of {} alone.", to_text(culprit.to)));
    }
    row->explanation = std::make_shared<Explanation>(std::move(found));
    InterruptWatch::throw_if_interrupted();
  }
} catch (const Interrupted&) {
  revisions.log().alert("stopped while explaining; the culprits stand");
} catch (const std::exception& error) {
  revisions.log().alert(fmt::format("cannot explain the culprits: {}", error.what()));
}

}  // namespace

int execute(const BisectRequest& request) {
  Revisions revisions(request.revisions);
  const CommitRange range = revisions.checkout().range(request.range);
  const std::vector<Commit>& commits = range.commits;
  Log& log = revisions.log();
  log.line("# Good: " + to_text(commits.front()), Log::Tone::faint);
  log.line("# Bad: " + to_text(commits.back()), Log::Tone::faint);

  BuiltCommits built(revisions, commits);
  Bisector bisector(
      range, {std::bind_front(&BuiltCommits::narrow, &built), std::bind_front(&BuiltCommits::compare, &built),
              request.revisions.compare.comparison.only_affected,
              std::bind_front(&BuiltCommits::can_build, &built)});
  ComparisonDocument document;
  const int stopped = until_interrupted(
      [&] {
        // All its benchmarks may have been added on the way.
        const Side& good = built.at(0, request.revisions.compare.commands.has_commands());
        revisions.compare(good, built.at(commits.size() - 1), document);
        if (!has_warning(document.warnings, warning_id::unfinished))
          bisector.run(document.comparisons, document.added);
      },
      log);
  document.bisection = bisector.findings();
  document.bisection->builds = built.builds();
  for (RangeChange& culprit : stopped == 0 ? document.bisection->culprits : std::span<RangeChange>())
    culprit.reason = reason_for(culprit.id, revisions.checkout(), culprit.from, culprit.to);
  if (stopped != 0) {
    say_what_is_left(*document.bisection, commits.front().hash + ".." + commits.back().hash, log);
    if (!has_warning(document.warnings, warning_id::unfinished))
      document.warnings.push_back(unfinished_warning());
  }
  if (const ComparisonChoices& choices = request.revisions.compare.comparison;
      stopped == 0 && choices.explain == true)
    explain_culprits(revisions, choices.explain_rows, document);
  return revisions.finish(document, stopped);
}

int execute(const HistoryRequest& request) {
  Revisions revisions(request.revisions);
  const std::vector<Commit> commits = revisions.checkout().range(request.range).commits;
  const std::vector<std::size_t> chosen = even_selection(commits.size(), request.commits);
  Log& log = revisions.log();

  BuiltCommits built(revisions, commits);
  const auto compare_all = [&](std::size_t from, std::size_t to, const std::set<std::string>& carried,
                               bool needs_scores) {
    ComparisonDocument document;
    revisions.compare(built.at(from), built.at(to), document, {.explains = false},
                      [&](CompareRequest& compare) {
                        compare.comparison.carried = carried;
                        compare.comparison.scores_unaffected = needs_scores;
                      });
    return document;
  };
  HistoryRun run({compare_all, std::bind_front(&BuiltCommits::compare, &built),
                  [&built](std::size_t commit, const std::set<std::size_t>& needed) {
                    built.keep_only(needed);
                    built.at(commit);
                  },
                  request.revisions.compare.comparison.only_affected});
  std::string last_error;
  const auto measure_all = [&] {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      const double left = spent.count() * static_cast<double>(chosen.size() - i) / static_cast<double>(i);
      log.line(fmt::format("# Commit {} of {}{}: {}", i + 1, chosen.size(),
                           i < 2 ? "" : fmt::format(", about {} left", duration_text(left)),
                           to_text(commits[chosen[i]])));
      if (const std::string error = run.add(chosen[i], commits[chosen[i]]); !error.empty()) {
        last_error = "\n" + error;
        say_passed_over(error, log);
      }
    }
  };
  const int stopped = until_interrupted(measure_all, log);
  ComparisonDocument document = run.document();
  if (stopped == 0 && document.history->series.empty())
    throw InputError("no two commits of the range have a benchmark that could be compared" + last_error);
  for (HistorySeries& series : stopped == 0 ? document.history->series : std::span<HistorySeries>()) {
    const auto commit_of = [&](std::size_t i) {
      return document.history->points[series.values[i].point].commit;
    };
    for (std::size_t i = 1; i < series.values.size(); ++i) {
      if (const auto& step = series.values[i].step; step && step->fraction > 0)
        series.values[i].reason = reason_for(series.id, revisions.checkout(), commit_of(i - 1), commit_of(i));
    }
  }
  // Limits and --fail-on are about the last commit, so another must not stand in for it.
  const CheckChoices& checks = request.revisions.compare.checks;
  const bool judges = checks.limits_file || checks.fail_on != FailOn{.slower = false};
  if (stopped != 0 || (judges && !document.history->points.back().fault.empty()))
    document.warnings.push_back(unfinished_warning());
  return revisions.finish(document, stopped);
}

}  // namespace benchrun::runner
