#pragma once

#include "model/identity.hpp"

// Google Benchmark writes a benchmark's arguments into its name. Here they are read back, to act as
// parameters. The name is all that result files have, so it is all that is asked.
namespace benchrun::runner {

struct NameParts {
  std::string family;     // the name without its arguments
  NamedValues arguments;  // in the order of the name
};

// "BM_Copy/8/align:4/real_time/threads:2" gives "BM_Copy/real_time", and arg0=8, align=4 and threads=2.
NameParts name_parts(std::string_view name);

// The run with its family's name, and its arguments among its parameters. A "threads:N" that only repeats the
// run's number of threads is dropped. For grouping and matching: it is no identity.
RunId in_family(const RunId& id);

// The same, for matching with `other`: if the two have as many arguments, but none of one name, it takes the
// other's names for them.
RunId in_family_like(const RunId& id, const RunId& other);

}  // namespace benchrun::runner
