#pragma once

#include "model/measurement.hpp"
#include "model/run.hpp"
#include "os/clock.hpp"

// The host and the worker come from one build, so these are not a public format.
namespace benchrun::runner {

// What a worker is started with.
struct ForkRequest {
  std::string plugin_path;
  std::vector<std::string> args;
  std::vector<std::string>
      preload;  // the loader only warns about one that it cannot load, so the worker checks
  std::int64_t load_timeout_ns = 0;
  std::optional<TrialSpec> trial;  // absent to list the plugin, and in a shared original
  std::vector<TrialSpec> warm_first;
  std::vector<TrialSpec> mixed_paths;
  ScopeOverrides scopes;
  std::vector<int> cpus;  // empty leaves the affinity alone
  std::vector<ProfilerChoice> profilers;
  std::uint64_t seed = 0;             // for the benchmark, and for the places of the stack and the heap
  std::uint64_t mapping_seed = 0;     // for the place of the plugin, in a directed fork
  bool directed = false;              // the host sends each window, instead of the settings deciding them
  bool report_at_once = false;        // otherwise readings are held back, so that the host sleeps
  bool runs_many = false;             // for -f 0: requests follow on the socket, until one has no trial
  bool is_in_layout = false;          // its code lies on other pages than the other side's
  bool is_original = false;           // after its setup it waits, to be copied into forks
  bool shares_pages = false;          // a copy leaves its original's large blocks shared until it writes
  std::string folder;                 // for the temporary files of a shared original's copy
  std::vector<std::string> emulator;  // the command that runs the fork, in place of --wrap

  // It loads and runs `warm_first`, and its copies take any request.
  bool is_shared_original() const { return is_original && !trial; }
};

// The trial, or loading, ended early.
struct EarlyEnd {
  bool skipped = false;
  std::string message;
  std::string phase;
};

// From an original: once when it is set up, and once for each copy that the host asks for.
struct CopyReport {
  std::string obstacle;   // why it cannot be copied
  std::int32_t copy = 0;  // the new process
};

using ForkMessage = std::variant<Catalog, WindowReading, TrialSummary, EarlyEnd, CopyReport>;

// To a directed worker: the next window, or nothing to end the trial.
using Direction = std::optional<Window>;

// A program's arguments are the user's, so the host speaks to it through its environment.
inline constexpr const char* worker_variable = "BENCHRUN_WORKER";            // read by <benchrun/program.h>
inline constexpr const char* descriptors_variable = "BENCHRUN_DESCRIPTORS";  // the socket and the shared file
inline constexpr const char* padding_variable = "BENCHRUN_PADDING";  // its length places the stack of main()

enum class Phase : std::uint32_t { start, load, other_warmup, setup, warmup, measurement, teardown, exit };

inline std::string_view name_of(Phase phase) {
  constexpr std::array<std::string_view, 8> names{"start",  "load",        "shared warmup", "setup",
                                                  "warmup", "measurement", "teardown",      "exit"};
  // The page is within reach of a plugin's stray writes.
  const auto index = static_cast<std::size_t>(phase);
  return index < names.size() ? names[index] : "unknown";
}

// Memory that a worker shares with the host. Through it the host learns where a fork died, and when it is
// overdue, without being woken. The fork's request follows it in the same file.
struct StatusPage {
  using Text = std::array<char, 512>;

  pid_t host = getpid();
  std::atomic<Phase> phase{Phase::start};
  std::atomic<std::int64_t> deadline_ns{0};  // on coarse_now_ns()
  std::atomic<std::int64_t> allowance_ns{0};
  std::atomic<std::int64_t> first_window_ns{0};  // when it began, on coarse_now_ns()
  Text subject{};                                // the other benchmark, during Phase::other_warmup
  Text last_words{};                             // from a worker that can no longer report

  static void write(Text& field, std::string_view text) {
    field[text.copy(field.data(), field.size() - 1)] = '\0';
  }
  static std::string read(const Text& field) { return {field.data(), strnlen(field.data(), field.size())}; }
};

class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Appends one frame. Message is ForkRequest, ForkMessage or Direction.
template <class Message>
void encode(const Message& message, std::string& frames);

// Collects bytes as they arrive, and gives back whole messages.
class FrameReader {
 public:
  void feed(std::string_view bytes);

  // False while the next frame is incomplete. Throws ProtocolError for anything that encode() did not write.
  template <class Message>
  bool next(Message& message);

 private:
  std::string buffer_;
  std::size_t consumed_ = 0;
};

// What the host tells an original that is set up: to make a copy, which gets a socket, the file with a status
// page and a request, and a pipe to print into; or without these to go on by itself. It is one byte on the
// socket, and no frame.
using CopyOrder = std::optional<std::array<int, 3>>;

// If this fails the original has died.
void send_copy_order(int socket, const CopyOrder& order);

// Throws ProtocolError if the host is gone.
CopyOrder receive_copy_order(int socket);

}  // namespace benchrun::runner
