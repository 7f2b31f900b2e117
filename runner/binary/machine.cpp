#include "binary/machine.hpp"

#include <algorithm>
#include <utility>

#include "binary/aarch64.hpp"
#include "binary/x86_64.hpp"

namespace benchrun::runner::binary {

bool Machine::rewrite(std::string& bytes, std::uint64_t offset, Field field, const Move& move) const {
  if (field == Field::pointer) {
    store(bytes, offset, load<std::uint64_t>(bytes, offset) + move.change);
    return true;
  }
  const std::int64_t value = load<std::int32_t>(bytes, offset) + move.change;
  store(bytes, offset, static_cast<std::int32_t>(value));
  return std::in_range<std::int32_t>(value);
}

std::unique_ptr<Machine> machine_of(const ElfFile& file) {
  if (file.header().e_machine == EM_X86_64) return x86_64::make_machine(file);
  if (file.header().e_machine == EM_AARCH64) return aarch64::make_machine(file);
  throw UnusableFile("is for neither x86-64 nor AArch64, the processors with layouts");
}

const ElfFile& with_relocations(const ElfFile& file) {
  if (!file.is_whole()) throw_damaged("it is truncated");
  if (file.find_segment(PT_LOAD) == nullptr) throw UnusableFile("is not a program or a shared library");
  if (file.find_section(SHT_SYMTAB) == nullptr) throw UnusableFile("is stripped");
  const auto relocates_code = [&file](const Section& table) {
    return table.is_link_relocations() && file.section(table.sh_info).is_code();
  };
  if (std::none_of(file.sections().begin(), file.sections().end(), relocates_code))
    throw UnusableFile("was linked without -Wl,--emit-relocs");
  return file;
}

std::vector<Relocation> read_relocations(const ElfFile& file, const Machine& machine,
                                         const std::vector<Symbol>& symbols) {
  std::vector<Relocation> relocations;
  for (const Section& table : file.sections()) {
    if (!table.is_link_relocations()) continue;
    const Section& section = file.section(table.sh_info);
    if (!section.is_loaded() || section.name == ".eh_frame" || section.name == ".sframe") continue;
    for (const auto& entry : load_all<Elf64_Rela>(file.bytes_of(table))) {
      const std::uint32_t type = ELF64_R_TYPE(entry.r_info);
      if (type == 0) continue;  // "none", on every processor
      if (entry.r_offset - section.sh_addr >= section.sh_size || ELF64_R_SYM(entry.r_info) >= symbols.size())
        throw_damaged("a relocation is out of bounds");
      const Symbol& symbol = symbols[ELF64_R_SYM(entry.r_info)];
      relocations.push_back({.place = entry.r_offset,
                             .type = type,
                             .is_in_code = section.is_code(),
                             .refers_to_code = file.is_in_code(symbol),
                             .refers_to_data = symbol.st_shndx < file.sections().size() &&
                                               file.section(symbol.st_shndx).is_loaded() &&
                                               !file.is_in_code(symbol),
                             .names_ifunc = symbol.type() == STT_GNU_IFUNC,
                             .named_function = symbol.type() == STT_FUNC ? symbol.st_value : 0,
                             .target = symbol.st_value + entry.r_addend,
                             .symbol = static_cast<std::uint32_t>(ELF64_R_SYM(entry.r_info))});
      Relocation& added = relocations.back();
      added.kind = machine.kind_of(added);
      if (added.kind == Relocation::Kind::of_large_model)
        throw UnusableFile("has code built with -mcmodel=large");
    }
  }
  std::ranges::sort(relocations, {}, &Relocation::place);
  return relocations;
}

std::span<const Relocation> relocations_between(std::span<const Relocation> sorted, Address from,
                                                Address to) {
  const auto is_before = [](const Relocation& relocation, Address place) { return relocation.place < place; };
  const auto first = std::lower_bound(sorted.begin(), sorted.end(), from, is_before);
  return {first, std::lower_bound(first, sorted.end(), to, is_before)};
}

}  // namespace benchrun::runner::binary
