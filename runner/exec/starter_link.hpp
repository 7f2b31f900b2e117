#pragma once

#include "exec/starter/messages.hpp"
#include "os/descriptor.hpp"

#include "base/standard.hpp"

namespace benchrun::runner {

// One process to start.
struct Launch {
  std::string program;
  std::vector<std::string> words;
  std::vector<std::string> environment;
  std::string folder;
  std::string input = "/dev/null";
  std::string output = "/dev/null";
  starter::Request request;  // without the sizes
};

std::string starter_path();

// The host's end of a starter, the small process from which commands are started.
class StarterLink {
 public:
  // Commands may use these CPUs. Throws InputError.
  explicit StarterLink(const std::vector<int>& cpus);

  pid_t process() const { return process_; }

  // Throws Interrupted, and InputError if the starter is gone.
  starter::Reply run(const Launch& launch);

  // Of the last run, if its request asked for it.
  const std::string& kept() const { return kept_; }

  // Waits until the starter has ended its descendants and itself. The caller reaps it.
  void close();

 private:
  Descriptor socket_;
  pid_t process_ = 0;
  std::string kept_;
};

inline std::string_view output_of(const starter::Reply& reply) { return {reply.tail, reply.tail_bytes}; }

// A shell's statuses for a program that it cannot find or start.
bool shell_lacks_program(const starter::Reply& reply);

// Why a run counts as failed; empty if it does not. `any_status` accepts all exit statuses.
std::string fault_of(const starter::Reply& reply, const Launch& launch, bool any_status);

// The last few lines as one, for a table; empty for no output.
std::string end_of_output(std::string_view output);

}  // namespace benchrun::runner
