#pragma once

#include <optional>
#include <span>
#include <vector>

#include "project/layouts/functions.hpp"
#include "project/layouts/instruction.hpp"
#include "project/layouts/relocations.hpp"

namespace benchrun::runner::layouts {

// An operand that holds a distance from its own instruction.
struct Operand {
  enum class Use { branch, address, memory };

  Address place = 0;
  Address target = 0;
  Use use = Use::branch;
  bool is_short = false;        // 8 bits rather than 32
  bool is_from_linker = false;  // the assembler resolves the rest, within one section of an object
};

struct FunctionBody {
  std::vector<bool> instruction_starts;  // for each byte
  std::vector<Operand> operands;
  bool runs_past_end = false;
  bool has_padding = false;
  bool has_indirect_jump = false;
};

// Nothing unless every byte decodes, every branch within the function meets an instruction, and every
// distance that the linker wrote meets an operand. Data among the instructions rarely passes that.
std::optional<FunctionBody> read_body(const ElfFile& file, const Function& function,
                                      std::span<const Relocation> relocations);

}  // namespace benchrun::runner::layouts
