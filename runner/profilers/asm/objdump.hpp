#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Both throw InputError if objdump cannot be run, or fails.
namespace benchrun::runner {

struct Instruction {
  std::uint64_t address = 0;
  std::string text;
};

void check_objdump();

// `file` is an absolute path, and an instruction begins at `start`.
std::vector<Instruction> disassemble(const std::string& file, std::uint64_t start, std::uint64_t end,
                                     bool intel);

}  // namespace benchrun::runner
