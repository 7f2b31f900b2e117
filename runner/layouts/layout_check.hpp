#pragma once

#include "binary/machine.hpp"

namespace benchrun::runner::layouts {

using namespace binary;

// Reads a written layout back. It knows nothing of chunks or references: the two symbol tables say where each
// function went, and the paths through the original's code say where every branch and table must lead.
class LayoutCheck {
 public:
  // It must not outlive the machine.
  explicit LayoutCheck(const Machine& machine) : linked_(machine.file), machine_(machine) {
    const std::vector<Symbol> symbols = linked_.symbols(SHT_SYMTAB);
    for (const Symbol& symbol : symbols) {
      if (symbol.is_function() && symbol.st_size != 0 && linked_.is_in_code(symbol) &&
          !holds_stubs(linked_.section(symbol.st_shndx)))
        functions_.push_back(
            {symbol.st_value, symbol.st_value + symbol.st_size, std::size_t(&symbol - symbols.data())});
    }
    std::ranges::sort(functions_, {}, &Span::start);
    const auto is_alias = [](const Span& a, const Span& b) { return a.start == b.start; };
    functions_.erase(std::unique(functions_.begin(), functions_.end(), is_alias), functions_.end());

    Paths paths;
    for (const Span& function : functions_) machine.follow_paths(function.start, function.end, paths);
    add_tables(paths);
    for (const Lead& lead : paths.leads) {
      const Section* code = linked_.code_section_at(lead.target);
      const Span* target = function_at(lead.target);
      // Nothing says where code without a symbol went.
      if (target != nullptr ? target != function_at(lead.place)
                            : code == nullptr && lead.target < linked_.end_in_memory())
        leads_.push_back(lead);
      if (code != nullptr && holds_stubs(*code)) stub_leads_.push_back(lead);
    }
    add_pointers();
  }

  // Throws UnusableFile, which names the first wrong field.
  void verify(const std::string& path) const {
    const ElfFile layout(path, ElfFile::Access::mapped);
    const std::vector<Symbol> symbols = layout.symbols(SHT_SYMTAB);
    const auto moved = [&](Address address) {
      const Span* function = function_at(address);
      return function != nullptr ? address - function->start + symbols.at(function->symbol).st_value
                                 : address;
    };
    const auto target_of = [&](const Lead& lead) -> Address {
      const Address origin = lead.origin == 0 ? 0 : moved(lead.origin) + lead.skipped;
      return origin + number_at(layout, moved(lead.place), lead.bits) * lead.unit;
    };
    for (const Lead& lead : leads_) {
      if (target_of(lead) != moved(lead.target)) throw_wrong("reference", lead.place);
    }

    std::set<std::pair<Address, Address>> copies;
    for (const Lead& lead : stub_leads_) {
      const Address target = target_of(lead);
      if (target == lead.target || !copies.emplace(lead.target, target).second) continue;
      const std::optional<Stub> stub = machine_.stub_at(lead.target);
      const auto copy = stub ? machine_.read_stub(target, layout.bytes_at(target, stub->size)) : std::nullopt;
      if (!copy || copy->operand.target != stub->operand.target) throw_wrong("call", lead.place);
    }

    std::set<std::pair<Address, std::uint64_t>> rules;
    for (const UnwindEntry& entry : read_unwind_table(layout)) rules.emplace(entry.start, entry.size);
    for (const UnwindEntry& entry : read_unwind_table(linked_)) {
      if (function_at(entry.start) != nullptr && !rules.contains({moved(entry.start), entry.size}))
        throw_wrong("unwinding rule for the code", entry.start);
    }
  }

 private:
  struct Span {
    Address start = 0;
    Address end = 0;
    std::size_t symbol = 0;
  };

  static std::int64_t number_at(const ElfFile& file, Address place, unsigned bits) {
    std::uint64_t value = 0;
    file.bytes_at(place, (bits + 7) / 8).copy(reinterpret_cast<char*>(&value), sizeof value);
    return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
  }

  [[noreturn]] static void throw_wrong(const char* what, Address place) {
    throw UnusableFile(
        fmt::format("has a layout that fails its check: the {} at {:#x} is wrong", what, place));
  }

  const Span* function_at(Address address) const {
    const auto after = std::ranges::upper_bound(functions_, address, {}, &Span::start);
    return after != functions_.begin() && address < after[-1].end ? &after[-1] : nullptr;
  }

  void add_tables(Paths& paths) const {
    // A comparison may allow more cases than a table has, if the others cannot happen.
    std::set<Address> starts;
    for (const Paths::Table& table : paths.tables) starts.insert(table.start);
    for (const auto& [start, size] : paths.tables) {
      for (Address place = start; place < start + 4 * size && (place == start || !starts.contains(place));
           place += 4) {
        const Address target = start + linked_.at<std::int32_t>(place);
        if (function_at(target) != nullptr) paths.leads.push_back({place, start, 0, target});
      }
    }
  }

  // Those that the loader fills in, and those in the data of a program at a fixed address.
  void add_pointers() {
    const auto add = [this](Address place) {
      const auto target = linked_.at<Address>(place);
      if (function_at(target) != nullptr) leads_.push_back({.place = place, .target = target, .bits = 64});
    };
    for (const Section& table : linked_.sections()) {
      if (table.sh_type != SHT_RELA || (!table.is_loaded() && !linked_.section(table.sh_info).is_loaded()))
        continue;
      const auto entries = load_all<Elf64_Rela>(linked_.bytes_of(table));
      for (std::size_t i = 0; i < entries.size(); ++i) {
        const std::uint32_t type = ELF64_R_TYPE(entries[i].r_info);
        if (table.is_loaded() && type == machine_.facts.relative)
          add(table.sh_addr + i * sizeof(Elf64_Rela) + offsetof(Elf64_Rela, r_addend));
        if (!table.is_loaded() && linked_.section(table.sh_info).name != ".eh_frame" &&
            machine_.kind_of({.type = type}) == Relocation::Kind::pointer)
          add(entries[i].r_offset);
      }
    }
  }

  const ElfFile& linked_;
  const Machine& machine_;
  std::vector<Span> functions_;  // by address
  std::vector<Lead> leads_;      // to a function or to data
  std::vector<Lead> stub_leads_;
};

}  // namespace benchrun::runner::layouts
