// More kinds of result file. They have targets of their own, so that each gets its share of the mutations.
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

constexpr const char* gbench_today = R"({"context": {"json_schema_version": 1, "library_version": "v1.9.1",
 "executable": "./b", "num_cpus": 2, "caches": [{"type": "Data", "level": 1, "size": 32768, "num_sharing": 1}]},
"benchmarks": [
{"name": "a/8/threads:2", "family_index": 0, "per_family_instance_index": 0, "run_name": "a/8/threads:2",
 "run_type": "iteration", "repetition_index": 0, "threads": 2, "real_time": 2, "cpu_time": 3, "time_unit": "us",
 "items_per_second": 4, "items": 5, "label": "x"},
{"name": "a/8/threads:2", "family_index": 0, "per_family_instance_index": 0, "run_name": "a/8/threads:2",
 "repetition_index": 1, "threads": 2, "real_time": 2.5, "time_unit": "ms", "hits": Infinity},
{"name": "a_BigO", "run_name": "a", "aggregate_name": "BigO", "big_o": "N", "real_coefficient": 1},
{"name": "b", "run_name": "b", "error_occurred": true, "error_message": "no"},
{"name": "c/iterations:3", "run_name": "c/iterations:3", "skipped": true, "skip_message": "no"}]})";

constexpr const char* gbench_aggregates = R"({"context": {}, "benchmarks": [
{"name": "b_mean", "run_name": "b", "run_type": "aggregate", "aggregate_name": "mean", "iterations": 5, "real_time": 9},
{"name": "b_stddev", "run_name": "b", "aggregate_name": "stddev", "real_time": 1, "bytes_per_second": 2}]})";

constexpr const char* gbench_old = R"({"context": {"date": "2017-01-01 10:00:00"}, "benchmarks": [
{"name": "a/threads:4", "real_time": 2, "threads": 7}, {"name": "a/threads:4", "real_time": 3},
{"name": "a/threads:4_mean", "real_time": 2.5}, {"name": "a/threads:4_stddev", "real_time": 0.5}]})";

constexpr const char* hyperfine = R"({"results": [
{"command": "gzip -1 a", "mean": 0.02, "user": 0.01, "system": 0.001, "times": [0.01, 0.02, 0.03],
 "exit_codes": [0, 1, null], "memory_usage_byte": [4096, 8192, 4096], "parameters": {"level": "1"}},
{"command": "", "mean": 0, "stddev": null}, {"command": "", "mean": 1.5}]})";

std::string comparison(const std::string& in_document, const std::string& in_row = "") {
  return R"({"formatVersion": 1, )" + in_document + R"("comparisons": [{"benchmark": "a", "mode": "avgt", )" +
         in_row +
         R"("verdict": "slower", "change": 0.1, "changeConfidence": [0.09, 0.11], "scoreUnit": "ns/op",
 "baseScore": 10, "newScore": 11, "threshold": 0.02}]})";
}

constexpr const char* bisection = R"("outcome": "found", "builds": 4, "skippedCommits": [{"commit": "c3"}],
"culprits": [{"commit": "1234567890ab", "subject": "Change", "since": "a1", "benchmark": "a", "mode": "avgt",
 "change": 0.1, "changeConfidence": [0.09, 0.11], "untested": [{"commit": "c3", "subject": "Break"}]}],
"gradual": [{"commit": "d4", "since": "a1", "benchmark": "a", "mode": "avgt", "metric": "m", "change": 0.03}],
"unresolvedRanges": [{"commit": "e5", "since": "d4", "benchmark": "b", "params": {"n": "1"}, "mode": "thrpt"}],
)";

constexpr const char* history = R"("history": {"points": [{"commit": "a1", "subject": "First", "commits": 1},
 {"commit": "b2", "commits": 3, "fault": "no build"}, {"commit": "1234567890ab", "subject": "Last", "commits": 2}],
"series": [{"benchmark": "a", "mode": "avgt", "scoreUnit": "ns/op", "values": [{"point": 0, "score": 10, "change": 0},
 {"point": 2, "score": 11, "verdict": "slower", "change": 0.1, "changeConfidence": [0.09, 0.11],
  "step": {"change": 0.1, "changeConfidence": [0.09, 0.11]}}]},
 {"benchmark": "b", "mode": "thrpt", "metric": "m", "values": [{"point": 1, "unresolvedStep": {"change": -0.1}}]}]},
)";

constexpr const char* explanation = R"("explanation": {"sentence": "f takes longer", "samples": 900,
"functions": [{"name": "f", "change": 0.1, "baseNs": 4, "newNs": 5, "file": "a/f.c", "line": 7, "callee": "memcpy",
 "caller": "g", "inlined": true, "note": "new"}],
"measures": [{"name": "page faults", "unit": "#", "base": 0, "new": 2, "moved": true}], "missing": ["no symbols"],
"calls": [{"name": "g", "depth": 0, "baseNs": 10, "newNs": 11}, {"name": "f", "depth": 1, "baseNs": 4, "newNs": 5},
 {"name": "h", "depth": 2, "baseNs": 1, "newNs": 0}, {"name": "i", "depth": 1, "baseNs": 2, "newNs": 2}]},
)";

}  // namespace

Target gbench_files() {
  return {"gbench",
          check_result_file,
          {gbench_today, gbench_aggregates, gbench_old},
          json_words({"NaN", "-Infinity", "2147483647", R"("mean")", R"("median")", R"("a_stddev")",
                      R"("v1.8.5")", R"("benchrun 1")", R"("/threads:")"})};
}

Target hyperfine_files() {
  return {"hyperfine", check_result_file, {hyperfine}, json_words({"1e29", "1", "256"})};
}

Target commit_documents() {
  return {"commits",
          check_result_file,
          {comparison(bisection), comparison(history)},
          json_words({"1", "2", "-0.999"})};
}

Target explanations() {
  return {"explanations",
          check_result_file,
          {comparison("", explanation), comparison("", R"("notExplained": "no time", )")},
          json_words({"1", "2", R"("<script>")"})};
}

}  // namespace benchrun::runner::fuzz
