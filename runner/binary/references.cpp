#include "binary/code_map.hpp"

namespace benchrun::runner::binary {
namespace {

constexpr std::uint32_t packed_relocations = 19;  // SHT_RELR, which older C libraries do not name

struct ReferenceFinder {
  const CodeMap& code;
  const ElfFile& file = code.file;
  std::vector<Reference> found;

  std::vector<Reference> run() {
    add_operands();
    for (const Relocation& relocation : code.relocations) {
      if (relocation.refers_to_code) add_relocated(relocation);
    }
    for (const Section& section : file.sections()) {
      if (!section.is_loaded()) continue;
      if (section.sh_type == SHT_RELA) add_loader_relocations(section);
      if (section.sh_type == packed_relocations) add_packed_relocations(section);
      if (section.name.starts_with(".got") && file.header().e_type == ET_EXEC) add_fixed_got(section);
    }
    for (const auto& [place, target] : code.table_entries) add(place, target, Field::word);
    add_dynamic_entries();
    for (const UnwindEntry& entry : read_unwind_table(file)) {
      if (entry.index_field != 0) add(entry.index_field, entry.start, Field::word);
      add(entry.rules_field, entry.start, Field::word);
    }
    // Both the linker's and the loader's relocations may name a field.
    std::ranges::stable_sort(found, {}, &Reference::place);
    const auto same_place = [](const Reference& a, const Reference& b) { return a.place == b.place; };
    found.erase(std::unique(found.begin(), found.end(), same_place), found.end());
    return std::move(found);
  }

  void add(Address place, Address target, Field field) {
    add({place, target, code.chunk_at(place), code.chunk_at(target), field});
  }

  void add(const Reference& reference) {
    const std::uint32_t origin = reference.is_relative ? reference.home : CodeMap::no_chunk;
    // A distance in pages can change even within a chunk.
    if (reference.target != origin || (reference.field == Field::page && origin != CodeMap::no_chunk))
      found.push_back(reference);
  }

  void add_pointer(Address place) { add(place, file.at<Address>(place), Field::pointer); }

  void add_operands() {
    for (const auto& [start, stub] : code.stubs)
      add({stub.operand.place, stub.operand.target, stub.chunk, CodeMap::no_chunk, stub.operand.field, true});
    for (const CodeMap::Entry& function : code.functions) {
      if (!function.body) continue;
      for (const Operand& operand : function.body->operands) {
        if (!operand.is_short()) {
          add({operand.place, operand.target, function.chunk, chunk_named(operand, function), operand.field,
               operand.field != Field::place_in_page});
        }
      }
    }
  }

  std::uint32_t chunk_named(const Operand& operand, const CodeMap::Entry& function) const {
    if (operand.use == Operand::Use::fixed_address) return CodeMap::no_chunk;
    const auto stub = code.stubs.find(operand.target);
    if (stub == code.stubs.end() || operand.use != Operand::Use::branch) return code.chunk_at(operand.target);
    return code.is_far && function.chunk == CodeMap::no_chunk ? CodeMap::no_chunk : stub->second.chunk;
  }

  void add_relocated(const Relocation& relocation) {
    using Kind = Relocation::Kind;
    const Address place = relocation.place;
    if (relocation.kind == Kind::pointer) return add_pointer(place);
    if (relocation.kind == Kind::short_pointer) return add(place, file.at<std::uint32_t>(place), Field::word);
    if (relocation.kind == Kind::got_or_short_pointer &&
        file.at<std::uint32_t>(place) == relocation.named_function)
      add(place, relocation.named_function, Field::word);
  }

  void add_loader_relocations(const Section& table) {
    Address place = table.sh_addr;
    for (const auto& entry : load_all<Elf64_Rela>(file.bytes_of(table))) {
      if (code.function_at(entry.r_offset) != nullptr) throw UnusableFile("has text relocations");
      const std::uint32_t type = ELF64_R_TYPE(entry.r_info);
      if (type == code.machine->facts.relative || type == code.machine->facts.indirect_relative)
        add_pointer(place + offsetof(Elf64_Rela, r_addend));
      place += sizeof entry;
    }
  }

  // An even word is the address of a pointer. An odd one has a bit for each of the 63 words that come next.
  void add_packed_relocations(const Section& table) {
    Address next = 0;
    for (const auto word : load_all<std::uint64_t>(file.bytes_of(table))) {
      if (word % 2 == 0) {
        add_pointer(word);
        next = word + 8;
        continue;
      }
      for (int bit = 1; bit < 64; ++bit, next += 8) {
        if ((word >> bit & 1) != 0) add_pointer(next);
      }
    }
  }

  // In a program with a fixed address, the linker fills the GOT and leaves no relocation for it.
  void add_fixed_got(const Section& table) {
    Address place = table.sh_addr;
    for (const auto word : load_all<Address>(file.bytes_of(table))) {
      if (code.starts_instruction(word)) add_pointer(place);
      place += sizeof word;
    }
  }

  void add_dynamic_entries() {
    const std::vector<Elf64_Dyn> entries = file.dynamic_entries();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].d_tag != DT_INIT && entries[i].d_tag != DT_FINI) continue;
      add_pointer(file.find_segment(PT_DYNAMIC)->p_vaddr + i * sizeof(Elf64_Dyn) + offsetof(Elf64_Dyn, d_un));
    }
  }
};

}  // namespace

std::vector<Reference> find_references(const CodeMap& code) { return ReferenceFinder{code}.run(); }

}  // namespace benchrun::runner::binary
