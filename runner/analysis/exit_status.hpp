#pragma once

#include "model/comparison.hpp"

namespace benchrun::runner {

namespace exit_status {
inline constexpr int ok = 0;
inline constexpr int failed = 1;
inline constexpr int bad_input = 2;
inline constexpr int regression = 3;
inline constexpr int signalled = 128;
}  // namespace exit_status

struct ExitStatus {
  int code = exit_status::ok;
  std::vector<std::string> reasons;  // those that the table does not make plain
};

// Whatever was to be checked, and was not, gives 2.
ExitStatus exit_status_of(const ResultDocument& document);

// Whether a trailer allows all that the row's change could be.
bool is_within_acceptance(const Comparison& row);

// Whether the row itself leads to the status of a regression. Its limits may do so too.
bool is_regression(const Comparison& row, const FailOn& fail_on);

}  // namespace benchrun::runner
