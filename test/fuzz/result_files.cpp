// A file is refused, or is fit for all that report, compare and limits do with it.
#include <algorithm>
#include <utility>

#include "../unit/formats/random_results.hpp"
#include "analysis/checks.hpp"
#include "analysis/scores.hpp"
#include "analysis/unpaired.hpp"
#include "base/text.hpp"
#include "formats/formats.hpp"
#include "formats/read/json_input.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

using Results = std::vector<Result>;

void require_sound(const Format& format, const std::string& text) {
  const std::string name(format.name);
  require(valid_utf8(text) == text, name + " is valid UTF-8");
  if (name == "text") require(text.find('\x1b') == std::string::npos, "a file cannot steer the terminal");
  if (name == "gbench" && !text.empty()) {
    std::string_view rest = text;
    const FieldReader ignore = [](const Field&) {};
    read_json([&rest] { return std::exchange(rest, {}); }, ignore, ignore);
  }
}

void require_every_format(const ResultDocument& file) {
  for (const Format& format : all_formats()) require_sound(format, rendered(format, file));
  const std::string json = as_json(file);
  require(as_json(read_result_file(file_holding(json))) == json, "what is written reads back");
}

void use(Results results) {
  std::for_each(results.begin(), results.end(), recompute_primary);
  results = merge_results({{"file", results}});
  require_every_format(results);
  if (results.empty()) return;
  require_every_format(
      ComparisonDocument{.comparisons = {compare_results(results.front(), results.back(), "", 0.02, 0.01)}});
  if (const auto limits = suggest_limits(results, 0.25); !limits.empty()) require_limits_read_back(limits);
}

void use(const ComparisonDocument& report) {
  require_every_format(report);
  require_every_format(merge_comparisons({{"file", report}}));
}

// As JMH writes them, with figures that are ordinary enough to reach a verdict.
constexpr std::string_view from_jmh = R"([
{"benchmark": "a.B.c", "mode": "thrpt", "threads": 2, "forks": 3, "params": {"size": "10"},
 "primaryMetric": {"score": 20, "scoreUnit": "ops/ms", "rawData": [[9, 11], [19, 21], [29, 31]]},
 "secondaryMetrics": {"gc.alloc.rate.norm": {"score": 8, "scoreUnit": "B/op", "rawData": [[8], [8], [8]]}}},
{"benchmark": "a.B.c", "mode": "thrpt", "threads": 2, "forks": 3, "params": {"size": "20"},
 "primaryMetric": {"score": 2e4, "scoreUnit": "ops/s", "rawData": [[19000], [21000], [20500]]}}])";
constexpr std::string_view sampled = R"(
{"benchmark": "d", "mode": "sample",
 "primaryMetric": {"score": 2, "scoreUnit": "us/op", "rawDataHistogram": [[[[1.5, 3], [4, 1]], [[2, 9]]]]},
 "secondaryMetrics": {"p0.99": {"score": 4, "scoreUnit": "us/op", "rawData": [[4, 2]]}}})";

constexpr std::string_view from_gbench =
    R"({"context": {"num_cpus": 2, "caches": [{"level": 1}]}, "benchmarks": [
{"name": "a/threads:2", "real_time": 2, "cpu_time": 3, "time_unit": "us", "bytes_per_second": 4, "hits": NaN},
{"name": "b_mean", "run_name": "b", "run_type": "aggregate", "aggregate_name": "mean", "iterations": 5, "real_time": 9},
{"name": "b_stddev", "run_name": "b", "aggregate_name": "stddev", "real_time": 1}]})";

std::vector<std::string> result_seeds() {
  std::vector<std::string> files{std::string(from_gbench), std::string(from_jmh), std::string(sampled),
                                 as_windows_text(sampled)};
  for (std::uint64_t seed = 0; files.size() < 13; ++seed) {
    RandomResults random(seed);
    std::string file = as_json(random.file());
    if (file.size() > 500 && file.size() < 5000) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace

bool check_result_file(std::string_view bytes) {
  const std::string path = file_holding(bytes);
  const auto file = unless_refused(path, [&] { return read_result_file(path); });
  if (file) std::visit([](const auto& content) { use(content); }, *file);
  return file.has_value();
}

std::vector<std::string> json_words(const std::vector<std::string>& more) {
  std::vector<std::string> words{"null",
                                 "true",
                                 "-1",
                                 "0",
                                 "0.5",
                                 "4097",
                                 "1.7e308",
                                 "5e-324",
                                 "1e999",
                                 "9007199254740992",
                                 "18446744073709551615",
                                 "[]",
                                 "[[]]",
                                 "{}",
                                 R"("")",
                                 R"("NaN")",
                                 R"("+INF")",
                                 R"("sample")",
                                 R"("ops/s")",
                                 R"("B/s")",
                                 R"("\u0000")",
                                 R"("\u001b\n")",
                                 R"("\ud800")",
                                 R"("#\u00a0")",
                                 "\"\xff\""};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Target result_files() { return {"results", check_result_file, result_seeds(), json_words()}; }

}  // namespace benchrun::runner::fuzz
