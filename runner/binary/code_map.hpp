#pragma once

#include "binary/machine.hpp"

namespace benchrun::runner::binary {

// Neighbouring functions that can only move together. Most chunks are one function.
struct Chunk {
  Address start = 0;
  std::uint64_t size = 0;
  std::string key;                                // unique in the file, and the same in another build of it
  std::uint64_t residue = 0;                      // its address modulo 16, in every layout
  std::vector<std::uint64_t> unfit_for_page_end;  // offsets that must not fall in the last 8 bytes of a page
  std::vector<std::pair<std::uint64_t, std::uint64_t>> loops;  // the offsets of their first and last bytes
};

// The code of a file, cut into chunks that can move. Code moves only if every reference into it and out of it
// is understood. Code that cannot be decoded is never edited, so all that it may refer to stays with it.
class CodeMap {
 public:
  static constexpr std::uint32_t no_chunk = UINT32_MAX;
  // How far beyond the end of the file the chunks may start.
  static constexpr std::uint64_t spare_distance = 4 << 20;

  struct Entry : Function {
    std::optional<FunctionBody> body;
    std::vector<Operand> guesses;  // without a body
    std::uint32_t chunk = no_chunk;
    bool is_fixed = false;
    bool is_address_taken = false;
    bool is_joined_to_next = false;
  };

  // Only calls go to its copy. The original may be the address by which a program knows a function.
  struct CopiedStub : Stub {
    std::string_view name;  // of the function that it leads to; empty for an ifunc
    std::uint32_t chunk = no_chunk;
  };

  // It must not outlive the machine's file. Throws UnusableFile.
  explicit CodeMap(std::unique_ptr<Machine> its_machine);

  const Entry* function_at(Address address) const {
    const auto found = std::ranges::upper_bound(functions, address, {}, &Entry::end);
    return found != functions.end() && found->start <= address ? &*found : nullptr;
  }

  std::uint32_t chunk_at(Address address) const {
    const Entry* function = function_at(address);
    return function != nullptr ? function->chunk : no_chunk;
  }

  bool starts_function(Address address) const {
    const Entry* function = function_at(address);
    return function != nullptr && function->start == address;
  }

  bool starts_instruction(Address address) const {
    const Entry* function = function_at(address);
    return function != nullptr && function->body &&
           function->body->instruction_starts[address - function->start];
  }

  const std::unique_ptr<Machine> machine;
  const ElfFile& file;
  const std::vector<Symbol> symbols;
  const std::vector<Relocation> relocations;
  std::vector<Entry> functions;
  std::map<Address, CopiedStub> stubs;
  std::vector<std::pair<Address, Address>> table_entries;  // the place and the target of each
  std::vector<Chunk> chunks;
  bool is_far = false;  // so much data lies between the old code and the moved that a branch may not reach

 private:
  void fix(Address address) { fix_between(address, address); }
  void fix_between(Address first, Address last);
  void follow_operands(std::size_t index);
  void follow_relocation(const Relocation& relocation);
  void take_address(Address target, const Entry* taker);
  void fix_neighbours_of_unknown_bytes();
  void find_stubs();
  void fix_both_ends_of_branches();
  void form_chunks();
};

// A field in the loaded part of a file that changes when chunks move.
struct Reference {
  Address place = 0;
  Address address = 0;                       // that it names
  std::uint32_t home = CodeMap::no_chunk;    // the chunk that holds the field
  std::uint32_t target = CodeMap::no_chunk;  // the chunk that it points into
  Field field = Field::word;
  bool is_relative = false;  // it counts from a place in `home`
};

// All of them, symbol tables and the file's header apart.
std::vector<Reference> find_references(const CodeMap& code);

}  // namespace benchrun::runner::binary
