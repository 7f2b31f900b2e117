#pragma once

#include "binary/machine.hpp"

namespace benchrun::runner::binary::aarch64 {

constexpr std::uint64_t instruction_size = 4;
constexpr std::uint32_t nop = 0xD503201F;
// What ADRP counts in, whatever the size of the system's pages.
constexpr std::uint64_t page_of(std::uint64_t address) { return address & ~std::uint64_t{4095}; }

// As much of an A64 instruction as it takes to move it.
struct Instruction {
  enum class Kind {
    plain,
    padding,
    call,  // BL
    jump,  // B
    conditional_jump,
    indirect_call,
    indirect_jump,
    stop,
    load_address,  // ADR
    load_page,     // ADRP
    load_literal,
    add_constant,
    access_at_offset,  // a load or a store at a register plus an unsigned constant
    other_access,
  };

  Kind kind = Kind::plain;
  // In bytes: the distance from the instruction, or for ADRP from its page; or the constant of an ADD.
  std::int64_t number = 0;
  unsigned destination = 0;
  unsigned base = 0;

  bool may_reach_next() const {
    return kind != Kind::jump && kind != Kind::indirect_jump && kind != Kind::stop;
  }
  bool is_access() const {
    return kind == Kind::load_literal || kind == Kind::access_at_offset || kind == Kind::other_access;
  }
};

Instruction decode(std::uint32_t bits);

// These drop the bits of a number that do not fit.
std::uint32_t with_branch_distance(std::uint32_t bits, std::int64_t distance);
std::uint32_t encode_load_address(unsigned destination, std::int64_t distance);
std::uint32_t encode_load_page(unsigned destination, std::int64_t distance);
std::uint32_t encode_add(unsigned destination, unsigned base, std::uint64_t constant);

std::unique_ptr<Machine> make_machine(const ElfFile& file);

}  // namespace benchrun::runner::binary::aarch64
