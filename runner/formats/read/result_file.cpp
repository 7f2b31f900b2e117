#include "formats/read/result_file.hpp"

#include <istream>

#include "formats/read/input_text.hpp"
#include "formats/read/parts.hpp"
#include "model/bounds.hpp"

namespace benchrun::runner {
namespace {

ResultFile read_document(std::istream& in) {
  std::vector<Result> results;
  std::optional<ComparisonDocument> comparison;
  const auto add_result = [&results](const Field& entry) {
    check_run_count(results.size() + 1);
    results.push_back(read_entry(entry));
  };
  read_json(in, add_result, [&](const Field& root) {
    if (root["comparisons"] || root["formatVersion"]) {
      comparison = read_comparison_report(root);
    } else if (root["primaryMetric"]) {
      add_result(root);  // PowerShell and jq unwrap a list of one
    } else if (root["benchmarks"]) {
      throw BadDocument("it is Google Benchmark's JSON; only benchrun's and JMH's (-rf json) can be read");
    } else {
      throw BadDocument("it is JSON, but neither a list of results nor a comparison");
    }
  });
  if (comparison) return std::move(*comparison);
  return results;
}

}  // namespace

ResultFile read_result_file(const std::string& path) {
  InputText text(path, bounds::result_file_bytes);
  if (text.sgetc() == EOF) refuse_file(path, "it is empty");
  std::istream in(&text);
  try {
    return read_document(in);
  } catch (const BadDocument& error) {
    refuse_file(path, error.what());
  } catch (const std::bad_alloc&) {
    refuse_file(path, "there is not enough memory for it");
  }
}

}  // namespace benchrun::runner
