#include "binary/machine.hpp"

#include "base/text.hpp"
#include "binary/aarch64.hpp"
#include "binary/x86_64.hpp"

namespace benchrun::runner::binary {
namespace {

// What symbols and unwinding rules say. These may overlap, and may be empty.
std::vector<Function> stated_functions(const ElfFile& file, const std::vector<Symbol>& symbols) {
  std::vector<Function> stated;
  std::string_view source_file;
  for (const Symbol& symbol : symbols) {
    if (symbol.type() == STT_FILE) source_file = symbol.name;
    const bool is_local = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL;
    const bool is_label = symbol.type() == STT_NOTYPE && is_local && symbol.st_size == 0;
    if (!file.is_in_code(symbol) || symbol.type() == STT_SECTION || is_label) continue;
    stated.push_back({.start = symbol.st_value,
                      .end = symbol.st_value + symbol.st_size,
                      .name = symbol.name,
                      .source_file = is_local ? source_file : "",
                      .is_declared = symbol.is_function(),
                      .may_be_data = symbol.type() == STT_OBJECT});
  }
  for (const UnwindEntry& entry : read_unwind_table(file))
    stated.push_back({.start = entry.start, .end = entry.start + entry.size, .is_declared = true});
  // The first at an address gives the name, so the choice must not depend on the order of the table.
  const auto rank = [](const Function& f) {
    return std::tuple(f.start, f.name.empty(), f.size() == 0, f.name);
  };
  std::sort(stated.begin(), stated.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return stated;
}

std::vector<Function> merged_within(const Section& section, const std::vector<Function>& stated) {
  std::vector<Function> merged;
  for (const Function& next : stated) {
    const std::uint64_t offset = next.start - section.sh_addr;
    if (offset >= section.sh_size) continue;
    if (next.size() > section.sh_size - offset) throw_damaged("a function reaches beyond its section");
    if (merged.empty() || (next.start != merged.back().start && next.start >= merged.back().end))
      merged.push_back(next);
    merged.back().end = std::max(merged.back().end, next.end);
    merged.back().is_declared |= next.is_declared;
    merged.back().may_be_data |= next.may_be_data;
  }
  return merged;
}

// Gives an end to functions without one. Bytes that nothing accounts for become a function of their own.
std::vector<Function> completed(const Machine& machine, const Section& section,
                                std::vector<Function> merged) {
  const Address end = section.sh_addr + section.sh_size;
  std::vector<Function> all;
  const auto add_gap = [&](Address from, Address to) {
    if (!machine.is_padding(machine.file.bytes_at(from, to - from)))
      all.push_back({.start = from, .end = to});
  };
  add_gap(section.sh_addr, merged.empty() ? end : merged.front().start);
  for (std::size_t i = 0; i < merged.size(); ++i) {
    Function& function = merged[i];
    const Address next = i + 1 < merged.size() ? merged[i + 1].start : end;
    function.has_stated_size = function.size() != 0;
    if (function.has_stated_size) all.push_back(function);
    const std::size_t before = all.size();
    add_gap(function.end, next);
    if (function.has_stated_size || all.size() == before) continue;
    function.end = next;
    all.back() = function;
  }
  return all;
}

bool is_used_as_a_whole(const Section& section, const std::vector<Symbol>& symbols) {
  if (section.name.starts_with('.')) return section.name == ".init" || section.name == ".fini";
  const std::string bound = "__start_" + std::string(section.name);
  return std::ranges::any_of(symbols, [&](const Symbol& symbol) { return symbol.name == bound; });
}

struct IndexHeader {
  std::uint32_t version_and_encodings;
  std::int32_t rules;
  std::uint32_t rows;
};

// Both count from the header.
struct IndexRow {
  std::int32_t code;
  std::int32_t rules;
};

std::vector<IndexRow> read_rows(const ElfFile& file, Address index, std::string_view image) {
  // Version 1, with 32-bit fields. Every linker writes this.
  constexpr std::uint32_t usual_form = 0x3B031B01;
  const auto header = file.at<IndexHeader>(index);
  if (header.version_and_encodings != usual_form) throw UnusableFile("has an unusual .eh_frame_hdr");
  const std::uint64_t size = header.rows * sizeof(IndexRow);
  return load_all<IndexRow>(image.substr(file.offset_of(index + sizeof header, size), size));
}

// A static program has no index, and goes through the rules themselves. Each opens with its length and a
// link, which is 0 for those that describe no code.
std::vector<UnwindEntry> read_without_index(const ElfFile& file) {
  std::vector<UnwindEntry> entries;
  const Section* all = file.find_section(".eh_frame");
  if (all == nullptr) return entries;
  for (Address rules = all->sh_addr, length = 0; rules - all->sh_addr + 8 < all->sh_size;
       rules += 4 + length) {
    length = file.at<std::uint32_t>(rules);
    if (length == 0 || file.at<std::uint32_t>(rules + 4) == 0) continue;
    const Address start = rules + 8 + file.at<std::int32_t>(rules + 8);
    if (file.code_section_at(start) == nullptr) throw UnusableFile("has an unusual .eh_frame");
    entries.push_back({start, file.at<std::uint32_t>(rules + 12), rules + 8});
  }
  return entries;
}

}  // namespace

std::vector<Function> find_functions(const Machine& machine, const std::vector<Symbol>& symbols) {
  const ElfFile& file = machine.file;
  const std::vector<Function> stated = stated_functions(file, symbols);
  std::vector<Function> functions;
  for (const Section& section : file.sections()) {
    if (!section.is_code() || holds_stubs(section) || file.bytes_of(section).empty()) continue;
    const bool is_bound = is_used_as_a_whole(section, symbols);
    for (Function& function : completed(machine, section, merged_within(section, stated))) {
      function.is_bound_to_section = is_bound;
      functions.push_back(function);
    }
  }
  std::ranges::sort(functions, {}, &Function::start);
  const auto overlap = [](const Function& a, const Function& b) { return a.end > b.start; };
  if (std::adjacent_find(functions.begin(), functions.end(), overlap) != functions.end())
    throw_damaged("its sections overlap");
  return functions;
}

std::string stable_name(std::string_view symbol) {
  const std::vector<std::string> parts = split(symbol, '.');
  std::string name = parts.front();
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string& part = parts[i];
    const bool is_number = part.find_first_not_of("0123456789") == std::string::npos;
    // These only keep local names apart; they come and go with the partitions of link-time optimisation.
    if (!is_number && part != "lto_priv" && part != "llvm" && part != "__uniq") name += "." + part;
  }
  return name;
}

std::vector<UnwindEntry> read_unwind_table(const ElfFile& file) {
  const Elf64_Phdr* index = file.find_segment(PT_GNU_EH_FRAME);
  if (index == nullptr) return read_without_index(file);
  std::vector<UnwindEntry> entries;
  Address field = index->p_vaddr + sizeof(IndexHeader);
  for (const IndexRow& row : read_rows(file, index->p_vaddr, file.image())) {
    // The rules open with their length and a link, then the start and the size of the code.
    const Address start = index->p_vaddr + row.code;
    const Address rules_field = index->p_vaddr + row.rules + 8;
    const Address written = file.at<std::int32_t>(rules_field);
    if (rules_field + written != start && written != start) throw UnusableFile("has an unusual .eh_frame");
    entries.push_back({start, file.at<std::uint32_t>(rules_field + 4), rules_field, field});
    field += sizeof row;
  }
  return entries;
}

void sort_unwind_table(const ElfFile& file, std::string& image) {
  const Elf64_Phdr* index = file.find_segment(PT_GNU_EH_FRAME);
  if (index == nullptr) return;
  std::vector<IndexRow> rows = read_rows(file, index->p_vaddr, image);
  std::ranges::stable_sort(rows, [](IndexRow a, IndexRow b) { return a.code < b.code; });
  const std::uint64_t first = file.offset_of(index->p_vaddr, sizeof(IndexHeader)) + sizeof(IndexHeader);
  for (std::size_t i = 0; i < rows.size(); ++i) store(image, first + i * sizeof(IndexRow), rows[i]);
}

std::unique_ptr<Machine> machine_of(const ElfFile& file) {
  if (file.header().e_machine == EM_X86_64) return x86_64::make_machine(file);
  if (file.header().e_machine == EM_AARCH64) return aarch64::make_machine(file);
  throw UnusableFile("is for neither x86-64 nor AArch64, the processors with layouts");
}

std::vector<Relocation> read_relocations(const Machine& machine, const std::vector<Symbol>& symbols) {
  const ElfFile& file = machine.file;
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

}  // namespace benchrun::runner::binary
