#include "formats/formats.hpp"
#include "formats/json/fields.hpp"
#include "model/bounds.hpp"

namespace benchrun::runner {

ResultDocument read_result_file(const std::string& path) {
  ResultDocument document;
  const auto add_result = [&document](const Field& entry) {
    auto& results = std::get<RunDocument>(document);
    check_run_count(results.size() + 1);
    results.push_back(value_of<Result>(entry));
  };
  const auto read_object = [&](const Field& root) {
    if (root["comparisons"] || root["formatVersion"]) {
      document = value_of<ComparisonDocument>(root);
    } else if (root["primaryMetric"]) {
      add_result(root);  // PowerShell and jq unwrap a list of one
    } else if (root["benchmarks"]) {
      document = read_gbench(root);
    } else if (root["results"]) {
      document = read_hyperfine(root);
    } else {
      throw BadDocument(not_results);
    }
  };
  read_text(path, bounds::result_file_bytes,
            [&](const NextPiece& next) { read_json(next, add_result, read_object); });
  return document;
}

}  // namespace benchrun::runner
