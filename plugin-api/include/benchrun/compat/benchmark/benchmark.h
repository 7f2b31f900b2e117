// Google Benchmark's API on top of benchrun's C ABI: sources written for that library compile into plugins.
// C++11, with or without exceptions and RTTI. docs/google-benchmark.md lists what differs.
#pragma once

// Existing sources rely on getting these through this header.
#include <stdint.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <iosfwd>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "detail/barriers.h"
#include "detail/macros.h"
#include "detail/program.h"
#include "detail/unsupported.h"
