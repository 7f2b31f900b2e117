#pragma once

#include <memory>
#include <string>
#include <vector>

#include "options/requests.hpp"
#include "plan/plan.hpp"

// Catalogs and requests without a plugin or a shell.
namespace benchrun::runner {

inline std::vector<Listed> suite_of(std::vector<BenchmarkInfo> benchmarks, const std::string& path = "x.so",
                                    double listing_ns = 0) {
  return all_benchmarks({std::make_shared<const Catalog>(
      Catalog{.plugin = {.path = path}, .benchmarks = std::move(benchmarks), .listing_ns = listing_ns})});
}

inline RunRequest run_request(std::vector<std::string> words) {
  words.insert(words.begin(), "x.so");
  return std::get<RunRequest>(parse_request(words));
}

inline CompareRequest compare_request(std::vector<std::string> words) {
  words.insert(words.begin(), {"compare", "base.so", "new.so"});
  return std::get<CompareRequest>(parse_request(words));
}

}  // namespace benchrun::runner
