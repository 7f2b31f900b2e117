#include "profilers/asm/objdump.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "model/error.hpp"
#include "model/text.hpp"

namespace benchrun::runner {
namespace {

std::string read_all(int descriptor) {
  std::string text;
  char buffer[16384];
  for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer))) > 0;)
    text.append(buffer, got);
  return text;
}

std::string run_objdump(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "objdump");
  std::vector<char*> words(arguments.size() + 1);
  std::transform(arguments.begin(), arguments.end(), words.begin(),
                 [](std::string& word) { return word.data(); });
  // With this variable, objdump may fetch debug information from the network.
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("DEBUGINFOD_URLS=")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    throw InputError(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  pid_t process = 0;
  const int error = posix_spawnp(&process, words[0], &actions, nullptr, words.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output = read_all(ends[0]);
  close(ends[0]);
  if (error != 0)
    throw InputError(fmt::format("cannot run objdump: {}; install binutils", std::strerror(error)));

  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
  if (status != 0) throw InputError("objdump failed: " + split(trimmed(output), '\n').back());
  return output;
}

}  // namespace

void check_objdump() { run_objdump({"--version"}); }

std::vector<Instruction> disassemble(const std::string& file, std::uint64_t start, std::uint64_t end,
                                     bool intel) {
  std::vector<std::string> arguments{"--disassemble",
                                     "--demangle",
                                     "--no-show-raw-insn",
                                     fmt::format("--start-address={:#x}", start),
                                     fmt::format("--stop-address={:#x}", end),
                                     file};
  if (intel) arguments.emplace_back("-Mintel");

  std::vector<Instruction> code;
  for (const std::string& padded : split(run_objdump(arguments), '\n')) {
    const std::string_view line = trimmed(padded);
    Instruction instruction;
    const auto [rest, error] =
        std::from_chars(line.data(), line.data() + line.size(), instruction.address, 16);
    if (error != std::errc() || *rest != ':') continue;
    instruction.text = trimmed(line.substr(rest + 1 - line.data()));
    std::replace(instruction.text.begin(), instruction.text.end(), '\t', ' ');
    code.push_back(std::move(instruction));
  }
  return code;
}

}  // namespace benchrun::runner
