#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "binary/elf_file.hpp"
#include "binary/functions.hpp"

namespace benchrun::runner::binary {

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

// Throws UnusableFile unless it has kept its symbols, and the relocations of its code.
const ElfFile& with_relocations(const ElfFile& file);
// Those of loaded sections, in order of place, without those of the unwinding rules.
std::vector<Relocation> read_relocations(const ElfFile& file, const Machine& machine,
                                         const std::vector<Symbol>& symbols);

std::span<const Relocation> relocations_between(std::span<const Relocation> sorted, Address from, Address to);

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

  virtual ~Machine() = default;

  virtual Facts facts() const = 0;
  virtual Relocation::Kind kind_of(const Relocation& relocation) const = 0;
  virtual bool is_padding(std::string_view bytes) const = 0;
  // Nothing if the instructions cannot be told from data. The relocations are the function's own.
  virtual std::optional<FunctionBody> read_body(const Function& function,
                                                std::span<const Relocation> relocations) const = 0;
  // What would be operands if an instruction started at each place where one can.
  virtual std::vector<Operand> guess_operands(const Function& function) const = 0;
  // Adds what the code between these addresses refers to, without the help of relocations.
  virtual void follow_paths(Address start, Address end, Paths& found) const = 0;
  // Without its name. `bytes` reach from `start` to the end of the section.
  virtual std::optional<Stub> read_stub(Address start, std::string_view bytes) const = 0;
  // Where it leads, if the instruction that ends just before that address is a call by name.
  virtual std::optional<Address> call_before(Address return_address) const = 0;
  // Rewrites the field at `offset`. False if the new value does not fit.
  virtual bool rewrite(std::string& bytes, std::uint64_t offset, Field field, const Move& move) const;
};

// It must not outlive `file`. Throws UnusableFile.
std::unique_ptr<Machine> machine_of(const ElfFile& file);

}  // namespace benchrun::runner::binary
