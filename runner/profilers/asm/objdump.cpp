#include "profilers/asm/objdump.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/helper_program.hpp"

namespace benchrun::runner {
namespace {

std::string run_objdump(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "objdump");
  HelperOutcome done;
  try {
    // With that variable, objdump may fetch debug information from the network.
    done =
        run_helper({.command = arguments, .variables = {{"DEBUGINFOD_URLS", ""}}, .stops_on_signal = false});
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot run objdump: {}; install binutils", error.what()));
  }
  if (done.status != 0) throw InputError("objdump failed: " + split(trimmed(done.errors), '\n').back());
  return done.output;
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
