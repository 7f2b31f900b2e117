#pragma once

#include <span>
#include <vector>

#include "project/layouts/elf_file.hpp"

namespace benchrun::runner::layouts {

// A field that the linker filled in. Where it rewrote an instruction, the place and the type can be those
// from before.
struct Relocation {
  Address place = 0;
  std::uint32_t type = 0;
  bool is_in_code = false;
  bool refers_to_code = false;
  Address named_function = 0;  // if its symbol is a function, rather than a section
};

// Those of loaded sections, in order of place, without those of the unwinding rules.
std::vector<Relocation> read_relocations(const ElfFile& file, const std::vector<Symbol>& symbols);

std::span<const Relocation> relocations_between(std::span<const Relocation> sorted, Address from, Address to);

}  // namespace benchrun::runner::layouts
