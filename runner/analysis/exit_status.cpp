#include "analysis/checks.hpp"

#include "analysis/warnings.hpp"
#include "verdict/judge.hpp"

namespace benchrun::runner {
namespace {

class Findings {
 public:
  void add(int code) { codes_.insert(code); }

  void add(int code, const std::string& reason) {
    add(code);
    if (said_.insert(reason).second) reasons_.push_back(reason);
  }

  void add_warnings(const std::vector<Warning>& warnings, const RunId* row, const Criteria& criteria) {
    for (const Warning& warning : warnings) {
      if (warning.id == warning_id::limit_exceeded) {
        add(exit_status::regression,
            fmt::format("limit exceeded: {}{}", row != nullptr ? to_text(*row) + ": " : "",
                        first_line_of(warning.message)));
      } else if (warning.id == warning_id::unfinished) {
        unfinished_ = true;
      } else if (warning.id == warning_id::limit_unmatched || warning.id == warning_id::metric_unmatched ||
                 warning.id == warning_id::shard_problem || warning.id == warning_id::accept_unmatched ||
                 warning.id == warning_id::figure_unmatched) {
        add(exit_status::bad_input, first_line_of(warning.message));
      } else if (warning.id == warning_id::little_time) {
        if (criteria.fail_on.slower) add(exit_status::ok, first_line_of(warning.message));
      } else if (criteria.strict && warning.id != warning_id::placement &&
                 warning.id != warning_id::weaker_check) {
        add(exit_status::failed, "there are warnings, and --strict makes them fail the run");
      }
    }
  }

  // A limit may pass over some of its rows, but not all.
  void add_limits(const std::vector<AppliedLimit>& limits) {
    for (const AppliedLimit& limit : limits) {
      std::string& mismatch = mismatches_.try_emplace(limit.place, limit.mismatch).first->second;
      if (limit.mismatch.empty()) mismatch.clear();
    }
  }

  void add_failure(const Criteria& criteria) {
    add(exit_status::failed);
    stopped_by_failure_ = stopped_by_failure_ || criteria.fail_on_error;
  }

  void add_result(const Result& result, const Criteria& criteria) {
    if (result.failure) add_failure(criteria);
    add_warnings(result.warnings, &result.id, criteria);
    add_limits(result.limits);
  }

  void add_unchecked(const Comparison& row) {
    constexpr std::size_t most_named = 5;
    if (++unchecked_ > most_named) return;
    add(exit_status::ok, fmt::format("not checked: {}{}{}: {}", to_text(row.id),
                                     row.metric.empty() ? "" : " ", row.metric, row.note));
  }

  ExitStatus status() && {
    if (unchecked_ > 1) add(exit_status::ok, fmt::format("{} rows were not checked", unchecked_));
    for (const auto& [place, mismatch] : mismatches_) {
      if (!mismatch.empty())
        add(exit_status::bad_input, fmt::format("{}: the limit matches nothing: {}", place, mismatch));
    }
    if (unfinished_ && !stopped_by_failure_) add(exit_status::bad_input, "the results are unfinished");
    for (const int code : {exit_status::bad_input, exit_status::failed, exit_status::regression}) {
      if (codes_.contains(code)) return {code, std::move(reasons_)};
    }
    // Last, so that it does not hide a regression that was found.
    return unchecked_ > 0 ? ExitStatus{exit_status::bad_input, std::move(reasons_)} : ExitStatus();
  }

 private:
  std::set<int> codes_;
  std::vector<std::string> reasons_;
  std::set<std::string> said_;
  std::map<std::string, std::string> mismatches_;  // by the limit's place
  std::size_t unchecked_ = 0;
  bool unfinished_ = false;
  bool stopped_by_failure_ = false;
};

bool is_of_commands(const ComparisonDocument& document) {
  return std::ranges::any_of(document.new_side.plugins, is_command);
}

void add_document(Findings& findings, const RunDocument& results) {
  for (const Result& result : results) findings.add_result(result, result.criteria);
}

void add_document(Findings& findings, const ComparisonDocument& document) {
  const Criteria& criteria = document.criteria;
  findings.add_warnings(document.warnings, nullptr, criteria);
  if (criteria.fail_on.removed && !document.removed.empty()) findings.add(exit_status::regression);
  for (const Result& result : document.added_results) {
    findings.add_result(result, criteria);
    if (!result.failure) continue;
    findings.add(exit_status::failed,
                 fmt::format("{} is new, and failed: {}", to_text(result.id), result.failure->message));
  }
  const bool is_shard = document.invocation && document.invocation->shard;
  const bool is_nothing_left =
      !is_shard && std::ranges::all_of(document.comparisons, [](const Comparison& row) {
        return row.is_set_aside || row.verdict == Verdict::skipped;
      });
  for (const Comparison& row : document.comparisons) {
    const bool is_excused = row.is_set_aside && !criteria.strict && !is_nothing_left;
    // A broken base must not block its own fix.
    if (new_side_failed(row) && !is_excused) findings.add_failure(criteria);
    if (is_regression(row, criteria.fail_on)) findings.add(exit_status::regression);
    const bool lacks_memory = criteria.fail_on.memory && !row.memory && row.metric.empty() &&
                              !row.pairs.empty() && !is_of_commands(document);
    if ((criteria.fail_on.slower && is_unchecked(row) && !is_within_acceptance(row)) || lacks_memory ||
        (row.is_set_aside && !is_excused && row.verdict != Verdict::failed))
      findings.add_unchecked(row);
    findings.add_warnings(row.warnings, &row.id, criteria);
    findings.add_limits(row.limits);
  }
}

}  // namespace

bool is_within_acceptance(const Comparison& row) {
  return row.accepted &&
         (row.verdict == Verdict::unresolved ? row.change_confidence[1] : row.change) <= row.accepted->bound;
}

bool is_regression(const Comparison& row, const FailOn& fail_on) {
  const bool is_worse = (row.verdict == Verdict::slower &&
                         (fail_on.slower || (fail_on.memory && row.metric == command_metric::peak_memory))) ||
                        (row.verdict == Verdict::unresolved && fail_on.unresolved && !row.is_set_aside);
  return (is_worse && !is_within_acceptance(row)) || (fail_on.skipped && row.is_newly_skipped) ||
         (fail_on.memory && row.memory &&
          row.memory->change > row.memory->accepted.value_or(Acceptance()).bound);
}

ExitStatus exit_status_of(const ResultDocument& document) {
  Findings findings;
  std::visit([&findings](const auto& content) { add_document(findings, content); }, document);
  return std::move(findings).status();
}

}  // namespace benchrun::runner
