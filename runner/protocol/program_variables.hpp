#pragma once

// A program's arguments are the user's, so the host speaks to it through its environment.
namespace benchrun::runner {

inline constexpr const char* worker_variable = "BENCHRUN_WORKER";            // read by <benchrun/program.h>
inline constexpr const char* descriptors_variable = "BENCHRUN_DESCRIPTORS";  // the socket and the shared file
inline constexpr const char* padding_variable = "BENCHRUN_PADDING";  // its length places the stack of main()

}  // namespace benchrun::runner
