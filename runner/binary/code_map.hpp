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

struct TableEntry {
  Address place = 0;
  Address target = 0;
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

  CodeMap(const ElfFile& file, const Machine& machine, const std::vector<Symbol>& symbols,
          std::span<const Relocation> relocations);

  const std::vector<Entry>& functions() const { return functions_; }
  const std::map<Address, CopiedStub>& stubs() const { return stubs_; }
  const std::vector<TableEntry>& table_entries() const { return table_entries_; }
  const std::vector<Chunk>& chunks() const { return chunks_; }

  // Whether so much data lies between the old code and the moved that a branch may not reach across.
  bool is_far() const { return is_far_; }

  const Entry* function_at(Address address) const {
    const auto found = std::ranges::upper_bound(functions_, address, {}, &Entry::end);
    return found != functions_.end() && found->start <= address ? &*found : nullptr;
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

 private:
  void fix(Address address) { fix_between(address, address); }
  void fix_between(Address first, Address last);
  void follow_operands(std::size_t index, const ElfFile& file);
  void follow_relocation(const Relocation& relocation, const ElfFile& file);
  void take_address(Address target, const Entry* taker, const ElfFile& file);
  void fix_neighbours_of_unknown_bytes();
  void find_stubs(const ElfFile& file, const Machine& machine);
  void fix_both_ends_of_branches();
  void form_chunks();

  std::vector<Entry> functions_;
  std::map<Address, CopiedStub> stubs_;
  std::vector<TableEntry> table_entries_;
  std::vector<Chunk> chunks_;
  bool is_far_ = false;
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
std::vector<Reference> find_references(const ElfFile& file, const Machine& machine, const CodeMap& code,
                                       std::span<const Relocation> relocations);

}  // namespace benchrun::runner::binary
