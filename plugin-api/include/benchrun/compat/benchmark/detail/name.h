// A benchmark's name, in its parts.
#pragma once

#include <initializer_list>
#include <string>

namespace benchmark {

struct BenchmarkName {
  std::string function_name;
  std::string args;
  std::string min_time;
  std::string min_warmup_time;
  std::string iterations;
  std::string repetitions;
  std::string time_type;
  std::string threads;

  std::string str() const {
    std::string whole = function_name;
    for (const std::string* part :
         {&args, &min_time, &min_warmup_time, &iterations, &repetitions, &time_type, &threads}) {
      if (!whole.empty() && !part->empty()) whole += '/';
      whole += *part;
    }
    return whole;
  }
};

}  // namespace benchmark
