#include "analysis/history.hpp"

#include <fmt/format.h>

#include <chrono>
#include <memory>

#include "analysis/warning_ids.hpp"
#include "commands/building.hpp"
#include "commands/commands.hpp"
#include "commands/conclusion.hpp"
#include "commands/revisions.hpp"

namespace benchrun::runner {
namespace {

class HistoryRun {
 public:
  explicit HistoryRun(Revisions& revisions) : revisions_(revisions) {}

  // The first commit that builds becomes the reference.
  void add(const Commit& commit, std::size_t commits_since) {
    history_.points.push_back({to_text(commit), commit, commits_since + std::exchange(passed_over_, 0)});
    try {
      measure(std::make_shared<Side>(revisions_.build_with_benchmarks(commit)));
    } catch (const InputError& error) {
      last_error_ = error.what();
      HistoryPoint& point = history_.points.back();
      point.fault = last_error_.substr(0, last_error_.find('\n'));
      if (point.fault.ends_with(':')) point.fault.pop_back();
      passed_over_ = point.commits;
      revisions_.log().line("# Passing over " + point.fault, Log::Tone::bad);
    }
  }

  const std::string& last_error() const { return last_error_; }

  // The last comparison with the reference, and the way there.
  ComparisonDocument document() const {
    ComparisonDocument document = last_;
    document.history = history_;
    return document;
  }

 private:
  // Gives unresolved rows more time, once.
  std::vector<Comparison> settled(const Side& base, const Side& candidate, std::vector<Comparison> rows) {
    std::vector<Comparison> open = rows;
    std::erase_if(open, [](const Comparison& row) { return row.verdict != Verdict::unresolved; });
    if (!open.empty()) replace_rows(rows, revisions_.compare_rows(base, candidate, open, 4));
    return rows;
  }

  void measure(const std::shared_ptr<Side>& side) {
    const std::size_t point = history_.points.size() - 1;
    if (!reference_) {
      reference_ = previous_ = side;
      reference_point_ = point;
      return;
    }
    ComparisonDocument document;
    revisions_.compare(*reference_, *side, document);
    document.comparisons = settled(*reference_, *side, document.comparisons);
    last_ = std::move(document);
    const std::vector<Comparison>& rows = last_.comparisons;
    add_values(history_, reference_point_, point, rows);
    // Two intervals against the reference are too wide to tell a step, so it is measured directly.
    if (previous_ == reference_) {
      add_steps(history_, rows);
    } else if (const std::vector<Comparison> possible = possible_steps(history_, rows); !possible.empty()) {
      add_steps(history_, settled(*previous_, *side, revisions_.compare_rows(*previous_, *side, possible)));
    }
    previous_ = side;
  }

  Revisions& revisions_;
  History history_;
  std::shared_ptr<Side> reference_, previous_;
  std::size_t reference_point_ = 0;
  std::size_t passed_over_ = 0;
  ComparisonDocument last_;
  std::string last_error_;
};

int history(const HistoryRequest& request) {
  Revisions revisions(request.revisions);
  const std::vector<Commit> commits = revisions.checkout().range(request.range);
  const std::vector<std::size_t> chosen = even_selection(commits.size(), request.commits);
  Log& log = revisions.log();

  HistoryRun run(revisions);
  const auto measure_all = [&] {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      const double left = spent.count() * static_cast<double>(chosen.size() - i) / static_cast<double>(i);
      log.line(fmt::format("# Commit {} of {}{}: {}", i + 1, chosen.size(),
                           i < 2 ? "" : fmt::format(", about {} left", duration_text(left)),
                           to_text(commits[chosen[i]])));
      run.add(commits[chosen[i]], i == 0 ? 1 : chosen[i] - chosen[i - 1]);
    }
  };
  const int stopped = until_interrupted(measure_all, log);
  ComparisonDocument document = run.document();
  if (stopped == 0 && document.history->series.empty()) {
    throw InputError("no two commits of the range have a benchmark that could be compared" +
                     (run.last_error().empty() ? "" : "\n" + run.last_error()));
  }
  // Limits and --fail-on are about the last commit, so another must not stand in for it.
  const CheckChoices& checks = request.revisions.compare.checks;
  const bool judges = checks.limits_file || checks.fail_on != FailOn{.slower = false};
  if (stopped != 0 || (judges && !document.history->points.back().fault.empty()))
    document.warnings.push_back(unfinished_warning());
  return revisions.finish(document, stopped);
}

}  // namespace

int execute(const HistoryRequest& request) {
  return with_long_errors([&request] { return history(request); });
}

}  // namespace benchrun::runner
