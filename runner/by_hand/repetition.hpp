#pragma once

#include "base/standard.hpp"

// A Google Benchmark program that was started by hand keeps its flags and reporters, and asks the runner for
// each repetition. The program's side is benchmark/detail/repetition.h. Built programs depend on the words of
// the request and of the reply, so both only grow.
namespace benchrun::runner {

inline constexpr std::string_view gbench_repetition_option = "--google-benchmark-repetition";

// Measures one fork, as the NAME=VALUE words say, and writes the reply to standard output.
int measure_gbench_repetition(const std::vector<std::string>& words);

}  // namespace benchrun::runner
