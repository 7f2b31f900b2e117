#pragma once

#include <string>

// What the user asked to be checked. Documents record it, so that their exit status follows from them alone.
namespace benchrun::runner {

struct FailOn {
  bool slower = true;
  bool unresolved = false;
  bool removed = false;

  bool operator==(const FailOn&) const = default;
};

struct Criteria {
  bool strict = false;
  bool fail_on_error = false;
  FailOn fail_on;  // only a comparison uses it

  bool operator==(const Criteria&) const = default;
};

// A line of a limits file, on a row that it selects.
struct AppliedLimit {
  std::string place;   // "limits.txt:12"
  std::string metric;  // empty for the score
  bool is_upper = true;
  double bound = 0;
  std::string unit;
  std::string mismatch;  // why it cannot bound this row; empty if it does
};

}  // namespace benchrun::runner
