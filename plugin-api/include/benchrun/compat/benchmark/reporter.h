// The reporters of a program that is started by hand. Scripts parse their output, so it follows Google
// Benchmark's to the column.
#pragma once

#include <cassert>
#include <iostream>
#include <set>

#include "detail/console_reporter.h"
#include "detail/csv_reporter.h"
#include "detail/json_reporter.h"
