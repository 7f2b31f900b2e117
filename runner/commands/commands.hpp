#pragma once

#include <string_view>

#include "options/options.hpp"

// Each command returns the exit status, or throws InputError.
namespace benchrun::runner {

namespace exit_status {
inline constexpr int ok = 0;
inline constexpr int failed = 1;
inline constexpr int bad_input = 2;
inline constexpr int regression = 3;
inline constexpr int signalled = 128;
}  // namespace exit_status

int run_command(const Options& options);
int list_command(const Options& options);
int compare_command(const Options& options);
int report_command(const Options& options);
int limits_command(const Options& options);

}  // namespace benchrun::runner
