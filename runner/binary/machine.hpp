#pragma once

#include <unordered_map>

#include "binary/elf_file.hpp"

namespace benchrun::runner::binary {

// How an address is written down.
enum class Field : std::uint8_t {
  short_distance,  // too short to be rewritten: both ends move together, or neither does
  word,            // 32 bits
  pointer,         // 64 bits
  branch,          // a distance in an instruction, within Machine::Facts::branch_range
  page,            // a distance in pages, in one instruction,
  place_in_page,   // and the rest of the address in another
  near_address,    // a short distance that the linker made of those two, with the room that they took
};

// The part of an instruction that names an address.
struct Operand {
  // A fixed address stays what it is, whatever lies there: the start of a page, for one.
  enum class Use { branch, address, memory, fixed_address };

  Address place = 0;
  Address target = 0;
  Use use = Use::branch;
  Field field = Field::word;
  bool is_from_linker = false;  // the assembler resolves the rest, within one section of an object

  bool is_short() const { return field == Field::short_distance; }
};

struct FunctionBody {
  std::vector<bool> instruction_starts;  // for each byte
  std::vector<Operand> operands;
  // By place: instructions that the linker replaced because of their address, and that a moved copy gets
  // back.
  std::map<Address, std::uint32_t> originals;
  std::vector<Address> unfit_for_page_end;  // instructions that go wrong in a page's last 8 bytes
  std::vector<Address> must_stay;           // code that it refers to in a way that cannot be rewritten
  bool holds_data = false;
  bool runs_past_end = false;
  bool has_padding = false;
  bool has_indirect_jump = false;
};

// A function, a cold part of one, or whatever else stands between them and is not padding.
struct Function {
  Address start = 0;
  Address end = 0;
  std::string_view name;         // empty if it has no symbol
  std::string_view source_file;  // of a local symbol
  bool has_stated_size = false;  // if not, it is taken to reach up to the next
  bool is_declared = false;      // as a function, by its symbol or by unwinding rules
  bool may_be_data = false;
  bool is_bound_to_section = false;  // its section is used as a whole, as .init is

  std::uint64_t size() const { return end - start; }
};

// Without the numbers that compilers give to copies and parts, which change when unrelated code does.
std::string stable_name(std::string_view symbol);

// An entry of the procedure linkage table: a few instructions that end in a jump through the GOT.
struct Stub {
  std::uint64_t size = 0;
  Operand operand;  // which names its entry in the GOT
};

inline bool holds_stubs(const Section& section) {
  return section.name.starts_with(".plt") || section.name == ".iplt";
}

// The index in .eh_frame_hdr, through which exceptions and profilers find a function's unwinding rules.

struct UnwindEntry {
  Address start = 0;  // of the code
  std::uint64_t size = 0;
  Address rules_field = 0;  // the 32-bit fields that hold `start`, each relative to something fixed
  Address index_field = 0;  // 0 without an index
};

std::vector<UnwindEntry> read_unwind_table(const ElfFile& file);

// Restores the order of the index in `image`, a copy of the file's in which those fields have changed.
void sort_unwind_table(const ElfFile& file, std::string& image);

// A field that the linker filled in. Where it rewrote an instruction, the place and the type can be those
// from before.
struct Relocation {
  enum class Kind {
    other,  // of no concern, or read along with its instruction
    unknown,
    pointer,
    short_pointer,
    got_or_short_pointer,  // the linker may have turned a load from the GOT into a constant
    distance,              // 32 bits of data
    distance_from_end,     // 32 bits that end an instruction
    of_large_model,        // an address of code in pieces, or from a base that only the running code knows
  };

  Address place = 0;
  std::uint32_t type = 0;
  Kind kind = Kind::other;
  bool is_in_code = false;
  bool refers_to_code = false;
  bool refers_to_data = false;
  bool names_ifunc = false;    // its symbol is then not what the field leads to
  Address named_function = 0;  // if its symbol is a function, rather than a section
  Address target = 0;          // its symbol plus its addend
  std::uint32_t symbol = 0;
};

inline std::span<const Relocation> relocations_between(std::span<const Relocation> sorted, Address from,
                                                       Address to) {
  const auto first = std::ranges::lower_bound(sorted, from, {}, &Relocation::place);
  return {first, std::ranges::lower_bound(first, sorted.end(), to, {}, &Relocation::place)};
}

// What has become of a field and of the address in it.
struct Move {
  Address place = 0;
  Address target = 0;
  std::int64_t change = 0;  // in the field's value, if that is a plain number
};

// A field that the processor reads on some path, and where it leads: to origin + skipped + number * unit.
struct Lead {
  Address place = 0;
  Address origin = 0;        // an instruction or a table; 0 for a pointer
  std::uint8_t skipped = 0;  // the length of that instruction, if it counts from its end
  Address target = 0;
  std::uint8_t bits = 32;
  std::uint8_t unit = 1;
};

struct Paths {
  struct Table {
    Address start = 0;
    std::uint64_t size = 0;  // in entries; 0 if no comparison gives it
  };

  std::vector<Lead> leads;
  std::vector<Table> tables;  // that code jumps through
};

// All that layouts know of the processor that one file is for.
class Machine {
 public:
  struct Facts {
    char trap = 0;  // fills the gaps between functions
    std::uint64_t branch_range = 0;
    // The loader's relocations whose addend is an address in the file.
    std::uint32_t relative = 0;
    std::uint32_t indirect_relative = 0;
  };

  Machine(const ElfFile& its_file, const Facts& its_facts) : file(its_file), facts(its_facts) {}
  virtual ~Machine() = default;

  virtual Relocation::Kind kind_of(const Relocation& relocation) const = 0;
  virtual bool is_padding(std::string_view bytes) const = 0;
  // Nothing if the instructions cannot be told from data. The relocations are the function's own.
  virtual std::optional<FunctionBody> read_body(const Function& function,
                                                std::span<const Relocation> relocations) const = 0;
  // What would be operands if an instruction started at each place where one can.
  virtual std::vector<Operand> guess_operands(const Function& function) const = 0;
  // Adds what the code between these addresses refers to, without the help of relocations.
  virtual void follow_paths(Address start, Address end, Paths& found) const = 0;
  // `bytes` reach from `start` to the end of the section.
  virtual std::optional<Stub> read_stub(Address start, std::string_view bytes) const = 0;
  // Where it leads, if the instruction that ends just before that address is a call by name.
  virtual std::optional<Address> call_before(Address return_address) const = 0;

  // Rewrites the field at `offset`. False if the new value does not fit.
  virtual bool rewrite(std::string& bytes, std::uint64_t offset, Field field, const Move& move) const {
    if (field == Field::pointer) {
      store(bytes, offset, load<std::uint64_t>(bytes, offset) + move.change);
      return true;
    }
    const std::int64_t value = load<std::int32_t>(bytes, offset) + move.change;
    store(bytes, offset, static_cast<std::int32_t>(value));
    return std::in_range<std::int32_t>(value);
  }

  // Nothing unless a stub starts there.
  std::optional<Stub> stub_at(Address start) const {
    const Section* section = file.code_section_at(start);
    if (section == nullptr || !holds_stubs(*section)) return std::nullopt;
    return read_stub(start, file.bytes_of(*section).substr(start - section->sh_addr));
  }

  const ElfFile& file;
  const Facts facts;
};

// It must not outlive `file`. Throws UnusableFile.
std::unique_ptr<Machine> machine_of(const ElfFile& file);

// In order of address, and without overlaps. The linker's own stubs are left out.
std::vector<Function> find_functions(const Machine& machine, const std::vector<Symbol>& symbols);

// Throws UnusableFile unless it has kept its symbols, and the relocations of its code.
inline const ElfFile& with_relocations(const ElfFile& file) {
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

// Those of loaded sections, in order of place, without those of the unwinding rules.
std::vector<Relocation> read_relocations(const Machine& machine, const std::vector<Symbol>& symbols);

}  // namespace benchrun::runner::binary
