#pragma once

#include <cstdint>

// Between the host and a starter, over the socket that is the starter's standard input.
namespace benchrun::runner::starter {

enum class Sink : std::uint8_t {
  file,  // the one that the request names for standard output; /dev/null for standard error
  pipe,  // which the starter empties
  kept,  // its end comes back in the reply
  shown  // the starter's own standard error
};

// Followed by strings that each end in a zero: the program, the folder, the input, the output, the arguments
// and the variables.
struct Request {
  std::int64_t timeout_ns = 0;
  std::uint64_t string_bytes = 0;
  std::uint32_t arguments = 0;
  std::uint32_t variables = 0;
  Sink output = Sink::file;
  Sink errors = Sink::kept;
  bool ends_strays = true;  // otherwise they live as long as the starter
  bool sends_kept = false;  // all that is kept follows the reply, unless it is more than `most_sent`
};

inline constexpr std::int64_t most_sent = 1 << 20;

enum class Ending : std::uint8_t {
  ended,
  timed_out,
  wanted_terminal,
  no_process,
  no_folder,
  no_input,
  no_output,
  no_program
};

// Of the process and all its descendants.
struct Usage {
  std::int64_t user_ns = 0, system_ns = 0;
  std::int64_t peak_kib = 0;  // of the largest
  std::int64_t minor_faults = 0, major_faults = 0, waits = 0, preemptions = 0;
};

struct Reply {
  Ending ending = Ending::ended;
  int status = 0;  // a wait status if it ended; errno if it never started
  int strays = 0;  // processes that outlived it, and were ended
  std::int64_t wall_ns = 0;
  Usage usage;
  std::int64_t kept_bytes = 0;  // all that was written to what is kept
  std::uint32_t tail_bytes = 0;
  char tail[4096] = {};
};

}  // namespace benchrun::runner::starter
