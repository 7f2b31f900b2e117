#include "project/layouts/stubs.hpp"

#include "project/layouts/instruction.hpp"

namespace benchrun::runner::layouts {

bool holds_stubs(const Section& section) {
  return section.name.starts_with(".plt") || section.name == ".iplt";
}

StubReader::StubReader(const ElfFile& file) : file_(file) {
  const std::vector<Symbol> symbols = file.symbols(SHT_DYNSYM);
  for (const Section& table : file.sections()) {
    if (table.sh_type != SHT_RELA || !table.is_loaded()) continue;
    for (const auto& entry : load_all<Elf64_Rela>(file.bytes_of(table))) {
      const std::size_t symbol = ELF64_R_SYM(entry.r_info);
      if (symbol != 0 && symbol < symbols.size()) names_[entry.r_offset] = symbols[symbol].name;
    }
  }
}

std::optional<Stub> StubReader::at(Address start) const {
  constexpr std::uint64_t longest = 16;
  const Section* section = file_.code_section_at(start);
  if (section == nullptr || !holds_stubs(*section)) return std::nullopt;
  const std::string_view bytes = file_.bytes_of(*section).substr(start - section->sh_addr, longest);
  for (std::uint64_t offset = 0; const auto instruction = decode(bytes.substr(offset));) {
    const std::uint64_t end = offset + instruction->length;
    if (instruction->kind == Instruction::Kind::indirect_jump && instruction->operand_size != 0) {
      const auto name = names_.find(start + end + instruction->distance);
      return Stub{end, name != names_.end() ? name->second : "",
                  start + offset + instruction->operand_offset};
    }
    if (instruction->kind != Instruction::Kind::plain || instruction->operand_size != 0) break;
    offset = end;
  }
  return std::nullopt;
}

}  // namespace benchrun::runner::layouts
