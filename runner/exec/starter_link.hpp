#pragma once

#include <poll.h>

#include "exec/starter/messages.hpp"
#include "launch/process_launcher.hpp"
#include "os/affinity.hpp"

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

inline std::string starter_path() { return helper_folder() + "/benchrun-starter"; }

// The host's end of a starter, the small process from which commands are started.
class StarterLink {
 public:
  // Commands may use these CPUs. Throws InputError.
  explicit StarterLink(const std::vector<int>& cpus) {
    SocketPair link;
    socket_ = std::move(link.ours);
    const std::vector<int> own_cpus = allowed_cpus();
    confine_thread(cpus);
    process_ = spawn({.command = {starter_path(), "serve"},
                      .environment = environment_with({}),
                      .input = link.theirs.get()});
    confine_thread(own_cpus);
  }

  pid_t process() const { return process_; }

  // Throws Interrupted, and InputError if the starter is gone.
  starter::Reply run(const Launch& launch) {
    InterruptWatch::throw_if_interrupted();
    const std::string message = message_for(launch);
    for (std::string_view rest = message; !rest.empty();) {
      const ssize_t sent = TEMP_FAILURE_RETRY(send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
      if (sent < 0) throw_starter_gone();
      rest.remove_prefix(sent);
    }
    pollfd watched[] = {{socket_.get(), POLLIN, 0}, {InterruptWatch::descriptor(), POLLIN, 0}};
    while (watched[0].revents == 0) {
      poll(watched, 2, -1);
      InterruptWatch::throw_if_interrupted();
    }
    const auto receive = [this](void* into, std::size_t bytes) {
      for (auto rest = std::span(static_cast<char*>(into), bytes); !rest.empty();) {
        const ssize_t count = TEMP_FAILURE_RETRY(recv(socket_.get(), rest.data(), rest.size(), 0));
        if (count <= 0) throw_starter_gone();
        rest = rest.subspan(count);
      }
    };
    starter::Reply reply;
    receive(&reply, sizeof reply);
    kept_.resize(launch.request.sends_kept && reply.kept_bytes <= starter::most_sent ? reply.kept_bytes : 0);
    receive(kept_.data(), kept_.size());
    return reply;
  }

  // Of the last run, if its request asked for it.
  const std::string& kept() const { return kept_; }

  // Waits until the starter has ended its descendants and itself. The caller reaps it.
  void close() {
    socket_ = {};
    kill(process_, SIGCONT);
    siginfo_t ignored{};
    TEMP_FAILURE_RETRY(waitid(P_PID, process_, &ignored, WEXITED | WNOWAIT));
  }

 private:
  [[noreturn]] static void throw_starter_gone() {
    throw InputError("the process that starts commands has ended; did a command kill its parent?");
  }

  static std::string message_for(const Launch& launch) {
    starter::Request request = launch.request;
    std::string message(sizeof request, '\0');
    // NOLINTNEXTLINE(readability-redundant-string-cstr): a NUL inside a word must not start another
    const auto add = [&message](const std::string& text) { message.append(text.c_str()).push_back('\0'); };
    for (const std::string* text : {&launch.program, &launch.folder, &launch.input, &launch.output})
      add(*text);
    for (const std::string& word : launch.words) add(word);
    for (const std::string& variable : launch.environment) add(variable);
    request.arguments = launch.words.size();
    request.variables = launch.environment.size();
    request.string_bytes = message.size() - sizeof request;
    std::memcpy(message.data(), &request, sizeof request);
    return message;
  }

  Descriptor socket_;
  pid_t process_ = 0;
  std::string kept_;
};

inline std::string_view output_of(const starter::Reply& reply) { return {reply.tail, reply.tail_bytes}; }

// A shell's statuses for a program that it cannot find or start.
inline bool shell_lacks_program(const starter::Reply& reply) {
  return reply.ending == starter::Ending::ended && WIFEXITED(reply.status) &&
         (WEXITSTATUS(reply.status) == 126 || WEXITSTATUS(reply.status) == 127);
}

// Why a run counts as failed; empty if it does not. `any_status` accepts all exit statuses.
inline std::string fault_of(const starter::Reply& reply, const Launch& launch, bool any_status) {
  const auto cannot = [&reply](const char* action, const std::string& object) {
    return fmt::format("cannot {} {}: {}", action, object, std::strerror(reply.status));
  };
  using starter::Ending;
  switch (reply.ending) {
    case Ending::timed_out:
      return fmt::format("it timed out after {} (-to)",
                         to_text(TimeSpan{launch.request.timeout_ns, TimeUnit::min}));
    case Ending::wanted_terminal:
      return "it tried to use the terminal, as to ask for a password";
    case Ending::no_process:
      return cannot("start", "a process");
    case Ending::no_folder:
      return cannot("enter", launch.folder);
    case Ending::no_input:
      return cannot("read", launch.input);
    case Ending::no_output:
      return cannot("write", launch.output);
    case Ending::no_program:
      return cannot("start", launch.words.front()) +
             (reply.status == ENOEXEC  ? "; a script needs a first line such as #!/bin/sh"
              : reply.status == ENOENT ? "; its interpreter or loader is missing"
                                       : "");
    case Ending::ended:
      break;
  }
  if (WIFSIGNALED(reply.status)) return "it was killed by " + describe_signal(WTERMSIG(reply.status));
  if (WEXITSTATUS(reply.status) != 0 && !any_status)
    return fmt::format("it exited with status {}", WEXITSTATUS(reply.status));
  // The loader goes on without such a library, and the wrong code would be measured.
  if (output_of(reply).find("from LD_PRELOAD cannot be preloaded") != std::string_view::npos)
    return "a library could not be preloaded";
  return {};
}

// The last few lines as one, for a table; empty for no output.
inline std::string end_of_output(std::string_view output) {
  constexpr std::size_t most_bytes = 300;
  constexpr std::ptrdiff_t most_lines = 3;
  output = trimmed(output);
  output.remove_prefix(output.size() - std::min(output.size(), most_bytes));
  std::vector<std::string> lines;
  for (const std::string& line : split(output, '\n')) {
    if (!trimmed(line).empty()) lines.emplace_back(trimmed(line));
  }
  return fmt::to_string(fmt::join(lines.end() - std::min(most_lines, std::ssize(lines)), lines.end(), " | "));
}

}  // namespace benchrun::runner
