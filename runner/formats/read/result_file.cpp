#include "formats/read/result_file.hpp"

#include "formats/read/hyperfine.hpp"
#include "formats/read/parts.hpp"
#include "model/bounds.hpp"

namespace benchrun::runner {
namespace {

ResultFile read_document(const NextPiece& next) {
  std::vector<Result> results;
  std::optional<ComparisonDocument> comparison;
  const auto add_result = [&results](const Field& entry) {
    check_run_count(results.size() + 1);
    results.push_back(read_entry(entry));
  };
  read_json(next, add_result, [&](const Field& root) {
    if (root["comparisons"] || root["formatVersion"]) {
      comparison = read_comparison_report(root);
    } else if (root["primaryMetric"]) {
      add_result(root);  // PowerShell and jq unwrap a list of one
    } else if (root["benchmarks"]) {
      results = read_gbench(root);
    } else if (root["results"]) {
      results = read_hyperfine(root);
    } else {
      throw BadDocument("it is JSON, but neither a list of results nor a comparison");
    }
  });
  if (comparison) return std::move(*comparison);
  return results;
}

}  // namespace

ResultFile read_result_file(const std::string& path) {
  ResultFile file;
  read_text(path, bounds::result_file_bytes, [&file](const NextPiece& next) { file = read_document(next); });
  return file;
}

}  // namespace benchrun::runner
