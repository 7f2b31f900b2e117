#pragma once

#include "model/result.hpp"

namespace benchrun::runner {

// Why a row of a comparison is slower or faster. Times are nanoseconds of CPU time for one operation.

// A function's time is its own, with that of the system's libraries and the kernel where it calls them.
struct FunctionChange {
  std::string name;
  double change = not_a_number;  // as a fraction of the base's time, so that all add up to about the row's
  double base_ns = not_a_number;
  double new_ns = not_a_number;
  std::string file;  // with the line whose time moved most
  int line = 0;
  std::string callee;    // of the system, where much of the difference is
  std::string caller;    // the function through which most of the difference came
  bool inlined = false;  // into that caller
  std::string note;      // how the sides differ in having it
};

// Something else that was counted or timed for one operation.
struct MeasureChange {
  std::string name;
  std::string unit;
  double base = not_a_number;
  double candidate = not_a_number;
  bool moved = false;  // beyond its noise
};

// A box of a flame graph. Its times include those of the deeper nodes that follow it.
struct CallNode {
  std::string name;
  std::size_t depth = 0;
  double base_ns = 0;
  double new_ns = 0;
};

struct Explanation {
  std::string sentence;
  std::vector<FunctionChange> functions;  // the largest share of the difference first
  std::vector<MeasureChange> measures;
  std::vector<CallNode> calls;
  std::vector<std::string> missing;  // what could not be seen, and why
  std::uint64_t samples = 0;         // of both sides
  std::string why_omitted;           // if set, the row was left out, and the rest is empty
};

inline constexpr double default_threshold = 0.02;

// Layouts 0 to 3, 4 to 7 and so on are blocks. In each, every function starts once at each quarter of a
// cache line.
inline constexpr std::size_t layouts_per_block = 4;

inline constexpr std::array<const char*, 2> side_names{"base", "new"};

// Worst first.
enum class Verdict { failed, slower, unresolved, faster, same, skipped, unaffected };

inline bool is_change(Verdict verdict) { return verdict == Verdict::slower || verdict == Verdict::faster; }

std::string_view name_of(Verdict verdict);
std::optional<Verdict> verdict_named(std::string_view name);

// What one pair of processes gave. Ratios are natural logarithms of new over base time per operation.
struct PairReading {
  double base_score = not_a_number;  // in the row's unit
  double new_score = not_a_number;
  double median_log_ratio = not_a_number;  // of the median slice
  double total_log_ratio = not_a_number;   // of the totals
  std::optional<std::size_t> layout;       // none for the files as linked

  // Only a long pair has these: of the totals of the long slices that followed its short ones.
  double long_base_score = not_a_number;
  double long_log_ratio = not_a_number;
  double long_error = not_a_number;  // the standard error that the scatter of those slices gives

  std::optional<std::size_t> setup;  // that its forks are copies of; none if they had their own
};

// A place in the new side's sources, relative to the project.
struct CodePlace {
  std::string function;
  std::string file;
  int line = 0;
};

// For one operation.
struct MemoryUse {
  double allocations = 0;
  double bytes = 0;
  double growth = 0;  // the bytes that stay allocated

  bool operator==(const MemoryUse&) const = default;
};

struct MemoryComparison {
  MemoryUse base;
  MemoryUse candidate;
  double change = 0;  // the worst that is beyond noise and the threshold, as a fraction
  bool leaks = false;
  std::string finding;  // in words; empty if nothing has changed
  CodePlace place;      // that allocates
  std::optional<Acceptance> accepted;
};

struct Comparison {
  RunId id;                      // of the new side
  std::optional<RunId> base_id;  // where the base side has another name or other parameters
  std::string metric;            // empty for the primary score; else a member's or secondary metric's label
  std::string unit;
  double base_score = not_a_number;
  double new_score = not_a_number;

  Verdict verdict = Verdict::unresolved;
  // The fraction by which time per operation (or the metric's cost) grew: 0.01 is 1% slower.
  double change = not_a_number;
  std::array<double, 2> change_confidence{not_a_number, not_a_number};
  double threshold = default_threshold;  // a fraction
  std::string basis;                     // "totals", "long", "forks", "repetitions" or "exact"
  std::string note;         // which way an open row leans and what would settle it, or why it failed
  std::string failed_side;  // "base", "new" or "both"; empty unless the verdict is `failed`

  std::vector<PairReading> pairs;  // empty where none was run, as between result files
  std::vector<Warning> warnings;
  std::vector<AppliedLimit> limits;  // on the new side

  Better better = Better::lower;
  std::size_t layouts = 0;                // that were measured; 0 where that is not known
  double watched_seconds = not_a_number;  // that both forks of the longest pair ran

  double rounding = 0;  // the fraction by which a printed figure's digits may be off

  bool fails_alike = false;       // on both sides
  bool is_newly_skipped = false;  // by the new side alone
  bool is_set_aside = false;      // it cannot be checked, which is no doing of the change
  std::optional<Acceptance> accepted;
  std::optional<MemoryComparison> memory;
  std::shared_ptr<const Explanation> explanation;  // null unless one was asked for
};

inline bool new_side_failed(const Comparison& row) {
  return row.verdict == Verdict::failed && row.failed_side != "base";
}

// What bisect and history find.

struct Commit {
  std::string hash;
  std::string subject;
};

// The way from one commit to another.
struct CommitRange {
  std::vector<Commit> commits;
  bool leaves_branch = false;  // the second is older than the first: it is where that one's branch starts
  std::size_t merge = 0;       // the place of the commit that brings that branch back, if one does
};

// "1a2b3c4d Speed up the parser"
std::string to_text(const Commit& commit);

// As in a comparison's row: 0.01 is 1% slower.
struct Change {
  double fraction = not_a_number;
  std::array<double, 2> confidence{not_a_number, not_a_number};
};

// How one row changed from one commit to a later one.
struct RangeChange {
  Commit from;
  Commit to;
  RunId id;
  std::string metric;
  Change change;
  std::vector<Commit> untested;  // between the two, and so as likely to be the cause as `to`
  std::string reason;            // that a trailer gives for it
};

struct Bisection {
  std::vector<RangeChange> culprits;    // with no figure where the row starts to fail
  std::vector<RangeChange> gradual;     // what is left of a row's change beside its culprits
  std::vector<RangeChange> unresolved;  // ranges that may still hold a culprit
  std::vector<Commit> skipped;
  std::size_t builds = 0;
  std::vector<RangeChange> other_steps;  // slowdowns that were undone, and speed-ups

  std::string_view outcome() const {
    return !culprits.empty() ? "found" : !gradual.empty() ? "gradual" : "none";
  }
};

// A commit, or a stored run.
struct HistoryPoint {
  std::string label;
  Commit commit;            // empty for a stored run
  std::size_t commits = 1;  // since the point before
  std::string fault;        // why nothing was measured
};

struct HistoryValue {
  std::size_t point = 0;
  double score = not_a_number;  // if paired, on the scale of the first value
  Change change;                // against the first value
  std::string verdict;
  std::optional<Change> step;       // against the value before, where that is `slower` or `faster`
  std::optional<Change> open_step;  // the same, where it is `unresolved`
  std::string reason;               // that a trailer gives for the step
};

struct HistorySeries {
  RunId id;
  std::string metric;
  std::string unit;
  std::vector<HistoryValue> values;
};

struct History {
  bool paired = true;
  std::vector<HistoryPoint> points;  // oldest first
  std::vector<HistorySeries> series;
};

struct ComparisonSide {
  std::string source;  // as given: a plugin, a folder or a result file
  std::vector<PluginFacts> plugins;
  std::vector<LibraryFacts> libraries;  // all that its forks loaded
};

struct ChangedFunction {
  std::string name;
  std::string file;
  int line = 0;
  std::map<std::string, std::string> runs;  // that run it, as text, each with its benchmark's name
};

struct ChangedFunctions {
  std::vector<ChangedFunction> list;  // those that are run come first
  std::size_t unwatched = 0;          // runs, which may run any of them
};

struct ComparisonDocument {
  bool paired = true;  // false when result files were compared
  ComparisonSide base_side;
  ComparisonSide new_side;
  std::vector<Comparison> comparisons;  // worst first
  std::vector<RunId> added;
  std::vector<RunId> removed;
  std::vector<Warning> warnings;  // about the comparison as a whole
  std::shared_ptr<const InvocationFacts> invocation;
  std::vector<Result> added_results;  // what the added runs gave on their own
  Criteria criteria;
  std::optional<Bisection> bisection;  // of the commits between the sides
  std::optional<History> history;
  std::optional<ChangedFunctions> changed;        // where rows were watched
  bool is_gate = false;                           // so it is laid out for the reviewer of a change
  std::optional<std::set<std::string>> declared;  // all names, selected or not, where known; not saved
};

// Whether a row is that of this run, or of a figure that it prints.
inline bool is_row_of(const RunId& run, const RunId& row) {
  return row == run || (row.params == run.params && row.name.starts_with(run.name + ": "));
}

// Equal for the same row of two comparisons.
inline std::string row_key_of(const Comparison& row) { return key_of(row.id) + '\0' + row.metric; }

// By verdict, then by the largest change.
void sort_worst_first(std::vector<Comparison>& comparisons);

// As in JMH's files, a run is only its rows. What concerns them all is said on each, or on the first.
using RunDocument = std::vector<Result>;

// All that a command found. Reports and the exit status are made from nothing else.
using ResultDocument = std::variant<RunDocument, ComparisonDocument>;

inline bool has_rows(const ResultDocument& document) {
  if (const auto* results = std::get_if<RunDocument>(&document)) return !results->empty();
  const auto& comparison = std::get<ComparisonDocument>(document);
  return !comparison.comparisons.empty() || !comparison.added_results.empty();
}

}  // namespace benchrun::runner
