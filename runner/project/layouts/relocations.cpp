#include "project/layouts/relocations.hpp"

#include <algorithm>

namespace benchrun::runner::layouts {
namespace {

// These hold distances to or from code in 64 bits, with a base that only the running code knows.
bool is_of_large_model(const Relocation& relocation) {
  const std::uint32_t type = relocation.type;
  if (type == R_X86_64_GOTPC64 || type == R_X86_64_PLTOFF64) return true;
  return (type == R_X86_64_PC64 && relocation.is_in_code) ||
         ((type == R_X86_64_PC64 || type == R_X86_64_GOTOFF64) && relocation.refers_to_code);
}

}  // namespace

std::vector<Relocation> read_relocations(const ElfFile& file, const std::vector<Symbol>& symbols) {
  std::vector<Relocation> relocations;
  for (const Section& table : file.sections()) {
    if (!table.is_link_relocations()) continue;
    const Section& section = file.section(table.sh_info);
    if (!section.is_loaded() || section.name == ".eh_frame" || section.name == ".sframe") continue;
    for (const auto& entry : load_all<Elf64_Rela>(file.bytes_of(table))) {
      const std::uint32_t type = ELF64_R_TYPE(entry.r_info);
      if (type == R_X86_64_NONE) continue;
      if (entry.r_offset - section.sh_addr >= section.sh_size || ELF64_R_SYM(entry.r_info) >= symbols.size())
        throw_damaged("a relocation is out of bounds");
      const Symbol& symbol = symbols[ELF64_R_SYM(entry.r_info)];
      relocations.push_back({.place = entry.r_offset,
                             .type = type,
                             .is_in_code = section.is_code(),
                             .refers_to_code = file.is_in_code(symbol),
                             .named_function = symbol.type() == STT_FUNC ? symbol.st_value : 0});
      if (is_of_large_model(relocations.back())) throw UnusableFile("has code built with -mcmodel=large");
    }
  }
  std::sort(relocations.begin(), relocations.end(),
            [](const Relocation& a, const Relocation& b) { return a.place < b.place; });
  return relocations;
}

std::span<const Relocation> relocations_between(std::span<const Relocation> sorted, Address from,
                                                Address to) {
  const auto is_before = [](const Relocation& relocation, Address place) { return relocation.place < place; };
  const auto first = std::lower_bound(sorted.begin(), sorted.end(), from, is_before);
  return {first, std::lower_bound(first, sorted.end(), to, is_before)};
}

}  // namespace benchrun::runner::layouts
