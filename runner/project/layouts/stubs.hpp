#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "project/layouts/elf_file.hpp"

namespace benchrun::runner::layouts {

// An entry of the procedure linkage table: a few instructions that end in a jump through the GOT.
struct Stub {
  std::uint64_t size = 0;
  std::string_view name;  // of the function that it leads to; empty for an ifunc
  Address operand = 0;    // the place of the jump's operand
};

bool holds_stubs(const Section& section);

class StubReader {
 public:
  explicit StubReader(const ElfFile& file);

  // Nothing unless a stub starts there.
  std::optional<Stub> at(Address start) const;

 private:
  const ElfFile& file_;
  std::unordered_map<Address, std::string_view> names_;  // by place in the GOT
};

}  // namespace benchrun::runner::layouts
