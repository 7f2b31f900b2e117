#pragma once

#include "binary/machine.hpp"

namespace benchrun::runner::binary::x86_64 {

// As much of an x86-64 instruction as it takes to move it.
struct Instruction {
  enum class Kind { plain, padding, call, jump, conditional_jump, indirect_jump, stop, load_address };

  Kind kind = Kind::plain;
  std::uint8_t length = 0;
  // An operand that counts from the end of the instruction: where it is, its size (0 if none) and its value.
  std::uint8_t operand_offset = 0;
  std::uint8_t operand_size = 0;
  std::int32_t distance = 0;
  bool is_direct_branch = false;

  bool may_reach_next() const {
    return kind != Kind::jump && kind != Kind::indirect_jump && kind != Kind::stop;
  }
};

// The instruction at the start of `bytes`. Nothing if it is unknown or cut short.
std::optional<Instruction> decode(std::string_view bytes);

// How many bytes of memory it reads or writes; 0 if that is not known.
std::size_t access_size(std::string_view bytes);

std::unique_ptr<Machine> make_machine(const ElfFile& file);

}  // namespace benchrun::runner::binary::x86_64
